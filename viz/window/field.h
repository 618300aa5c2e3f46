// Draws the easel's picture in the viewport. It follows the camera at once, also while the picture is of an older view.
#pragma once

#include "window/easel.h"

// Starts zeroed. Its OpenGL objects end with the context.
typedef struct {
    GLuint program, vertices, sides[2], colours;
} hs_field_painter;

hs_status hs_field_start(hs_field_painter *painter, hs_error *error);
hs_status hs_field_draw(const hs_field_painter *painter, const hs_easel *easel, const hs_controls *controls,
                        hs_error *error);
