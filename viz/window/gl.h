// The OpenGL chores that the field and the widgets share.
#pragma once

#include "base/error.h"

#include <epoxy/gl.h>

// `constants` go before each shader's source.
hs_status hs_gl_program(const char *constants, const char *vertex, const char *fragment, GLuint *program,
                        hs_error *error);
// Leaves it bound. Texels are not blended unless it is `smooth`.
GLuint hs_gl_texture(bool smooth);
// Reports any failure since the last check.
hs_status hs_gl_check(const char *doing, hs_error *error);
