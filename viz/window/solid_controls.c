#include "window/solid_controls.h"

#include "geometry/ray.h"
#include "io/colours.h"

#include <math.h>

static const hs_bearing CORNER_VIEW = {-58, 27};
// Along x, y and z. These show the axes as the slices do.
static const hs_bearing AXIS_VIEWS[] = {{0, 0}, {-90, 0}, {-90, 90}};
// The arrow keys move an oblique cut through the part in this many steps.
enum { OBLIQUE_STEPS = 50 };

void hs_solid_start(hs_solid_state *solid) {
    *solid = (hs_solid_state){.is_lit = true, .other_colour_map = HS_LIT_COLOUR_MAP, .cursor = {-1, -1}};
    hs_solid_reset_view(solid);
}

void hs_solid_reset_view(hs_solid_state *solid) {
    solid->prefers_slices = solid->is_cut = solid->is_oblique = false;
    for (int across = 0; across <= HS_OBLIQUE; across++) solid->positions[across] = NAN;
    hs_orbit_fit(&solid->orbit, CORNER_VIEW);
}

int hs_solid_cut_axis(const hs_controls *controls) {
    return controls->solid.is_oblique ? HS_OBLIQUE : controls->settings.view.normal;
}

static void cut_direction(const hs_controls *controls, double direction[3]) {
    const int across = hs_solid_cut_axis(controls);
    for (int axis = 0; axis < 3; axis++)
        direction[axis] = across == HS_OBLIQUE ? controls->solid.oblique[axis] : axis == across;
}

void hs_solid_cut_range(const hs_controls *controls, double range[2]) {
    const hs_part *part = &controls->scene->part;
    double direction[3];
    cut_direction(controls, direction);
    range[0] = range[1] = 0;
    for (int axis = 0; axis < 3; axis++) {
        range[0] += fmin(direction[axis] * part->low[axis], direction[axis] * part->high[axis]);
        range[1] += fmax(direction[axis] * part->low[axis], direction[axis] * part->high[axis]);
    }
}

void hs_solid_move_cut(hs_controls *controls, double position) {
    const int axis = hs_solid_cut_axis(controls);
    double range[2];
    hs_solid_cut_range(controls, range);
    position = controls->solid.positions[axis] = fmin(fmax(position, range[0]), range[1]);
    if (axis != HS_OBLIQUE)
        controls->slices[axis] = (int32_t)hs_axis_cell(&controls->scene->description.axes[axis], position);
}

hs_cut_plane hs_solid_cut_plane(const hs_controls *controls) {
    const hs_solid_state *solid = &controls->solid;
    const hs_part *part = &controls->scene->part;
    hs_cut_plane plane = {.level = 1};
    if (!solid->is_cut) return plane;
    const int across = hs_solid_cut_axis(controls);
    const double sign = solid->removes_below[across] ? -1 : 1;
    cut_direction(controls, plane.normal);
    plane.level = sign * (solid->positions[across] - hs_dot(plane.normal, part->centre)) / part->radius;
    for (int axis = 0; axis < 3; axis++) plane.normal[axis] *= sign;
    return plane;
}

bool hs_solid_probe_place(const hs_controls *controls, int probe, double place[3]) {
    const hs_cut_plane plane = hs_solid_cut_plane(controls);
    for (int axis = 0; axis < 3; axis++)
        place[axis] =
            hs_part_coordinate(&controls->scene->part, axis, controls->scene->description.probes[probe].at[axis]);
    return hs_dot(plane.normal, place) <= plane.level + 1e-9;
}

// A first cut passes through the first probe, unless that lies on the side of the part's box or the cut is oblique.
static void place_cut(hs_controls *controls) {
    const hs_model_description *description = &controls->scene->description;
    double direction[3], range[2];
    cut_direction(controls, direction);
    hs_solid_cut_range(controls, range);
    const double middle = range[0] / 2 + range[1] / 2;
    const bool seeks_probe = description->probe_count && !controls->solid.is_oblique;
    const double probe = seeks_probe ? hs_dot(direction, description->probes[0].at) : NAN;
    hs_solid_move_cut(controls, fabs(probe - middle) < 0.499 * (range[1] - range[0]) ? probe : middle);
}

void hs_solid_update(hs_controls *controls) {
    hs_solid_state *solid = &controls->solid;
    hs_view *view = &controls->settings.view;
    const bool has_part = controls->scene->part.triangle_count > 0;
    solid->prefers_slices |= has_part && controls->tool != HS_TOOL_MOVE;
    if (view->solid != (has_part && !solid->prefers_slices)) {
        const int colour_map = controls->colour_map;
        controls->colour_map = solid->other_colour_map;
        solid->other_colour_map = colour_map;
        view->solid = !view->solid;
    }
    solid->awaits_refinement &= view->solid;
    for (int side = 0; side < 2; side++) solid->orbit.pixels[side] = view->camera.pixels[side];
    solid->orbit.stretched = controls->stretched;
    if (!view->solid || !solid->is_cut) return;
    const int across = hs_solid_cut_axis(controls);
    if (isnan(solid->positions[across])) place_cut(controls);
    if (across == HS_OBLIQUE) return;
    const hs_axis *axis = &controls->scene->description.axes[across];
    const bool is_in_slice = hs_axis_cell(axis, solid->positions[across]) == controls->slices[across];
    hs_solid_move_cut(controls,
                      is_in_slice ? solid->positions[across] : hs_axis_centre(axis, controls->slices[across]));
}

// A new cut removes the side that is nearer to the viewer. The same key again removes the other side instead.
static void cut_across(hs_controls *controls, int across) {
    hs_solid_state *solid = &controls->solid;
    const hs_projection projection = hs_orbit_projection(&solid->orbit, &controls->scene->part);
    const bool flips = solid->is_cut && hs_solid_cut_axis(controls) == across;
    solid->is_cut = true;
    solid->is_oblique = across == HS_OBLIQUE;
    if (solid->is_oblique) {
        for (int axis = 0; axis < 3; axis++) solid->oblique[axis] = projection.matrix[2][axis];
        hs_normalise(solid->oblique);
        solid->removes_below[across] = false;
        place_cut(controls);
    } else {
        solid->removes_below[across] = flips ? !solid->removes_below[across] : projection.axes[2][across] < 0;
        controls->settings.view.normal = across;
    }
}

// The same key again looks from the opposite side.
static void look_along(hs_orbit *orbit, int axis) {
    hs_bearing bearing = AXIS_VIEWS[axis];
    if (orbit->bearing.azimuth == bearing.azimuth && orbit->bearing.elevation == bearing.elevation)
        bearing = (hs_bearing){bearing.azimuth + (axis == 2 ? 0 : 180), -bearing.elevation};
    hs_orbit_fit(orbit, bearing);
}

// The slice's own keys move any other cut, a layer of cells at a time.
static bool step_cut(hs_controls *controls, int by) {
    if (!controls->solid.is_cut) {
        cut_across(controls, hs_solid_cut_axis(controls));
        return true;
    }
    if (!controls->solid.is_oblique) return false;
    double range[2];
    hs_solid_cut_range(controls, range);
    hs_solid_move_cut(controls, controls->solid.positions[HS_OBLIQUE] + by * (range[1] - range[0]) / OBLIQUE_STEPS);
    return true;
}

bool hs_solid_key(hs_controls *controls, int key) {
    hs_solid_state *solid = &controls->solid;
    if (key == 'd' && controls->scene->part.triangle_count) {
        solid->prefers_slices = controls->settings.view.solid;
        controls->tool = HS_TOOL_MOVE;
    }
    if (!controls->settings.view.solid) return false;
    if (key >= 'x' && key <= 'z') cut_across(controls, key - 'x');
    if (key == 'a') solid->prefers_slices = controls->arrows = true; // only a slice has arrows
    if (key == 'k') cut_across(controls, HS_OBLIQUE);
    if (key >= '1' && key <= '3') look_along(&solid->orbit, key - '1');
    if (key == '4') hs_orbit_fit(&solid->orbit, CORNER_VIEW);
    if (key == 'f' || key == 'e') hs_orbit_fit(&solid->orbit, solid->orbit.bearing);
    solid->is_cut &= key != '0';
    solid->is_lit ^= key == 'g';
    return (key == HS_KEY_UP || key == HS_KEY_DOWN) && step_cut(controls, key == HS_KEY_UP ? 1 : -1);
}
