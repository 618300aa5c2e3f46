// The solid view's pointer, caption, probe markers and readout, and its part of the sidebar.
#include "window/panels.hpp"

extern "C" {
#include "window/solid_controls.h"
}

namespace panels {
namespace {

constexpr double DEGREES_PER_PIXEL = 0.4;

void follow_pointer(hs_controls &controls, const Box &viewport) {
    const Pointer pointer = take_pointer(viewport);
    hs_solid_state &solid = controls.solid;
    const hs_part *part = &controls.scene->part;
    for (int side = 0; side < 2; side++) {
        controls.settings.cursor[side] = -1;
        solid.cursor[side] = pointer.is_over && !pointer.is_held ? int(floor(pointer.at[side])) : -1;
    }
    controls.settings.brush_down = false;
    if (pointer.zoom != 1)
        hs_orbit_zoom(&solid.orbit, part, pointer.at, solid.readout.is_found ? solid.readout.at : nullptr,
                      pointer.zoom);
    if (!pointer.is_held || (pointer.moved[0] == 0 && pointer.moved[1] == 0)) return;
    const double rate = DEGREES_PER_PIXEL / controls.density;
    const double degrees[] = {pointer.moved[0] * rate, pointer.moved[1] * rate};
    if (ImGui::GetIO().MouseDown[0])
        hs_orbit_turn(&solid.orbit, degrees);
    else
        hs_orbit_pan(&solid.orbit, part, pointer.moved);
}

// An oblique cut has no coordinate, so it is given by its distance from the middle of the part.
hs_phrase cut_position(const hs_controls &controls) {
    const int axis = hs_solid_cut_axis(&controls);
    const char *unit = controls.scene->description.length_unit;
    double range[2];
    hs_solid_cut_range(&controls, range);
    const double middle = axis == HS_OBLIQUE ? range[0] / 2 + range[1] / 2 : 0;
    double position = controls.solid.positions[axis] - middle;
    if (fabs(position) < 1e-9 * (range[1] - range[0])) position = 0;
    return axis == HS_OBLIQUE ? hs_phrase_format("%.4g %s from the middle", position, unit)
                              : hs_phrase_format("%c = %.4g %s", 'x' + axis, position, unit);
}

hs_phrase detail(const hs_controls &controls) {
    const hs_part &part = controls.scene->part;
    const int32_t *const *cuts = part.blocks.cuts;
    const hs_phrase cut =
        controls.solid.is_cut ? hs_phrase_format(", cut at %s", cut_position(controls).text) : hs_phrase{};
    if (!part.is_coarse) return cut;
    return hs_phrase_format("%s, in blocks of %d × %d × %d cells", cut.text, cuts[0][1], cuts[1][1], cuts[2][1]);
}

// A probe that is inside the part or behind it is hollow, and one that has been cut away is left out. The streams'
// paths show through the part.
void draw_probes(const hs_controls &controls, const hs_projection &projection, const Box &viewport) {
    draw_streams(*controls.scene, viewport, [&](const double *position) {
        double at[3];
        for (int axis = 0; axis < 3; axis++) at[axis] = hs_part_coordinate(&controls.scene->part, axis, position[axis]);
        return solid_place(projection, viewport, at);
    });
    for (int k = controls.scene->description.probe_count - 1; k >= 0; k--) {
        double at[3];
        if (hs_solid_probe_place(&controls, k, at))
            probe_mark(viewport, solid_place(projection, viewport, at), k,
                       k < HS_MOST_SEEN_PROBES && controls.solid.is_probe_seen[k]);
    }
}

void cut_widgets(hs_controls &controls) {
    const int axis = hs_solid_cut_axis(&controls);
    const int clicked = radio_buttons({"no", "x", "y", "z"}, controls.solid.is_cut ? axis + 1 : 0);
    if (clicked >= 0) hs_controls_key(&controls, "0xyz"[clicked]);
    if (ImGui::RadioButton("square to the view", controls.solid.is_cut && axis == HS_OBLIQUE))
        hs_controls_key(&controls, 'k');
    if (!controls.solid.is_cut) return;
    double range[2], position = controls.solid.positions[hs_solid_cut_axis(&controls)];
    hs_solid_cut_range(&controls, range);
    ImGui::SetNextItemWidth(-1);
    if (ImGui::SliderScalar("##cut", ImGuiDataType_Double, &position, &range[0], &range[1], "",
                            ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat))
        hs_solid_move_cut(&controls, position);
}

} // namespace

void solid_panel(hs_controls &controls, const Box &viewport) {
    follow_pointer(controls, viewport);
    const hs_projection projection = hs_orbit_projection(&controls.solid.orbit, &controls.scene->part);
    solid_axes(controls, projection, viewport);
    if (controls.probes) draw_probes(controls, projection, viewport);
    if (controls.has_picture)
        label(viewport.left + px(6), viewport.top - px(20), 0, caption(controls, detail(controls).text).text);
}

hs_phrase solid_readout(const hs_controls &controls) {
    const hs_part &part = controls.scene->part;
    const hs_solid_readout &seen = controls.solid.readout;
    if (!seen.is_found || !controls.has_picture)
        return hs_phrase_format("Drag to turn, and with the right button to pan. Press h for the keys");
    hs_readout found = {true, {}, seen.material, seen.has_value ? seen.value : NAN, 0, 0};
    for (int axis = 0; axis < 3; axis++) {
        const double position = part.centre[axis] + part.radius * seen.at[axis];
        found.at[axis] = fabs(position) < 2e-6 * part.radius ? 0 : position; // a face at zero must not read -0
    }
    const hs_projection projection = hs_orbit_projection(&controls.solid.orbit, &part);
    const double *stretch = projection.stretch, most = fmax(fmax(stretch[0], stretch[1]), stretch[2]);
    return describe_point(controls, found, part.radius / (projection.scale * most));
}

void solid_section(hs_controls &controls) {
    const bool is_solid = controls.settings.view.solid;
    heading("Show as");
    const int clicked = radio_buttons({"solid", "slice"}, !is_solid);
    if (clicked == int(is_solid)) hs_controls_key(&controls, 'd');
    if (!is_solid) return;
    ImGui::SameLine();
    ImGui::Checkbox("lit", &controls.solid.is_lit);
    buttons(controls, {{"Side", '1'}, {"Front", '2'}, {"Top", '3'}, {"3D", '4'}});
    heading("Cut");
    cut_widgets(controls);
}

} // namespace panels
