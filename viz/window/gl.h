// OpenGL helpers for drawing both the field and the widgets.
#pragma once

#include "base/error.h"

#include <epoxy/gl.h>

// The vertex shader of one triangle that covers the viewport.
extern const char HS_GL_WHOLE_VIEWPORT[];

// `constants` go before each shader's source.
hs_status hs_gl_program(const char *constants, const char *vertex, const char *fragment, GLuint *program,
                        hs_error *error);
// Creates a texture and leaves it bound. It is filtered linearly if `smooth`, and otherwise by nearest texel.
GLuint hs_gl_texture(bool smooth);
// Binds a texture to a unit, which becomes the active one, and points a sampler of the program in use at it.
void hs_gl_bind(GLuint program, int unit, const char *name, GLuint texture);
// Reports any failure since the last check.
hs_status hs_gl_check(const char *doing, hs_error *error);
