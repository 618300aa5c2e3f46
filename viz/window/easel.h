// Gets pictures from the feed into textures. The feed draws the next while the window shows the last: on a GPU that
// also draws the window, straight into a second texture, and otherwise into an array that is then uploaded.
#pragma once

#include "backend.h"
#include "window/controls.h"
#include "window/gl.h"

typedef struct {
    GLuint texture;
    int capacity[2];
    hs_cuda_texture *shared; // or null
} hs_sheet;

// Starts zeroed. Its textures end with the OpenGL context.
typedef struct {
    hs_sheet shown, next; // of extremes
    GLuint materials;
    int32_t *cuts[2]; // of what is shown
    hs_canvas canvas;
    hs_extremes *array;
    hs_pool pool; // of all the arrays
    bool lent;
    hs_error why_array; // empty while the textures are shared
} hs_easel;

// Lends the canvas unless it is lent already, and keeps the controls' route up to date.
hs_status hs_easel_lend(hs_easel *easel, hs_controls *controls, hs_error *error);
// When the canvas is back.
hs_status hs_easel_take(hs_easel *easel, hs_controls *controls, hs_error *error);
// The link must be closed.
void hs_easel_free(hs_easel *easel);
