// The double-buffered textures that receive the feed's pictures. The feed draws the next picture while the window shows
// the previous one. If the field is on the GPU that renders the window, the feed writes straight into the second
// texture. Otherwise it fills an array, which is then uploaded.
#pragma once

#include "backend.h"
#include "window/controls.h"
#include "window/gl.h"

typedef struct {
    GLuint texture;
    int capacity[2];
    hs_cuda_texture *shared; // or null
} hs_texture_buffer;

// Start with it zeroed. Its textures are freed with the OpenGL context.
typedef struct {
    hs_texture_buffer shown, next; // of extremes
    GLuint materials;
    int32_t *cuts[2]; // of what is shown
    hs_canvas canvas;
    hs_extremes *array;
    hs_pool pool;  // of all the arrays
    int64_t taken; // the number of pictures so far
    bool lent;
    hs_error upload_reason; // why pictures must be uploaded; empty while the textures are shared with CUDA
} hs_texture_buffers;

// Lends the canvas to the feed, unless it is already lent. Updates `controls->route`, the text that tells the user how
// pictures reach the window.
hs_status hs_texture_buffers_lend(hs_texture_buffers *textures, hs_controls *controls, hs_error *error);
// Takes the new picture. Call it when the feed has returned the canvas.
hs_status hs_texture_buffers_take(hs_texture_buffers *textures, hs_controls *controls, hs_error *error);
// The link must be closed.
void hs_texture_buffers_free(hs_texture_buffers *textures);
