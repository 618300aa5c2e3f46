// Draws the rulers, the colour bar, the plot of the probes (or their values, for a steady state), and the couplers'
// readings.
#include "window/panels.hpp"

namespace panels {
namespace {

constexpr float TICK = 4;

float hairline() {
    return fmaxf(px(1), 1);
}

void fill(const Box &box, ImU32 colour) {
    ImGui::GetWindowDrawList()->AddRectFilled(box.low(), box.high(), colour);
}

struct Range {
    double low = HUGE_VAL, high = -HUGE_VAL;
};

Range rounded_out(Range range) {
    if (!std::isfinite(range.high - range.low)) return {0, 1};
    hs_colours_widen(&range.low, &range.high, 2e-5 * fabs(range.high));
    const double step = hs_round_step((range.high - range.low) / 8);
    return {floor(range.low / step + 1e-3) * step + 0.0, ceil(range.high / step - 1e-3) * step + 0.0};
}

Range range_of(const hs_traces &traces) {
    Range range;
    for (const hs_trace_slot &slot : traces.slots)
        for (int k = 0; k < traces.count && slot.samples; k++)
            range = {fmin(range.low, slot.lows[k]), fmax(range.high, slot.highs[k])};
    return rounded_out(range);
}

// Draws an empty plot with its rulers in a strip, and returns the box of its curves.
Box plot_in(const Box &box, double end, Range range, const char *unit) {
    const Box plot = {box.left + px(80), box.top + px(24), box.right - px(140), box.bottom - px(26)};
    fill(plot, IM_COL32_WHITE);
    frame(plot);
    ruler(plot, Side::LEFT, range.low, range.high);
    ruler(plot, Side::BELOW, 0, end);
    label(plot.left - px(9), plot.top - px(18), 1, unit);
    return plot;
}

// A slot is an upright bar between its extremes, and a line joins its first value to the last of the slot before. Each
// piece is drawn alone, since a polyline narrows to nothing at the tip of a sharp peak.
void trace(const hs_traces &traces, int probe, const Box &box, double end, Range range) {
    const auto height = [&](double value) {
        return box.bottom - float((value - range.low) / (range.high - range.low)) * box.height();
    };
    const float half = px(2) / 2;
    ImVec2 last = {NAN, NAN};
    for (const hs_trace_slot &slot : traces.slots) {
        if (!slot.samples || std::isnan(slot.lows[probe])) continue;
        const float x = box.left + float(slot.time / end) * box.width();
        const float low = height(slot.lows[probe]), high = height(slot.highs[probe]);
        const ImVec2 link[] = {last, {x, height(slot.firsts[probe])}};
        if (!std::isnan(last.x)) ImGui::GetWindowDrawList()->AddPolyline(link, 2, probe_colour(probe), 0, 2 * half);
        fill({x - half, high - half, x + half, low + half}, probe_colour(probe));
        last = {x, height(slot.lasts[probe])};
    }
}

void note_omitted_probes(const hs_controls &controls, float right, float y) {
    const int shown = controls.picture.traces.count, all = controls.scene->description.probe_count;
    if (all > shown) label(right, y, 1, hs_phrase_format("the first %d of %d probes", shown, all).text);
}

constexpr int COLUMNS = 3;
constexpr float PITCH = 21;

// Writes in a place of a table, which is filled by rows. Where a name is too long for its column, its end is cut off.
void table_entry(const Box &box, int place, const char *name, ImU32 colour, const char *value) {
    const int row = place / COLUMNS;
    const float width = (box.width() - px(32)) / COLUMNS;
    const float x = box.left + px(16) + width * float(place % COLUMNS), y = box.top + px(14) + px(PITCH) * float(row);
    const float name_end = x + fminf(ImGui::CalcTextSize(name).x, width - px(12) - ImGui::CalcTextSize(value).x);
    ImGui::GetWindowDrawList()->PushClipRect({x - px(2), box.top}, {name_end, box.bottom}, true);
    label(x, y, 0, name, colour);
    ImGui::GetWindowDrawList()->PopClipRect();
    label(name_end, y, 0, value);
}

// A closed cavity's net radiation is round-off, which is shown as zero.
hs_phrase coupler_entry(const hs_scene &scene, const hs_scene_channel &channel, double reading) {
    const double value = fabs(reading) < 1e-9 ? 0 : channel.factor * reading;
    if (std::isnan(value)) return hs_phrase_format(": no reading");
    if (!channel.unit) return hs_phrase_format(" = %.2f %s", value, scene.description.quantities[0].unit);
    return hs_phrase_format(fabs(value) < 1e3 ? " = %.4g %s" : " = %.0f %s", value, channel.unit);
}

// A steady state has one sample, at time zero.
void probe_values(const hs_controls &controls, const Box &box) {
    const hs_model_description &description = controls.scene->description;
    const hs_traces &traces = controls.picture.traces;
    const int digits = hs_ticks_digits(controls.picture.low, controls.picture.high) + 1;
    for (int k = 0; k < traces.count && k < description.probe_count && traces.slots[0].samples; k++)
        table_entry(
            box, k, description.probes[k].name, probe_colour(k),
            hs_phrase_format(" = %.*g %s", digits, traces.slots[0].highs[k], description.quantities[0].unit).text);
    note_omitted_probes(controls, box.right - px(16), box.top + px(14) + 2 * px(PITCH));
}

} // namespace

void label(float x, float y, float anchor, const char *text, ImU32 colour) {
    const ImVec2 size = ImGui::CalcTextSize(text);
    ImGui::GetWindowDrawList()->AddText({roundf(x - anchor * size.x), roundf(y - size.y / 2)}, colour, text);
}

void frame(const Box &box) {
    const float line = hairline();
    fill({box.left - line, box.top - line, box.right + line, box.top}, INK);
    fill({box.left - line, box.bottom, box.right + line, box.bottom + line}, INK);
    fill({box.left - line, box.top, box.left, box.bottom}, INK);
    fill({box.right, box.top, box.right + line, box.bottom}, INK);
}

void ruler(const Box &box, Side side, double low, double high) {
    const float length = side == Side::BELOW ? box.width() : box.height(), line = hairline(), tick = px(TICK) + line;
    const hs_ticks ticks = hs_ticks_choose(low, high, length / (0.8F * ImGui::GetFontSize()), side == Side::BELOW);
    for (int i = 0; i < ticks.count; i++) {
        const float along = roundf(float((ticks.values[i] - low) / (high - low)) * (length + line));
        const float x = box.left - line + along, y = box.bottom - along;
        const hs_phrase number = hs_phrase_format("%.*g", ticks.digits, ticks.values[i]);
        if (side == Side::BELOW) {
            fill({x, box.bottom, x + line, box.bottom + tick}, INK);
            label(x, box.bottom + tick + px(10), 0.5F, number.text);
        } else {
            const bool left = side == Side::LEFT;
            const float start = left ? box.left - tick : box.right;
            fill({start, y, start + tick, y + line}, INK);
            label(left ? start - px(4) : start + tick + px(4), y, left ? 1 : 0, number.text);
        }
    }
}

void colour_bar(const hs_controls &controls, const Box &box) {
    uint32_t colours[HS_COLOUR_LEVELS];
    hs_colours_fill(controls.colour_map, colours);
    for (int level = 0; level < HS_COLOUR_LEVELS; level++) {
        const auto edge = [&](int k) { return roundf(box.bottom - box.height() * float(k) / HS_COLOUR_LEVELS); };
        const uint32_t colour = colours[level];
        fill({box.left, edge(level + 1), box.right, edge(level)},
             IM_COL32(colour >> 16 & 0xff, colour >> 8 & 0xff, colour & 0xff, 0xff));
    }
    frame(box);
    ruler(box, Side::RIGHT, controls.low, controls.high);
    const char *unit = controls.scene->description.quantities[controls.picture.playback.quantity].unit;
    label(box.left, box.top - px(20), 0, hs_phrase_format("%s%s", unit, controls.locked ? ", locked" : "").text);
}

// These colours can be told apart with colour blindness, and stand out from the first colour map.
ImU32 probe_colour(int probe) {
    static const ImU32 colours[HS_MOST_TRACES] = {IM_COL32(0, 114, 178, 255),  IM_COL32(0, 150, 105, 255),
                                                  IM_COL32(205, 85, 0, 255),   IM_COL32(190, 95, 155, 255),
                                                  IM_COL32(60, 165, 220, 255), IM_COL32(175, 130, 0, 255),
                                                  IM_COL32(105, 75, 200, 255), IM_COL32(70, 70, 70, 255)};
    return probe < HS_MOST_TRACES ? colours[probe] : IM_COL32(140, 140, 140, 255);
}

void probe_plot(const hs_controls &controls, const Box &box) {
    if (!controls.has_picture) return;
    const hs_model_description &description = controls.scene->description;
    if (description.steady) return probe_values(controls, box);
    const hs_traces &traces = controls.picture.traces;
    const hs_playback_status &playback = controls.picture.playback;
    const double latest = fmax(fmax(playback.end, traces.latest), playback.time), end = latest > 0 ? latest : 1;
    const Range range = range_of(traces);
    const Box plot = plot_in(box, end, range, description.quantities[0].unit);
    label(plot.right + px(44), plot.bottom + px(15), 0, hs_phrase_format("t (%s)", description.time_unit).text);
    if (controls.scene->kind == HS_SCENE_RESULT) {
        const float x = roundf(plot.left + float(playback.time / end) * (plot.width() - hairline()));
        fill({x, plot.top, x + hairline(), plot.bottom}, IM_COL32(0, 0, 0, 130));
    }
    const float pitch = fmaxf(fminf(px(20), (plot.height() + px(14)) / HS_MOST_TRACES), px(15));
    for (int k = 0; k < traces.count; k++) {
        trace(traces, k, plot, end, range);
        const float y = plot.top - px(4) + pitch * float(k);
        if (y < plot.bottom) label(plot.right + px(12), y, 0, controls.scene->channels[k].name, probe_colour(k));
    }
    note_omitted_probes(controls, plot.right, plot.top - px(11));
}

float coupler_values_height(const hs_scene &scene) {
    const int rows = (hs_scene_coupler_readings(&scene) + (scene.omitted_readings > 0) + COLUMNS - 1) / COLUMNS;
    return rows ? px(PITCH) * float(rows) + px(7) : 0;
}

// A temperature that is plotted has the colour of its trace.
void coupler_values(const hs_controls &controls, const Box &box) {
    if (!controls.has_picture) return;
    const hs_scene &scene = *controls.scene;
    const int count = hs_scene_coupler_readings(&scene),
              traced = scene.description.steady ? 0 : controls.picture.traces.count;
    for (int i = 0, k = scene.description.probe_count; i < count; i++, k++) {
        const hs_scene_channel &channel = scene.channels[k];
        const hs_phrase text = coupler_entry(scene, channel, controls.picture.gauges.couplers[i]);
        table_entry(box, i, channel.name, k < traced ? probe_colour(k) : INK, text.text);
    }
    if (scene.omitted_readings)
        table_entry(box, count, hs_phrase_format("and %d more", scene.omitted_readings).text, INK, "");
}

// The plot has the colour bar's range, so that it holds still when that does.
void line_plot(const hs_controls &controls, const Box &box) {
    const hs_gauges &gauges = controls.picture.gauges;
    if (!controls.has_picture) return;
    if (!(gauges.line_length > 0))
        return label(box.left + px(80), (box.top + box.bottom) / 2, 0, "Drag a line across the model.");
    const hs_model_description &description = controls.scene->description;
    Range range = {controls.low, controls.high};
    for (const double value : gauges.line) range = {fmin(range.low, value), fmax(range.high, value)};
    range = rounded_out(range);
    const Box plot =
        plot_in(box, gauges.line_length, range, description.quantities[controls.picture.playback.quantity].unit);
    label(plot.left + px(6), plot.top - px(11), 0, hs_phrase_format("from A to B (%s)", description.length_unit).text);
    ImVec2 link[2] = {};
    for (int i = 0; i < HS_LINE_POINTS; i++) {
        link[0] = link[1];
        link[1] = {plot.left + plot.width() * float(i) / (HS_LINE_POINTS - 1),
                   plot.bottom - float((gauges.line[i] - range.low) / (range.high - range.low)) * plot.height()};
        if (i && !std::isnan(link[0].y + link[1].y))
            ImGui::GetWindowDrawList()->AddPolyline(link, 2, IM_COL32(190, 30, 45, 255), 0, px(2));
    }
}

} // namespace panels
