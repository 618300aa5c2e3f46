// The second stage of the solid view: it interpolates the field at the point that each sample shows.
#pragma once

#include "part.h"
#include "window/gl.h"

#define HS_NO_SOLID_VALUE 3e38F

// Start with it zeroed. Its OpenGL objects are freed with the context.
typedef struct {
    GLuint programs[2][2], program; // for each value of the shader's constants, and the one in use
    GLuint axes, cells;

    // `ghosted` is a copy of the picture, with the ghost values in it.
    GLuint ghost_program, ghost_vertices, ghost_buffer, ghosted, framebuffers[2];
} hs_solid_field;

hs_status hs_solid_field_load(hs_solid_field *field, const hs_part *part, const hs_axis axes[3], hs_error *error);

// Returns a texture like that of a picture of the temperature, with the ghost cells' values in place of their own. It
// changes the framebuffer, the viewport and the vertex array.
GLuint hs_solid_field_add_ghosts(const hs_solid_field *field, const hs_part *part, GLuint extremes);

// The values are offsets from the picture's reference.
typedef struct {
    GLuint extremes, places; // the textures of the picture, and of the surface's positions
    bool has_blanks;         // a solid cell may lack a value
    float least, greatest;   // no value is extrapolated beyond these
    float range;             // of the colour bar
} hs_solid_picture;

// Writes each sample's value, or HS_NO_SOLID_VALUE, to the bound framebuffer. A vertex array must be bound.
void hs_solid_field_draw(const hs_solid_field *field, const hs_part *part, const hs_solid_picture *picture);
