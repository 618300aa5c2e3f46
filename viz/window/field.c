#include "window/field.h"

#include "base/scoped.h"
#include "io/colours.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define NEWLINE "\n"
static const char FRAGMENT[] =
#include "field.frag.inc"
    ;

void hs_field_start(hs_field_painter *painter) {
    glGenVertexArrays(1, &painter->vertices);
    painter->sides[0] = hs_gl_texture(false);
    painter->sides[1] = hs_gl_texture(false);
    painter->colours = hs_gl_texture(false);
    painter->solids = hs_gl_texture(false);
}

void hs_field_free(hs_field_painter *painter) {
    hs_section_free(&painter->section);
}

static bool has_outline(const hs_controls *controls) {
    return controls->scene->description.outline.facet_count > 0;
}

static hs_status use_program(hs_field_painter *painter, const hs_texture_buffers *textures, const hs_controls *controls,
                             hs_error *error) {
    const int32_t *counts = controls->picture.counts;
    bool coarse = false;
    for (int side = 0; side < 2; side++)
        coarse |= textures->cuts[side][counts[side]] - textures->cuts[side][0] > counts[side];
    GLuint *program = &painter->programs[coarse][controls->isotherms][has_outline(controls)];
    char constants[128];
    snprintf(constants, sizeof constants, "const bool COARSE = bool(%d), ISOTHERMS = bool(%d), CUT = bool(%d);\n",
             coarse, controls->isotherms, has_outline(controls));
    if (!*program) HS_TRY(hs_gl_program(constants, HS_GL_WHOLE_VIEWPORT, FRAGMENT, program, error));
    painter->program = *program;
    glUseProgram(*program);
    return HS_OK;
}

// Uploads to the bound texture the block that each pixel along one side shows.
static hs_status upload_side(const hs_texture_buffers *textures, const hs_controls *controls, int side,
                             hs_error *error) {
    const hs_camera *camera = &controls->settings.view.camera;
    const int pixels = camera->pixels[side];
    hs_axis sides[2];
    hs_controls_sides(controls, sides);
    hs_pixel_block *pixel_blocks = malloc((size_t)pixels * sizeof *pixel_blocks);
    if (!pixel_blocks) return HS_OUT_OF_MEMORY(error);
    for (int pixel = 0; pixel < pixels; pixel++)
        pixel_blocks[pixel] = hs_camera_pixel_block(camera, side, &sides[side], textures->cuts[side],
                                                    controls->picture.counts[side], pixel);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32F, pixels, 1, 0, GL_RG, GL_FLOAT, pixel_blocks);
    free(pixel_blocks);
    return HS_OK;
}

// Paints the picture's slice through the outline as the camera now sees it, into the bound texture.
static hs_status upload_solids(hs_field_painter *painter, const hs_controls *controls, hs_error *error) {
    hs_view view = controls->picture.view;
    view.camera = controls->settings.view.camera;
    if (painter->scene == controls->scene->serial && hs_view_equal(&painter->painted, &view)) return HS_OK;
    if (painter->scene != controls->scene->serial) hs_section_free(&painter->section);
    painter->scene = controls->scene->serial;
    painter->painted = view;
    const int *pixels = view.camera.pixels;
    const hs_pixel_grid grid = hs_camera_grid(&view.camera, 0, 0, pixels[0], pixels[1]);
    HS_SCOPED(hs_pool_free) hs_pool pool = {0};
    int16_t *materials = NULL;
    HS_POOL_NEW(&pool, materials, (int64_t)pixels[0] * pixels[1], error);
    HS_TRY(hs_view_cut(&view, &controls->scene->description, &painter->section, error));
    HS_TRY(hs_section_paint(&painter->section, &grid, materials, error));
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R16I, pixels[0], pixels[1], 0, GL_RED_INTEGER, GL_SHORT, materials);
    return HS_OK;
}

void hs_field_set_colours(GLuint program, GLuint colour_map, const hs_controls *controls, double per_pixel) {
    const hs_picture_info *picture = &controls->picture;
    const double interval = hs_controls_interval(controls);
    glUniform1f(glGetUniformLocation(program, "lowest"), (float)(controls->low - picture->reference));
    glUniform1f(glGetUniformLocation(program, "range"), (float)(controls->high - controls->low));
    glUniform1f(glGetUniformLocation(program, "interval"), (float)interval);
    // The isotherms are slightly off their round values, so that a uniform field at such a value does not speckle.
    const double isotherm = (round(controls->low / interval) + 0.002) * interval;
    glUniform1f(glGetUniformLocation(program, "isotherm"), (float)(isotherm - picture->reference));
    // There is none at the least value, where it would only mark the edge of what has not yet warmed.
    glUniform2f(glGetUniformLocation(program, "cells_range"),
                (float)(picture->low + 0.004 * interval - picture->reference),
                (float)(picture->high - picture->reference));
    glUniform1i(glGetUniformLocation(program, "line"), (int)ceil(per_pixel * fmax(round(controls->density), 1)));
    glUniform1i(glGetUniformLocation(program, "outlines"), controls->outlines);
    uint32_t colours[HS_COLOUR_LEVELS];
    hs_colours_fill(controls->colour_map, colours);
    hs_gl_bind(program, 0, "colours", colour_map);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, HS_COLOUR_LEVELS, 1, 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, colours);
}

hs_status hs_field_draw(hs_field_painter *painter, const hs_texture_buffers *textures, const hs_controls *controls,
                        hs_error *error) {
    const hs_view *view = &controls->settings.view;
    if (!controls->has_picture || controls->picture.view.solid || controls->picture.view.normal != view->normal)
        return HS_OK;
    HS_TRY(use_program(painter, textures, controls, error));
    glUniform2iv(glGetUniformLocation(painter->program, "corner"), 1, controls->corner);
    glUniform2iv(glGetUniformLocation(painter->program, "counts"), 1, controls->picture.counts);
    glUniform1i(glGetUniformLocation(painter->program, "mirrored"), hs_controls_is_mirrored(controls));
    hs_gl_bind(painter->program, 5, "solids", painter->solids);
    if (has_outline(controls)) HS_TRY(upload_solids(painter, controls, error));
    hs_gl_bind(painter->program, 4, "across", painter->sides[0]);
    HS_TRY(upload_side(textures, controls, 0, error));
    hs_gl_bind(painter->program, 3, "up", painter->sides[1]);
    HS_TRY(upload_side(textures, controls, 1, error));
    hs_gl_bind(painter->program, 2, "extremes", textures->shown.texture);
    hs_gl_bind(painter->program, 1, "materials", textures->materials);
    hs_field_set_colours(painter->program, painter->colours, controls, 1);
    glViewport(controls->corner[0], controls->corner[1], view->camera.pixels[0], view->camera.pixels[1]);
    glBindVertexArray(painter->vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    // CUDA may map this texture next, and until then it is best left unbound.
    hs_gl_bind(painter->program, 2, "extremes", 0);
    glActiveTexture(GL_TEXTURE0);
    return hs_gl_check("drawing the field", error);
}
