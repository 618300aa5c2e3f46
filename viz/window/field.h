// Draws the latest picture in the viewport. It always uses the current camera, so panning and zooming respond at once,
// even while the picture is still of an older view.
#pragma once

#include "window/texture_buffers.h"

// Start with it zeroed. Its OpenGL objects are freed with the context.
typedef struct {
    GLuint programs[2][2][2], program; // for each value of the shader's constants, and the one in use
    GLuint vertices, sides[2], colours;

    // If the model has an outline, this texture holds the material in each pixel.
    GLuint solids;
    hs_view painted;
    int scene; // the serial number of the one that was painted
    hs_section section;
} hs_field_painter;

void hs_field_start(hs_field_painter *painter);
void hs_field_free(hs_field_painter *painter);
hs_status hs_field_draw(hs_field_painter *painter, const hs_texture_buffers *textures, const hs_controls *controls,
                        hs_error *error);
// Sets the uniforms of the colour bar and of the lines, which the solid's shader shares, and binds the colour map to
// unit 0. The program must be in use. It draws `per_pixel` samples along each side of a pixel.
void hs_field_set_colours(GLuint program, GLuint colour_map, const hs_controls *controls, double per_pixel);
