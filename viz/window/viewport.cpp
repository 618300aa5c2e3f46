// The viewport's axes, caption, probe markers and brush, and the pointer's input and readout.
#include "window/panels.hpp"

namespace panels {
namespace {

constexpr double ZOOM_PER_NOTCH = 1.25;

const char *axis_name(const hs_model_description &description, int axis) {
    const char *const names[] = {description.axisymmetric ? "radius x" : "x", "y", "z"};
    return names[axis];
}

// The cursor reads the model itself where it is over the mirror image.
void follow_pointer(hs_controls &controls, const Box &viewport) {
    const Pointer pointer = take_pointer(viewport);
    const double *at = pointer.at, from[] = {at[0] - pointer.moved[0], at[1] - pointer.moved[1]};
    int *cursor = controls.settings.cursor;
    for (int side = 0; side < 2; side++) cursor[side] = pointer.is_over ? int(floor(at[side])) : -1;
    if (pointer.is_over && hs_controls_is_mirrored(&controls))
        cursor[0] = int(hs_max(cursor[0], int(viewport.width()) - 1 - cursor[0]));
    if (pointer.zoom != 1) hs_controls_zoom(&controls, at, pointer.zoom);
    const bool is_left = pointer.is_held && ImGui::GetIO().MouseDown[0];
    hs_tools_follow(&controls, from, at, is_left);
    if (pointer.is_held && !is_left) hs_controls_pan(&controls, from, at);
    if (pointer.is_over && ImGui::IsMouseClicked(1) && controls.tool == HS_TOOL_THERMOMETER && !is_left)
        hs_tools_remove_probe(&controls);
}

// Draws the axes around the visible part of the grid, and returns that part's box.
Box draw_axes(const hs_controls &controls, const Box &viewport) {
    const hs_model_description &description = controls.scene->description;
    const hs_view &view = controls.settings.view;
    hs_axis sides[2];
    hs_controls_extents(&controls, sides);
    double low[2], high[2];
    for (int side = 0; side < 2; side++) {
        low[side] = fmax(sides[side].edges[0], hs_camera_position(&view.camera, side, 0));
        high[side] = fmin(sides[side].edges[sides[side].cells],
                          hs_camera_position(&view.camera, side, view.camera.pixels[side]));
    }
    // A grid thinner than a pixel must not vanish under its frame.
    const ImVec2 first = place_of(controls, viewport, low[0], high[1]),
                 last = place_of(controls, viewport, high[0], low[1]);
    const Box box = {floorf(first.x + 0.01F), floorf(first.y + 0.01F), ceilf(last.x - 0.01F), ceilf(last.y - 0.01F)};
    frame(box);
    ruler(box, Side::BELOW, low[0], high[0]);
    ruler(box, Side::LEFT, low[1], high[1]);
    const auto title = [&](int side) {
        return hs_phrase_format("%s (%s)", axis_name(description, hs_side_axis(view.normal, side)),
                                description.length_unit);
    };
    label((box.left + box.right) / 2, box.bottom + px(34), 0.5F, title(0).text);
    label(box.left - px(9), box.top - px(20), 1, title(1).text);
    return box;
}

hs_phrase slice_position(const hs_controls &controls) {
    const hs_model_description &description = controls.scene->description;
    if (description.dimensions < 3) return {};
    return hs_phrase_format(" at %s = %.4g %s", axis_name(description, controls.picture.view.normal),
                            controls.picture.position, description.length_unit);
}

const char *why_no_arrows(const hs_controls &controls) {
    if (!controls.arrows || controls.picture.gauges.full_flux > 0) return "";
    if (!controls.scene->has_conductivities) return "; this result has no conductivities for arrows";
    if (controls.picture.playback.quantity) return "; arrows go with the temperature";
    return controls.picture.gauges.arrow_counts[0] ? "; no flow for arrows to show" : "";
}

// A probe that lies off the slice is hollow.
void draw_probes(const hs_controls &controls, const Box &viewport) {
    const hs_model_description &description = controls.scene->description;
    const hs_view &view = controls.settings.view;
    for (int k = description.probe_count - 1; k >= 0; k--) {
        const double *at = description.probes[k].at;
        if (std::isnan(at[0])) continue;
        const ImVec2 place =
            place_of(controls, viewport, at[hs_side_axis(view.normal, 0)], at[hs_side_axis(view.normal, 1)]);
        probe_mark(viewport, place, k, hs_controls_slice_holds(&controls, at));
    }
}

// Returns enough decimal places to distinguish positions that are `length` apart.
int decimals_for(double length) {
    return int(fmin(fmax(ceil(-log10(length)), 0), 12));
}

void slice_panel(hs_controls &controls, const Box &viewport) {
    follow_pointer(controls, viewport);
    const Box grid = draw_axes(controls, viewport);
    if (!controls.has_picture || controls.picture.view.solid) return;
    const hs_phrase text =
        hs_phrase_format("%s%s", caption(controls, slice_position(controls).text).text, why_no_arrows(controls));
    ImGui::PushClipRect({viewport.left, 0}, {viewport.right + px(24), viewport.bottom}, true);
    label(grid.left + px(6), grid.top - px(20), 0, text.text);
    ImGui::PopClipRect();
    draw_marks(controls, viewport, grid);
    if (controls.probes) draw_probes(controls, viewport);
}

} // namespace

ImVec2 place_of(const hs_controls &controls, const Box &viewport, double across, double up) {
    const hs_camera *camera = &controls.settings.view.camera;
    const auto near = [](double pixel) { return float(fmin(fmax(pixel, -1e5), 1e5)); };
    return {viewport.left + near(hs_camera_pixel(camera, 0, across)),
            viewport.bottom - near(hs_camera_pixel(camera, 1, up))};
}

Pointer take_pointer(const Box &viewport) {
    const ImGuiIO &io = ImGui::GetIO();
    const float rim = px(12); // in which a drag may start, so that one can be made from edge to edge
    ImGui::SetCursorScreenPos({viewport.left - rim, viewport.top - rim});
    ImGui::InvisibleButton("field", {viewport.width() + 2 * rim, viewport.height() + 2 * rim},
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                               ImGuiButtonFlags_MouseButtonMiddle);
    const bool over = ImGui::IsItemHovered() && ImGui::IsMouseHoveringRect(viewport.low(), viewport.high());
    const ImVec2 moved = ImGui::IsItemActivated() ? ImVec2() : io.MouseDelta;
    return {over,
            ImGui::IsItemActive() && ImGui::IsMousePosValid(),
            {io.MousePos.x - viewport.left + 0.5, viewport.bottom - io.MousePos.y - 0.5},
            {moved.x, -moved.y},
            over ? pow(ZOOM_PER_NOTCH, io.MouseWheel) : 1};
}

hs_phrase caption(const hs_controls &controls, const char *where) {
    const hs_quantity_shown &quantity = controls.scene->description.quantities[controls.picture.playback.quantity];
    const hs_phrase lines =
        controls.isotherms ? hs_phrase_format(", lines every %g %s", hs_controls_interval(&controls), quantity.unit)
                           : hs_phrase{};
    return hs_phrase_format("%s%s%s%s", quantity.name, where, lines.text, controls.stretched ? ", not to scale" : "");
}

void probe_mark(const Box &viewport, ImVec2 place, int probe, bool filled) {
    if (place.x < viewport.left - 1 || place.x > viewport.right + 1 || place.y < viewport.top - 1 ||
        place.y > viewport.bottom + 1)
        return;
    ImDrawList *list = ImGui::GetWindowDrawList();
    if (!filled) {
        list->AddCircle(place, px(6.5F), IM_COL32(255, 255, 255, 170), 16, px(1));
        list->AddCircle(place, px(5), probe_colour(probe), 16, px(2));
        return;
    }
    list->AddCircleFilled(place, px(6), IM_COL32_WHITE, 16);
    list->AddCircleFilled(place, px(4), probe_colour(probe), 16);
}

void viewport_panel(hs_controls &controls, const Box &box) {
    Box viewport = {box.left + px(80), box.top + px(34), box.right - px(140), box.bottom - px(48)};
    viewport.right = fmaxf(viewport.right, viewport.left + 1);
    viewport.bottom = fmaxf(viewport.bottom, viewport.top + 1);
    controls.corner[0] = int(viewport.left);
    controls.corner[1] = int(ImGui::GetIO().DisplaySize.y - viewport.bottom);
    hs_controls_update_view(&controls, int(viewport.width()), int(viewport.height()));
    if (controls.settings.view.solid)
        solid_panel(controls, viewport);
    else
        slice_panel(controls, viewport);
    if (!controls.has_picture) return;
    colour_bar(controls, {viewport.right + px(30), viewport.top, viewport.right + px(48), viewport.bottom});
}

hs_phrase readout(const hs_controls &controls) {
    if (controls.settings.view.solid) return solid_readout(controls);
    const hs_readout &found = controls.from_feed.readout;
    if (!found.inside || !controls.has_picture || controls.settings.cursor[0] < 0)
        return hs_phrase_format("Press h for the keys");
    const double *scale = controls.settings.view.camera.scale;
    return describe_point(controls, found, fmin(scale[0], scale[1]));
}

hs_phrase describe_point(const hs_controls &controls, const hs_readout &found, double pixel) {
    const hs_model_description &description = controls.scene->description;
    const int decimals = decimals_for(pixel);
    const hs_phrase depth =
        description.dimensions == 3 ? hs_phrase_format(", z = %.*f", decimals, found.at[2]) : hs_phrase{};
    const hs_phrase place = hs_phrase_format("x = %.*f, y = %.*f%s %s", decimals, found.at[0], decimals, found.at[1],
                                             depth.text, description.length_unit);
    if (found.material < 0 || found.material >= description.material_count)
        return hs_phrase_format("void     at %s", place.text);
    if (std::isnan(found.value))
        return hs_phrase_format("no value     in %s     at %s", description.materials[found.material], place.text);
    const int digits = hs_ticks_digits(controls.picture.low, controls.picture.high) + 1;
    const hs_phrase spread =
        found.high - found.low > 0.02 * (controls.high - controls.low)
            ? hs_phrase_format("     (%.*g to %.*g in this pixel)", digits, found.low, digits, found.high)
            : hs_phrase{};
    return hs_phrase_format("%.*g %s     in %s     at %s%s", digits, found.value,
                            description.quantities[controls.picture.playback.quantity].unit,
                            description.materials[found.material], place.text, spread.text);
}

} // namespace panels
