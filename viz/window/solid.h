// Draws a 3D model as a solid, in three stages: the surface, its values, and their colours. Each keeps its result in a
// texture, and runs again only when its own inputs change. None needs anything from the feed but the latest picture.
#pragma once

#include "window/solid_field.h"
#include "window/solid_surface.h"
#include "window/texture_buffers.h"

enum { HS_SOLID_SURFACE, HS_SOLID_VALUES, HS_SOLID_COLOURS, HS_SOLID_STAGES };

// All that a stage depends on, besides the stages before it. Unused entries are zero.
typedef struct {
    double numbers[20];
} hs_solid_inputs;

// Start with it zeroed. Its OpenGL objects are freed with the context.
typedef struct {
    int scene; // the serial number of the one that is loaded
    hs_solid_surface surface;
    hs_solid_field field;
    int64_t taken;                  // the number of the picture on view
    GLuint picture;                 // its texture, or a copy with ghost values
    GLuint programs[2], colour_map; // of the last stage, without isotherms and with them

    GLuint framebuffers[HS_SOLID_STAGES], places, normals, depths, values, colours;
    hs_sample_grid grid;
    hs_solid_inputs drawn[HS_SOLID_STAGES];
    bool is_software;

    double moved, changed;     // the hs_clock times at which the surface, and any input, last changed
    bool is_new_picture;       // the latest frame drew a new picture, and so shows what one costs
    double picture_seconds[2]; // the last two such costs
} hs_solid_painter;

// Draws the viewport, and sets the painter's members of `controls->solid`.
hs_status hs_solid_draw(hs_solid_painter *painter, const hs_texture_buffers *textures, hs_controls *controls,
                        hs_error *error);
// Takes the time that the latest frame took, and returns what a new picture costs. That is the lesser of the last two,
// since one may have included the compiling of a shader.
double hs_solid_picture_seconds(hs_solid_painter *painter, double frame_seconds);
void hs_solid_free(hs_solid_painter *painter);
