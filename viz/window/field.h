// Draws the easel's picture in the viewport. It follows the camera at once, also while the picture is of an older view.
#pragma once

#include "window/easel.h"

// Starts zeroed. Its OpenGL objects end with the context.
typedef struct {
    GLuint programs[2][2], program; // for each value of the shader's constants, and the one in use
    GLuint vertices, sides[2], colours;
} hs_field_painter;

void hs_field_start(hs_field_painter *painter);
hs_status hs_field_draw(hs_field_painter *painter, const hs_easel *easel, const hs_controls *controls, hs_error *error);
