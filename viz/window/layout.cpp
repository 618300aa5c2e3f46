// Divides the window into panels, and draws the header, the timeline and the status line.
#include "window/panels.hpp"

namespace panels {
namespace {

constexpr float SIDEBAR = 236, HEADER = 58, STATUS = 30, TIMELINE = 36, PLOT = 190, PROBE_VALUES = 70, MARGIN = 16;
constexpr float LOWEST_PLOT = 100, NARROWEST_PAIR = 700;

hs_phrase describe_time(const hs_controls &controls) {
    const hs_playback_status &playback = controls.picture.playback;
    const char *unit = controls.scene->description.time_unit;
    const long long step = playback.step;
    if (controls.scene->description.steady) return hs_phrase_format("the steady state");
    if (controls.scene->kind == HS_SCENE_RESULT)
        return hs_phrase_format("t = %.6g %s     step %lld     frame %lld of %lld%s", playback.time, unit, step,
                                static_cast<long long>(playback.frame) + 1, static_cast<long long>(playback.frames),
                                playback.unfinished ? " so far" : "");
    if (playback.time > playback.end)
        return hs_phrase_format("t = %.6g %s, past the end     step %lld", playback.time, unit, step);
    return hs_phrase_format("t = %.6g of %.6g %s     step %lld", playback.time, playback.end, unit, step);
}

hs_phrase describe_rate(const hs_controls &controls) {
    const hs_playback_status &playback = controls.picture.playback;
    if (controls.scene->description.steady) return {};
    if (playback.ended) return hs_phrase_format("at the end");
    if (controls.settings.paused) return hs_phrase_format("paused");
    if (playback.steps_per_second == 0) return {};
    double updates = playback.steps_per_second;
    for (const hs_axis &axis : controls.scene->description.axes) updates *= double(axis.cells);
    const hs_phrase steps =
        hs_phrase_format(playback.steps_per_second < 100 ? "%.2g steps/s" : "%.0f steps/s", playback.steps_per_second);
    return updates < 1e8 ? steps : hs_phrase_format("%s, %.3g billion cells/s", steps.text, updates / 1e9);
}

void header(const hs_controls &controls) {
    const char *title = controls.scene ? controls.scene->description.title : "";
    hs_phrase line = hs_phrase_format("%s", *title ? title : hs_controls_name(&controls));
    for (char &letter : line.text)
        if (letter == '\n' || letter == '\r' || letter == '\t') letter = ' ';
    ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[1]);
    label(px(MARGIN), px(20), 0, line.text);
    ImGui::PopFont();
    line = controls.has_picture
               ? hs_phrase_format("%s     %s", describe_time(controls).text, describe_rate(controls).text)
               : hs_phrase_format("Waiting for the first picture");
    label(px(MARGIN), px(44), 0, line.text);
}

// While the slider is dragged it follows the pointer. Otherwise it marks the frame on view.
void timeline(hs_controls &controls, const Box &box) {
    const hs_playback_status &playback = controls.picture.playback;
    int number = int(playback.frame) + 1;
    ImGui::SetCursorScreenPos({box.left + px(MARGIN), box.top + px(6)});
    ImGui::SetNextItemWidth(box.width() - 2 * px(MARGIN));
    ImGui::SliderInt("##timeline", &number, 1, int(playback.frames), "frame %d", ImGuiSliderFlags_NoInput);
    if (ImGui::IsItemActive()) hs_controls_seek(&controls, number - 1);
}

// Takes a strip off the bottom.
Box take(Box &box, float height) {
    box.bottom -= height;
    return {box.left, box.bottom, box.right, box.bottom + height};
}

// A low window has no plot of the probes. Each has its place as soon as its tool is in hand, so that the picture does
// not move under the pointer. The line's shares a strip with the plot of the probes, or takes that strip in a narrow
// window.
void plots(const hs_controls &controls, Box &rest) {
    const hs_model_description &description = controls.scene->description;
    const bool has_line =
        !controls.settings.view.solid && (controls.settings.gauges.has_line || controls.tool == HS_TOOL_LINE);
    const float readings = controls.probes ? coupler_values_height(*controls.scene) : 0;
    if (readings > 0 && rest.height() > 3 * readings) coupler_values(controls, take(rest, readings));
    const int plotted = description.steady ? description.probe_count : controls.scene->temperature_count;
    const bool has_probes = controls.probes && (plotted || controls.tool == HS_TOOL_THERMOMETER);
    const bool has_traces = has_probes && !description.steady && rest.height() > 2 * px(PLOT);
    const float height = fminf(px(PLOT), floorf(0.38F * rest.height()));
    if (has_probes && description.steady && !has_line && rest.height() > 2 * px(PROBE_VALUES))
        probe_plot(controls, take(rest, px(PROBE_VALUES)));
    if (!(has_line || has_traces) || height < px(LOWEST_PLOT)) return;
    Box strip = take(rest, height);
    if (has_line && has_traces && strip.width() >= px(NARROWEST_PAIR)) {
        const float middle = roundf(strip.left + 0.45F * strip.width());
        probe_plot(controls, {middle, strip.top, strip.right, strip.bottom});
        strip.right = middle + px(100);
    }
    (has_line ? line_plot : probe_plot)(controls, strip);
}

void status_line(const hs_controls &controls, const Box &box) {
    const float middle = (box.top + box.bottom) / 2;
    const char *busy = hs_tools_are_waiting(&controls) ? "Working"
                       : controls.filming              ? "Recording"
                       : controls.has_unread_warnings  ? "Press w for a warning"
                                                       : "";
    ImGui::PushClipRect(box.low(), {box.right - ImGui::CalcTextSize(busy).x - px(*busy ? 2 * MARGIN : 0), box.bottom},
                        true);
    label(px(MARGIN), middle, 0, readout(controls).text);
    ImGui::PopClipRect();
    label(box.right - px(MARGIN), middle, 1, busy, hs_tools_are_waiting(&controls) ? INK : IM_COL32(200, 30, 20, 255));
}

} // namespace

void begin(const char *name, const Box &box, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos(box.low());
    ImGui::SetNextWindowSize({box.width(), box.height()});
    ImGui::Begin(name, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoNav | ImGuiWindowFlags_NoBringToFrontOnFocus);
}

void set_style(float density) {
    ImGuiStyle &style = ImGui::GetStyle();
    style = ImGuiStyle();
    ImGui::StyleColorsLight(&style);
    style.Colors[ImGuiCol_Text] = ImGui::ColorConvertU32ToFloat4(INK);
    style.Colors[ImGuiCol_TextDisabled] = {0.36F, 0.39F, 0.43F, 1};
    style.Colors[ImGuiCol_WindowBg] = {0.95F, 0.96F, 0.97F, 1};
    style.WindowPadding = {12, 10};
    style.ItemSpacing = {6, 5};
    style.FrameRounding = style.GrabRounding = 3;
    style.FrameBorderSize = 1;
    style.WindowBorderSize = 0;
    style.ScaleAllSizes(density);
}

void lay_out(hs_controls &controls) {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    if (controls.choosing) return chooser(controls, {0, 0, size.x, size.y});
    Box rest = {0, 0, controls.hides_sidebar ? size.x : fmaxf(size.x - px(SIDEBAR), size.x / 2), size.y};
    if (controls.scene && !controls.hides_sidebar) sidebar(controls, {rest.right, 0, size.x, size.y});
    begin("stage", rest,
          ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    const Box status = take(rest, px(STATUS));
    if (controls.scene && controls.scene->kind == HS_SCENE_RESULT && !controls.scene->description.steady) {
        const Box strip = take(rest, px(TIMELINE));
        if (controls.has_picture) timeline(controls, strip);
    }
    const int crop[] = {0, int(size.y - rest.bottom), int(rest.right), int(fmaxf(rest.bottom, 1))};
    for (int k = 0; k < 4; k++) controls.crop[k] = crop[k];
    rest.top = px(HEADER);
    if (controls.scene) {
        plots(controls, rest);
        viewport_panel(controls, rest);
        status_line(controls, status);
    }
    header(controls);
    ImGui::End();
    if (!controls.saving) overlays(controls, rest);
}

} // namespace panels
