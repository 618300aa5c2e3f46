#include "window/controls.h"

#include "base/clock.h"
#include "io/colours.h"
#include "io/ticks.h"
#include "window/solid_controls.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double SLOWEST = 0x1p-30, FASTEST_PACED = 64, NOTICE_SECONDS = 5;

void hs_controls_start(hs_controls *controls, const char *name, bool paused, double speed) {
    controls->name = name;
    controls->settings = (hs_view_settings){.view.normal = 2, .cursor = {-1, -1}, .paused = paused, .speed = speed};
    controls->high = controls->density = 1;
    controls->fitted = controls->outlines = controls->probes = true;
    controls->brush_size = 16;
    hs_solid_start(&controls->solid);
}

static bool same_axis(const hs_axis *a, const hs_axis *b) {
    return a->cells == b->cells && fabs(a->edges[0] - b->edges[0]) + fabs(a->edges[a->cells] - b->edges[b->cells]) <
                                       1e-9 * (a->edges[a->cells] - a->edges[0]);
}

// A first slice passes through the first probe, where the user's interest lies.
void hs_controls_set_scene(hs_controls *controls, hs_scene *scene) {
    const hs_model_description *description = &scene->description,
                               *before = controls->scene ? &controls->scene->description : NULL;
    for (int axis = 0; axis < 3; axis++) {
        const hs_axis *own = &description->axes[axis];
        if (before && same_axis(own, &before->axes[axis])) continue;
        const double probe = description->probe_count ? description->probes[0].at[axis] : NAN;
        const double middle = own->edges[0] / 2 + own->edges[own->cells] / 2;
        controls->slices[axis] = (int32_t)hs_axis_cell(own, isnan(probe) ? middle : probe);
        controls->fitted = true;
    }
    if (description->dimensions == 2) controls->settings.view.normal = 2;
    if (before &&
        (controls->settings.quantity || strcmp(before->quantities[0].unit, description->quantities[0].unit) != 0)) {
        controls->locked = false;
        controls->tool = HS_TOOL_MOVE;
    }
    // When a finished run turns into its replay, full speed would make the frames flash by.
    if (before && controls->scene->kind != scene->kind) controls->settings.speed = 1;
    controls->warnings |= !before || strcmp(scene->warnings, controls->scene->warnings) != 0;
    hs_scene_release(controls->scene);
    controls->scene = scene;
    controls->settings.scene = scene->serial;
    controls->settings.quantity = 0;
    controls->has_picture = false;
}

void hs_controls_notify(hs_controls *controls, const char *notice) {
    snprintf(controls->notice, sizeof controls->notice, "%s", notice);
    controls->notice_until = hs_clock() + NOTICE_SECONDS;
}

void hs_controls_sides(const hs_controls *controls, hs_axis sides[2]) {
    for (int side = 0; side < 2; side++)
        sides[side] = controls->scene->description.axes[hs_side_axis(controls->settings.view.normal, side)];
}

void hs_controls_update_view(hs_controls *controls, int width, int height) {
    hs_view *view = &controls->settings.view;
    hs_axis sides[2];
    hs_controls_sides(controls, sides);
    view->camera.pixels[0] = width;
    view->camera.pixels[1] = height;
    view->slice = controls->slices[view->normal];
    hs_solid_update(controls);
    if (controls->fitted) hs_camera_fit(&view->camera, sides, controls->stretched);
    if (controls->locked || !controls->has_picture || !(controls->picture.high > controls->picture.low)) return;
    controls->low = controls->picture.low;
    controls->high = controls->picture.high;
}

// Updates the view for the current viewport size, so that the feed never receives a view that is only partly changed.
static void refresh_view(hs_controls *controls) {
    const int *pixels = controls->settings.view.camera.pixels;
    hs_controls_update_view(controls, pixels[0], pixels[1]);
}

static void send(hs_controls *controls, hs_view_command command) {
    refresh_view(controls);
    hs_link_send(controls->link, &controls->settings, &command);
}

void hs_controls_zoom(hs_controls *controls, const double pixel[2], double factor) {
    hs_axis sides[2];
    hs_controls_sides(controls, sides);
    hs_camera_zoom(&controls->settings.view.camera, sides, pixel, factor);
    controls->fitted = false;
}

static bool same_end(const hs_stroke *a, const hs_stroke *b) {
    bool alike = a->temperature == b->temperature && a->heats == b->heats;
    for (int axis = 0; axis < 3; axis++) alike &= a->to[axis] == b->to[axis] && a->radius[axis] == b->radius[axis];
    return alike;
}

// The feed keeps applying a brush that is held down, so a command is sent only when the brush changes.
static void paint(hs_controls *controls, const double from[2], const double to[2], hs_tool tool) {
    const hs_view *view = &controls->settings.view;
    const hs_camera *camera = &view->camera;
    const double radius = controls->brush_size * controls->density;
    hs_stroke stroke = {.temperature = controls->brush_temperatures[tool], .heats = tool == HS_TOOL_HEAT};
    stroke.from[view->normal] = hs_axis_centre(&controls->scene->description.axes[view->normal], view->slice);
    stroke.to[view->normal] = stroke.from[view->normal];
    stroke.radius[view->normal] = radius * fmin(camera->scale[0], camera->scale[1]);
    for (int side = 0; side < 2; side++) {
        const int axis = hs_side_axis(view->normal, side);
        stroke.from[axis] = hs_camera_position(camera, side, from[side]);
        stroke.to[axis] = hs_camera_position(camera, side, to[side]);
        stroke.radius[axis] = radius * camera->scale[side];
    }
    const bool unchanged = controls->settings.brush_down && same_end(&controls->settings.brush, &stroke);
    controls->settings.brush_down = true;
    controls->settings.brush = stroke;
    if (!unchanged) send(controls, (hs_view_command){.kind = HS_VIEW_COMMAND_STROKE, .stroke = stroke});
}

void hs_controls_drag(hs_controls *controls, const double from[2], const double to[2], hs_tool tool) {
    const double shift[] = {to[0] - from[0], to[1] - from[1]};
    if (tool != HS_TOOL_MOVE) {
        paint(controls, from, to, tool);
    } else if (shift[0] != 0 || shift[1] != 0) {
        hs_axis sides[2];
        hs_controls_sides(controls, sides);
        hs_camera_pan(&controls->settings.view.camera, sides, shift);
        controls->fitted = false;
    }
}

// The brush starts with round temperatures a little outside the colour range, so that it always leaves a mark.
void hs_controls_set_tool(hs_controls *controls, hs_tool tool) {
    if (controls->scene->kind != HS_SCENE_CONFIG) {
        hs_controls_notify(controls, "The brush works only in `heatsim view CONFIG`.");
        return;
    }
    if (controls->tool == HS_TOOL_MOVE) {
        const double step = hs_round_step(fmax((controls->high - controls->low) / 10, 10));
        const double cold = (ceil(controls->low / step) - 2) * step;
        controls->brush_temperatures[HS_TOOL_HEAT] = (floor(controls->high / step) + 2) * step;
        controls->brush_temperatures[HS_TOOL_COOL] = fmax(cold, controls->scene->absolute_zero);
    }
    controls->tool = tool;
}

void hs_controls_set_quantity(hs_controls *controls, int quantity) {
    const hs_quantity_shown *all = controls->scene->description.quantities;
    controls->locked &= strcmp(all[quantity].unit, all[controls->settings.quantity].unit) == 0;
    controls->settings.quantity = quantity;
}

void hs_controls_seek(hs_controls *controls, int64_t frame) {
    controls->settings.paused = true;
    send(controls, (hs_view_command){.kind = HS_VIEW_COMMAND_SEEK, .number = frame});
}

double hs_controls_interval(const hs_controls *controls) {
    return hs_round_step((controls->high - controls->low) / 14);
}

static void step(hs_controls *controls, int by) {
    controls->settings.paused = true;
    if (by < 0 && controls->scene->kind != HS_SCENE_RESULT)
        hs_controls_notify(controls, "Only a result can go backwards.");
    else
        send(controls, (hs_view_command){.kind = HS_VIEW_COMMAND_STEP, .number = by});
}

static void play_or_pause(hs_controls *controls) {
    const bool ended = controls->has_picture && controls->picture.playback.ended;
    controls->settings.paused = !ended && !controls->settings.paused;
    if (ended) send(controls, (hs_view_command){.kind = HS_VIEW_COMMAND_PLAY_ON});
}

// Halves the speed. From full speed, it drops to a power of two below the speed that was actually reached.
static void slow_down(hs_controls *controls) {
    const double reached = controls->has_picture ? controls->picture.playback.speed : 0;
    double *speed = &controls->settings.speed;
    if (isinf(*speed)) *speed = reached > 0 ? fmin(exp2(floor(log2(1.5 * reached))), 2 * FASTEST_PACED) : 2;
    *speed = fmax(*speed / 2, SLOWEST);
}

static void press_time_key(hs_controls *controls, int key) {
    const hs_scene_kind kind = controls->scene->kind;
    double *speed = &controls->settings.speed;
    if (key == ' ') play_or_pause(controls);
    if (key == '.' || key == HS_KEY_RIGHT) step(controls, 1);
    if (key == ',' || key == HS_KEY_LEFT) step(controls, -1);
    if (key == '+' || key == '=') *speed = *speed < FASTEST_PACED ? 2 * *speed : INFINITY;
    if (key == '-') slow_down(controls);
    if (key == HS_KEY_END && kind == HS_SCENE_RESULT)
        send(controls, (hs_view_command){HS_VIEW_COMMAND_SEEK, .number = INT64_MAX});
    if (key != 'r' && key != HS_KEY_HOME) return;
    if (kind == HS_SCENE_RUN)
        hs_controls_notify(controls, "A real run cannot be restarted; it can be replayed once it has finished.");
    else
        send(controls, (hs_view_command){.kind = HS_VIEW_COMMAND_RESTART});
}

static void press_view_key(hs_controls *controls, int key) {
    const hs_model_description *description = &controls->scene->description;
    int *normal = &controls->settings.view.normal;
    const bool turns = key >= 'x' && key <= 'z' && description->dimensions == 3;
    if (turns) *normal = key - 'x';
    controls->stretched ^= key == 'e';
    controls->fitted |= turns || key == 'f' || key == 'e';
    const int64_t slice = controls->slices[*normal] + (key == HS_KEY_UP) - (key == HS_KEY_DOWN);
    controls->slices[*normal] = (int32_t)hs_max(hs_min(slice, description->axes[*normal].cells - 1), 0);
    if (key == 'v') hs_controls_set_quantity(controls, (controls->settings.quantity + 1) % description->quantity_count);
    if (key == 'b') hs_controls_set_tool(controls, (controls->tool + 1) % HS_TOOLS);
    const int size = controls->brush_size;
    if (key == '[') controls->brush_size = (int)hs_max(size * 2 / 3, HS_SMALLEST_BRUSH);
    if (key == ']') controls->brush_size = (int)hs_min(size * 3 / 2 + 1, HS_LARGEST_BRUSH);
    refresh_view(controls);
}

void hs_controls_key(hs_controls *controls, int key) {
    controls->quitting |= key == 'q';
    controls->saving |= key == 's';
    controls->help ^= key == 'h' || key == '?';
    controls->help &= key != HS_KEY_ESCAPE;
    controls->warnings ^= key == 'w';
    controls->locked ^= key == 'l';
    controls->isotherms ^= key == 'i';
    controls->outlines ^= key == 'o';
    controls->probes ^= key == 'p';
    controls->colour_map = (controls->colour_map + (key == 'c')) % HS_COLOUR_MAPS;
    if (!controls->scene) return;
    press_time_key(controls, key);
    if (!hs_solid_key(controls, key)) press_view_key(controls, key);
}
