#include "window/solid.h"

#include "base/clock.h"
#include "base/scoped.h"
#include "geometry/ray.h"
#include "problem/problem.h"
#include "window/controls.h"
#include "window/field.h"
#include "window/solid_controls.h"

#include <float.h>
#include <string.h>

#define NEWLINE "\n"
static const char FRAGMENT[] =
#include "solid_light.frag.inc"
    ;

// Edges are smoothed with four samples in each pixel, unless the viewport has more pixels than this.
static const double MOST_SMOOTHED_PIXELS = 1.5e6;
static const double SOFTWARE_DRAFT = 0.5; // samples along a pixel
static const double REST_SECONDS = 0.3;   // without a change, after which the picture is refined
// A probe counts as seen if it lies at most this many pixels behind the surface.
static const double PROBE_DEPTH = 4;

void hs_solid_free(hs_solid_painter *painter) {
    hs_solid_surface_free(&painter->surface);
}

static void start(hs_solid_painter *painter) {
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    painter->is_software = !renderer || strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe");
    glGenFramebuffers(HS_SOLID_STAGES, painter->framebuffers);
    GLuint *textures[] = {&painter->places, &painter->normals, &painter->depths,
                          &painter->values, &painter->colours, &painter->colour_map};
    for (size_t i = 0; i < sizeof textures / sizeof *textures; i++) *textures[i] = hs_gl_texture(false);
}

static hs_status load(hs_solid_painter *painter, const hs_scene *scene, hs_error *error) {
    if (!painter->places) start(painter);
    painter->scene = scene->serial;
    HS_TRY(hs_solid_surface_load(&painter->surface, &scene->part, error));
    return hs_solid_field_load(&painter->field, &scene->part, scene->description.axes, error);
}

static hs_status resize(hs_solid_painter *painter, const int size[2], hs_error *error) {
    const struct {
        int stage;
        GLuint texture;
        GLenum attachment, format;
    } targets[] = {{HS_SOLID_SURFACE, painter->places, GL_COLOR_ATTACHMENT0, GL_RGBA32F},
                   {HS_SOLID_SURFACE, painter->normals, GL_COLOR_ATTACHMENT1, GL_RGBA8},
                   {HS_SOLID_SURFACE, painter->depths, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24},
                   {HS_SOLID_VALUES, painter->values, GL_COLOR_ATTACHMENT0, GL_R32F},
                   {HS_SOLID_COLOURS, painter->colours, GL_COLOR_ATTACHMENT0, GL_RGBA8}};
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        glBindTexture(GL_TEXTURE_2D, targets[i].texture);
        glTexImage2D(GL_TEXTURE_2D, 0, (GLint)targets[i].format, size[0], size[1], 0,
                     targets[i].attachment == GL_DEPTH_ATTACHMENT ? GL_DEPTH_COMPONENT : GL_RGBA, GL_FLOAT, NULL);
        glBindFramebuffer(GL_FRAMEBUFFER, painter->framebuffers[targets[i].stage]);
        glFramebufferTexture2D(GL_FRAMEBUFFER, targets[i].attachment, GL_TEXTURE_2D, targets[i].texture, 0);
        if (targets[i].attachment == GL_COLOR_ATTACHMENT1)
            glDrawBuffers(2, (const GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});
    }
    return hs_gl_check("making the solid's textures", error);
}

static bool has_field(const hs_controls *controls) {
    return controls->has_picture && controls->picture.view.solid;
}

// ---- The stages.

static void read_sample(const hs_solid_painter *painter, int stage, const double pixel[2], float texel[4]) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, painter->framebuffers[stage]);
    glReadPixels((int)(pixel[0] * painter->grid.per_pixel), (int)(pixel[1] * painter->grid.per_pixel), 1, 1, GL_RGBA,
                 GL_FLOAT, texel);
}

static bool is_in_viewport(const hs_controls *controls, const double pixel[2]) {
    const int *pixels = controls->solid.orbit.pixels;
    return pixel[0] >= 0 && pixel[1] >= 0 && pixel[0] < pixels[0] && pixel[1] < pixels[1];
}

static bool is_probe_seen(const hs_solid_painter *painter, const hs_controls *controls, int probe) {
    double place[3], pixel[3];
    float found[4];
    if (!hs_solid_probe_place(controls, probe, place)) return false;
    hs_project(&painter->grid.projection, place, pixel);
    if (!is_in_viewport(controls, pixel)) return false;
    read_sample(painter, HS_SOLID_SURFACE, pixel, found);
    const double depth = hs_dot(painter->grid.projection.matrix[2], (const double[]){found[0], found[1], found[2]});
    return found[3] == HS_VOID || depth < pixel[2] + PROBE_DEPTH;
}

static hs_status draw_surface(hs_solid_painter *painter, hs_controls *controls, hs_error *error) {
    const hs_cut_plane plane = hs_solid_cut_plane(controls);
    HS_TRY(hs_solid_surface_draw(&painter->surface, &controls->scene->part, &painter->grid, &plane, error));
    for (int probe = 0; probe < hs_min(controls->scene->description.probe_count, HS_MOST_SEEN_PROBES); probe++)
        controls->solid.is_probe_seen[probe] = is_probe_seen(painter, controls, probe);
    return HS_OK;
}

// The ghost values suit only a temperature that the solver has worked on.
static GLuint picture_texture(const hs_solid_painter *painter, const hs_texture_buffers *textures,
                              const hs_controls *controls) {
    const hs_playback_status *playback = &controls->picture.playback;
    if (!has_field(controls) || playback->quantity || !(playback->step || controls->scene->description.steady))
        return textures->shown.texture;
    return hs_solid_field_add_ghosts(&painter->field, &controls->scene->part, textures->shown.texture);
}

// A surface may be hotter or colder than every cell. Other fields, such as a fraction, keep within the cells' range.
static void draw_values(const hs_solid_painter *painter, const hs_controls *controls) {
    const hs_picture_info *info = &controls->picture;
    const bool is_bounded = info->playback.quantity > 0;
    const hs_solid_picture picture = {
        .extremes = painter->picture,
        .places = painter->places,
        .has_blanks = controls->scene->kind == HS_SCENE_RESULT,
        .least = is_bounded ? (float)(info->low - info->reference) : -FLT_MAX,
        .greatest = is_bounded ? (float)(info->high - info->reference) : FLT_MAX,
        .range = (float)(info->high - info->low),
    };
    glClearBufferfv(GL_COLOR, 0, (const float[]){HS_NO_SOLID_VALUE, 0, 0, 0});
    if (has_field(controls)) hs_solid_field_draw(&painter->field, &controls->scene->part, &picture);
}

// Widens the colour bar to the surface that has just been drawn. It does not narrow again as the part turns.
static hs_status cover_surface(const hs_solid_painter *painter, hs_controls *controls, hs_error *error) {
    const hs_picture_info *info = &controls->picture;
    double *seen = controls->solid.seen;
    const bool is_temperature = has_field(controls) && info->playback.quantity == 0;
    if (!is_temperature || (painter->is_new_picture && !(controls->whole_run && info->playback.step)))
        seen[0] = seen[1] = NAN;
    if (is_temperature) {
        const int64_t count = (int64_t)painter->grid.size[0] * painter->grid.size[1];
        HS_SCOPED(hs_pool_free) hs_pool scratch = {0};
        float *values = NULL, low = HS_NO_SOLID_VALUE, high = -HS_NO_SOLID_VALUE;
        HS_POOL_NEW(&scratch, values, count, error);
        glReadPixels(0, 0, painter->grid.size[0], painter->grid.size[1], GL_RED, GL_FLOAT, values);
#pragma omp simd reduction(min : low) reduction(max : high)
        for (int64_t i = 0; i < count; i++) {
            const float known = values[i] == HS_NO_SOLID_VALUE ? -HS_NO_SOLID_VALUE : values[i];
            low = values[i] < low ? values[i] : low;
            high = known > high ? known : high;
        }
        if (low <= high)
            seen[0] = fmin(seen[0], info->reference + low), seen[1] = fmax(seen[1], info->reference + high);
    }
    hs_controls_update_range(controls);
    return HS_OK;
}

static hs_status draw_colours(hs_solid_painter *painter, const hs_controls *controls, hs_error *error) {
    GLuint *program = &painter->programs[controls->isotherms];
    const char *constants = controls->isotherms ? "const bool ISOTHERMS = true;\n" : "const bool ISOTHERMS = false;\n";
    if (!*program) HS_TRY(hs_gl_program(constants, HS_GL_WHOLE_VIEWPORT, FRAGMENT, program, error));
    const double per_pixel = painter->grid.per_pixel;
    float to_depth[3];
    for (int axis = 0; axis < 3; axis++) to_depth[axis] = (float)(per_pixel * painter->grid.projection.matrix[2][axis]);
    glUseProgram(*program);
    glUniform3fv(glGetUniformLocation(*program, "to_depth"), 1, to_depth);
    glUniform1i(glGetUniformLocation(*program, "is_lit"), controls->solid.is_lit);
    glUniform1f(glGetUniformLocation(*program, "no_value"), HS_NO_SOLID_VALUE);
    hs_gl_bind(*program, 3, "places", painter->places);
    hs_gl_bind(*program, 2, "normals", painter->normals);
    hs_gl_bind(*program, 1, "values", painter->values);
    hs_field_set_colours(*program, painter->colour_map, controls, per_pixel);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    return HS_OK;
}

// ---- Choosing what to draw.

// Returns the first stage whose inputs have changed, or HS_SOLID_STAGES, and records the new ones.
static int first_stale_stage(hs_solid_painter *painter, const hs_texture_buffers *textures,
                             const hs_controls *controls) {
    const hs_orbit *orbit = &controls->solid.orbit;
    const hs_cut_plane plane = hs_solid_cut_plane(controls);
    const hs_solid_inputs inputs[HS_SOLID_STAGES] = {
        {{controls->scene->serial, orbit->pixels[0], orbit->pixels[1], orbit->bearing.azimuth, orbit->bearing.elevation,
          orbit->fitted.azimuth, orbit->fitted.elevation, orbit->target[0], orbit->target[1], orbit->target[2],
          orbit->zoom, orbit->stretched, plane.normal[0], plane.normal[1], plane.normal[2], plane.level}},
        {{has_field(controls), (double)textures->taken}},
        {{controls->low, controls->high, controls->colour_map, controls->isotherms, controls->outlines,
          controls->solid.is_lit, controls->density}},
    };
    int first = HS_SOLID_STAGES;
    for (int stage = HS_SOLID_STAGES - 1; stage >= 0; stage--)
        for (size_t i = 0; i < sizeof inputs->numbers / sizeof *inputs->numbers; i++)
            if (inputs[stage].numbers[i] != painter->drawn[stage].numbers[i]) first = stage;
    memcpy(painter->drawn, inputs, sizeof inputs);
    return first;
}

// A moving view is drawn with fewer samples. A software renderer also leaves a changing field unsmoothed, since it
// shares the processors with the solver.
static double samples_per_pixel(const hs_solid_painter *painter, hs_controls *controls) {
    const int *pixels = controls->solid.orbit.pixels;
    const double finest = (double)pixels[0] * pixels[1] > MOST_SMOOTHED_PIXELS ? 1 : 2, now = hs_clock();
    const bool is_still = has_field(controls) && (controls->settings.paused || controls->picture.playback.ended ||
                                                  controls->scene->description.steady);
    const bool is_moving = now < painter->moved + REST_SECONDS, is_changing = now < painter->changed + REST_SECONDS;
    controls->solid.awaits_refinement = is_moving || (painter->is_software && is_still && is_changing);
    if (controls->saving) return finest;
    if (is_moving) return painter->is_software ? SOFTWARE_DRAFT : 1;
    return painter->is_software && (is_changing || !is_still) ? 1 : finest;
}

static hs_status update(hs_solid_painter *painter, const hs_texture_buffers *textures, hs_controls *controls,
                        hs_error *error) {
    const bool is_new_scene = painter->scene != controls->scene->serial;
    if (is_new_scene) HS_TRY(load(painter, controls->scene, error));
    const hs_orbit *orbit = &controls->solid.orbit;
    int first = first_stale_stage(painter, textures, controls);
    painter->is_new_picture = painter->taken != textures->taken;
    painter->taken = textures->taken;
    if (painter->is_new_picture) painter->picture = picture_texture(painter, textures, controls);
    if (first == HS_SOLID_SURFACE && !is_new_scene) painter->moved = hs_clock();
    if (first < HS_SOLID_STAGES) painter->changed = hs_clock();
    const double per_pixel = samples_per_pixel(painter, controls);
    const hs_sample_grid grid = {{(int)ceil(orbit->pixels[0] * per_pixel), (int)ceil(orbit->pixels[1] * per_pixel)},
                                 per_pixel,
                                 hs_orbit_projection(orbit, &controls->scene->part)};
    if (memcmp(grid.size, painter->grid.size, sizeof grid.size) != 0) {
        HS_TRY(resize(painter, grid.size, error));
        first = HS_SOLID_SURFACE;
    }
    painter->grid = grid;
    glViewport(0, 0, grid.size[0], grid.size[1]);
    for (int stage = first; stage < HS_SOLID_STAGES; stage++) {
        glBindFramebuffer(GL_FRAMEBUFFER, painter->framebuffers[stage]);
        glBindVertexArray(painter->surface.no_vertices);
        if (stage == HS_SOLID_SURFACE) HS_TRY(draw_surface(painter, controls, error));
        if (stage == HS_SOLID_VALUES) draw_values(painter, controls);
        if (stage == HS_SOLID_VALUES) HS_TRY(cover_surface(painter, controls, error));
        if (stage == HS_SOLID_COLOURS) HS_TRY(draw_colours(painter, controls, error));
    }
    return HS_OK;
}

// The readout is the very value that coloured the pixel.
static hs_solid_readout read_cursor(const hs_solid_painter *painter, const hs_controls *controls) {
    const double pixel[] = {controls->solid.cursor[0] + 0.5, controls->solid.cursor[1] + 0.5};
    if (!is_in_viewport(controls, pixel)) return (hs_solid_readout){0};
    float place[4], value[4];
    read_sample(painter, HS_SOLID_SURFACE, pixel, place);
    read_sample(painter, HS_SOLID_VALUES, pixel, value);
    return (hs_solid_readout){place[3] != HS_VOID,
                              value[0] != HS_NO_SOLID_VALUE,
                              {place[0], place[1], place[2]},
                              (int)place[3],
                              controls->picture.reference + value[0]};
}

hs_status hs_solid_draw(hs_solid_painter *painter, const hs_texture_buffers *textures, hs_controls *controls,
                        hs_error *error) {
    const int *corner = controls->corner, *pixels = controls->solid.orbit.pixels;
    HS_TRY(update(painter, textures, controls, error));
    controls->solid.readout = read_cursor(painter, controls);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, painter->framebuffers[HS_SOLID_COLOURS]);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, painter->grid.size[0], painter->grid.size[1], corner[0], corner[1], corner[0] + pixels[0],
                      corner[1] + pixels[1], GL_COLOR_BUFFER_BIT,
                      painter->grid.per_pixel != 1 ? GL_LINEAR : GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    return hs_gl_check("drawing the solid", error);
}

double hs_solid_picture_seconds(hs_solid_painter *painter, double frame_seconds) {
    double *seconds = painter->picture_seconds;
    if (painter->is_new_picture) seconds[1] = seconds[0], seconds[0] = frame_seconds;
    return fmin(seconds[0], seconds[1]);
}
