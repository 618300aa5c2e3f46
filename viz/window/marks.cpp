// What is drawn over a slice: the arrows of heat flow, the line, the thermometers' readings, and the tool in hand.
#include "window/panels.hpp"

#include <cstring>

namespace panels {
namespace {

constexpr ImU32 SHADOW = IM_COL32(0, 0, 0, 170);

// A white line on a dark one shows on every colour.
void outlined(const ImVec2 *points, int count, ImDrawFlags flags = 0, float width = 1.5F) {
    ImGui::GetWindowDrawList()->AddPolyline(points, count, SHADOW, flags, px(10 * width + 20) / 10);
    ImGui::GetWindowDrawList()->AddPolyline(points, count, IM_COL32_WHITE, flags, px(10 * width) / 10);
}

// `back` is the head's length and direction.
void arrowhead(ImVec2 tip, ImVec2 back, ImU32 colour) {
    const ImVec2 barbs[] = {tip,
                            {tip.x - back.x + 0.45F * back.y, tip.y - back.y - 0.45F * back.x},
                            {tip.x - back.x - 0.45F * back.y, tip.y - back.y + 0.45F * back.x}};
    ImGui::GetWindowDrawList()->AddPolyline(barbs, 3, SHADOW, ImDrawFlags_Closed, px(2));
    ImGui::GetWindowDrawList()->AddConvexPolyFilled(barbs, 3, colour);
}

// `reach` goes from the middle to the tip.
void arrow(ImVec2 middle, ImVec2 reach) {
    const float length = hypotf(reach.x, reach.y), head = fminf(px(7), 1.2F * length) / length;
    const ImVec2 tip = {middle.x + reach.x, middle.y + reach.y}, back = {head * reach.x, head * reach.y};
    const ImVec2 shaft[] = {{middle.x - reach.x, middle.y - reach.y}, {tip.x - back.x, tip.y - back.y}};
    outlined(shaft, 2);
    arrowhead(tip, back, IM_COL32_WHITE);
}

float half_arrow(const hs_controls &controls) {
    return 0.44F * float(controls.settings.gauges.arrow_spacing);
}

// It goes under the colour bar.
void draw_arrow_scale(const hs_controls &controls, const Box &viewport) {
    const double flux = controls.picture.gauges.full_flux;
    if (!(flux > 0) || !controls.scene->has_watts) return;
    const int thousands = int(fmin(fmax(floor(log10(flux) / 3 + 1e-9), 0), 3));
    const char *const prefixes[] = {"", "k", "M", "G"};
    const float left = viewport.right + px(30);
    arrow({left + half_arrow(controls), viewport.bottom + px(20)}, {half_arrow(controls), 0});
    label(left, viewport.bottom + px(36), 0,
          hs_phrase_format("%g %sW/m²", flux / pow(1000, thousands), prefixes[thousands]).text);
}

// An arrow's length is in proportion to the flux, up to the full length. In a stretched view it points along the
// stretched path of the heat.
void draw_arrows(const hs_controls &controls, const Box &viewport) {
    const hs_gauges &gauges = controls.picture.gauges;
    const double *scale = controls.settings.view.camera.scale;
    for (int row = 0; gauges.full_flux > 0 && row < gauges.arrow_counts[1]; row++) {
        for (int column = 0; column < gauges.arrow_counts[0]; column++) {
            const double *flux = gauges.fluxes[row][column], x = flux[0] / scale[0], y = flux[1] / scale[1];
            const double share = fmin(hypot(flux[0], flux[1]) / gauges.full_flux, 1);
            const double half = half_arrow(controls) * share;
            if (!(half >= px(3) / 2)) continue;
            const ImVec2 reach = {float(half * x / hypot(x, y)), float(-half * y / hypot(x, y))};
            const double across = gauges.arrow_places[0][column], up = gauges.arrow_places[1][row];
            arrow(place_of(controls, viewport, across, up), reach);
            if (hs_controls_is_mirrored(&controls))
                arrow(place_of(controls, viewport, -across, up), {-reach.x, reach.y});
        }
    }
}

void tag(const Box &box, const char *text) {
    ImGui::GetWindowDrawList()->AddRectFilled(box.low(), box.high(), IM_COL32_WHITE, px(3));
    label(box.left + px(4), (box.top + box.bottom) / 2, 0, text);
}

bool overlap(const Box &a, const Box &b) {
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

// Enough to tell a few hundred steps of the colour bar apart, if that shows temperatures.
int reading_decimals(const hs_controls &controls) {
    if (controls.picture.playback.quantity != 0) return 1;
    return int(fmin(fmax(ceil(-log10((controls.high - controls.low) / 200)), 1), 8));
}

// Finds a place beside a mark for a tag, within its room and clear of the boxes that are taken.
bool place_tag(const Box &room, ImVec2 mark, const char *text, const Box *taken, int count, Box &box) {
    const float width = ImGui::CalcTextSize(text).x + px(8), height = ImGui::GetFontSize() + px(2);
    for (const float lines : {0.0F, 1.0F, -1.0F}) {
        for (const float left : {roundf(mark.x + px(10)), roundf(mark.x - px(10) - width)}) {
            const float top =
                fmaxf(fminf(roundf(mark.y + lines * px(20) - height / 2), room.bottom - height), room.top);
            box = {left, top, left + width, top + height};
            bool is_free = box.left >= room.left && box.right <= room.right;
            for (int i = 0; i < count; i++) is_free &= !overlap(box, taken[i]);
            if (is_free) return true;
        }
    }
    return false;
}

// A long name is shown only while its probe is pointed at. A tag that finds no place is left out.
void draw_readings(const hs_controls &controls, const Box &viewport, const Box &grid) {
    constexpr size_t SHORT_NAME = 4;
    const Box room = {viewport.left, fminf(grid.top, grid.bottom - px(20)), viewport.right + px(11), grid.bottom - 1};
    const hs_model_description &description = controls.scene->description;
    const hs_gauges &gauges = controls.picture.gauges;
    const int normal = controls.settings.view.normal, pointed_at = hs_tools_probe_at_cursor(&controls);
    Box taken[2 * HS_MOST_READINGS];
    ImVec2 marks[HS_MOST_READINGS];
    int shown[HS_MOST_READINGS], count = 0;
    for (int k = 0; k < gauges.reading_count; k++) {
        const double *at = description.probes[k].at;
        if (!hs_controls_slice_holds(&controls, at) || std::isnan(gauges.readings[k])) continue;
        const ImVec2 mark = place_of(controls, viewport, at[hs_side_axis(normal, 0)], at[hs_side_axis(normal, 1)]);
        taken[count] = {mark.x - px(6), mark.y - px(6), mark.x + px(6), mark.y + px(6)};
        marks[count] = mark;
        shown[count] = k;
        count += overlap(viewport, {mark.x - 1, mark.y - 1, mark.x + 1, mark.y + 1});
    }
    for (int i = 0, boxes = count; i < count; i++) {
        const char *name = description.probes[shown[i]].name;
        const bool is_named = shown[i] == pointed_at || strlen(name) <= SHORT_NAME;
        const hs_phrase text =
            hs_phrase_format("%s%s%.*f %s", is_named ? name : "", is_named ? "  " : "", reading_decimals(controls),
                             gauges.readings[shown[i]], description.quantities[0].unit);
        if (place_tag(room, marks[i], text.text, taken, boxes, taken[boxes])) tag(taken[boxes++], text.text);
    }
}

void draw_line(const hs_controls &controls, const Box &viewport) {
    const auto &ends = controls.settings.gauges.line;
    const ImVec2 places[] = {place_of(controls, viewport, ends[0][0], ends[0][1]),
                             place_of(controls, viewport, ends[1][0], ends[1][1])};
    outlined(places, 2);
    for (int end = 0; end < 2; end++) {
        ImGui::GetWindowDrawList()->AddCircleFilled(places[end], px(10), SHADOW, 24);
        ImGui::GetWindowDrawList()->AddCircleFilled(places[end], px(9), IM_COL32_WHITE, 24);
        label(places[end].x, places[end].y, 0.5F, end ? "B" : "A");
    }
}

// `sign` is -1 for the mirror image.
void draw_edit(const hs_controls &controls, const Box &viewport, const hs_edit &edit, double sign) {
    constexpr int SIDES = 64;
    const int normal = controls.settings.view.normal;
    const auto place = [&](double across, double up) { return place_of(controls, viewport, sign * across, up); };
    const double *a = edit.points[0], *b = edit.points[1];
    ImVec2 path[SIDES + HS_MOST_EDIT_POINTS];
    if (edit.kind == HS_EDIT_BOX) {
        const ImVec2 corners[] = {place(a[0], a[1]), place(b[0], a[1]), place(b[0], b[1]), place(a[0], b[1])};
        outlined(corners, 4, ImDrawFlags_Closed);
    } else if (edit.kind == HS_EDIT_DISC) {
        for (int i = 0; i < SIDES; i++)
            path[i] =
                place(a[0] + edit.radius * cos(2 * M_PI * i / SIDES), a[1] + edit.radius * sin(2 * M_PI * i / SIDES));
        outlined(path, SIDES, ImDrawFlags_Closed);
    } else if (edit.kind == HS_EDIT_STROKE) {
        const float radius = float(controls.tools.size * controls.density);
        for (int i = 0; i < edit.point_count; i++) {
            path[i] = place(edit.points[i][0], edit.points[i][1]);
            ImGui::GetWindowDrawList()->AddCircleFilled(path[i], radius, IM_COL32(200, 205, 212, 255), 24);
            if (i) ImGui::GetWindowDrawList()->AddLine(path[i - 1], path[i], IM_COL32(200, 205, 212, 255), 2 * radius);
        }
    } else {
        probe_mark(viewport, place(a[hs_side_axis(normal, 0)], a[hs_side_axis(normal, 1)]), HS_MOST_TRACES, true);
    }
}

void draw_tool(const hs_controls &controls, const Box &viewport) {
    const hs_tool_state &tools = controls.tools;
    const bool is_making = tools.is_down && !tools.is_cancelled && tools.held >= HS_TOOL_BOX;
    if ((is_making || hs_tools_are_waiting(&controls)) && tools.edit.point_count) {
        draw_edit(controls, viewport, tools.edit, 1);
        if (hs_controls_is_mirrored(&controls)) draw_edit(controls, viewport, tools.edit, -1);
    }
    if (controls.settings.cursor[0] < 0 || !(hs_tool_is_brush(controls.tool) || controls.tool == HS_TOOL_STROKE))
        return;
    const float radius = float(tools.size * controls.density);
    const ImU32 colour = controls.tool == HS_TOOL_HEAT   ? IM_COL32(230, 40, 20, 255)
                         : controls.tool == HS_TOOL_COOL ? IM_COL32(20, 110, 240, 255)
                                                         : INK;
    ImGui::GetWindowDrawList()->AddCircle(ImGui::GetMousePos(), radius, IM_COL32_WHITE, 48, px(3));
    ImGui::GetWindowDrawList()->AddCircle(ImGui::GetMousePos(), radius, colour, 48, px(1));
}

} // namespace

void draw_stream(const Box &viewport, ImVec2 from, ImVec2 to) {
    constexpr ImU32 COOLANT = IM_COL32(0, 200, 255, 255);
    const float length = hypotf(to.x - from.x, to.y - from.y);
    if (!(length > 0 && length < 1e6F)) return;
    ImDrawList *list = ImGui::GetWindowDrawList();
    list->PushClipRect(viewport.low(), viewport.high(), true);
    list->AddLine(from, to, SHADOW, px(4));
    list->AddLine(from, to, COOLANT, px(2));
    const ImVec2 way = {(to.x - from.x) / length, (to.y - from.y) / length};
    const int heads = int(ceilf(length / px(120)));
    for (int i = 0; i < heads; i++) {
        const float head = fminf(px(14), length), far = (float(i) + 0.5F) * length / float(heads) + head / 2;
        arrowhead({from.x + far * way.x, from.y + far * way.y}, {head * way.x, head * way.y}, COOLANT);
    }
    list->PopClipRect();
}

void draw_marks(const hs_controls &controls, const Box &viewport, const Box &grid) {
    ImDrawList *list = ImGui::GetWindowDrawList();
    list->PushClipRect({viewport.left - px(11), viewport.top - px(11)},
                       {viewport.right + px(11), viewport.bottom + px(11)}, true);
    const int normal = controls.settings.view.normal;
    for (const double sign : {1, -1}) {
        if (!controls.probes || (sign < 0 && !hs_controls_is_mirrored(&controls))) break;
        draw_streams(*controls.scene, viewport, [&](const double *at) {
            return place_of(controls, viewport, sign * at[hs_side_axis(normal, 0)], at[hs_side_axis(normal, 1)]);
        });
    }
    if (controls.settings.gauges.arrow_spacing) draw_arrows(controls, viewport);
    if (controls.settings.gauges.has_line) draw_line(controls, viewport);
    if (controls.probes) draw_readings(controls, viewport, grid);
    if (!controls.saving) draw_tool(controls, viewport);
    list->PopClipRect();
    if (controls.settings.gauges.arrow_spacing) draw_arrow_scale(controls, viewport);
}

} // namespace panels
