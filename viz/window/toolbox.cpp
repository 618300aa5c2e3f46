// The sidebar's tab for experiments: the tools, their settings, and the model's parameters.
#include "window/panels.hpp"

#include <cstring>

namespace panels {
namespace {

constexpr int SLIDER_STEPS = 100; // at most

const struct {
    const char *name, *hint;
} TOOLS[HS_TOOLS] = {
    {"Move", nullptr},
    {"Line", "Drag a line to plot the values along it. A click removes it."},
    {"Heat", nullptr},
    {"Cool", nullptr},
    {"Box", "Drag from corner to corner."},
    {"Disc", "Drag from the centre."},
    {"Stroke", nullptr},
    {"Thermometer", "Click to drop one. Drag it to move it, or off the model to remove it."},
};

void tool_row(hs_controls &controls, std::initializer_list<hs_tool> row) {
    for (const hs_tool tool : row)
        if (hs_tool_refusal(controls.scene, tool)) return;
    const float width = share_of_row(int(row.size()));
    for (const hs_tool &tool : row) {
        const bool is_chosen = tool == controls.tool;
        if (&tool != row.begin()) ImGui::SameLine();
        ImGui::PushStyleColor(ImGuiCol_Button, is_chosen ? CHOSEN : IM_COL32_WHITE);
        ImGui::PushStyleColor(ImGuiCol_ButtonHovered, is_chosen ? CHOSEN : ImGui::GetColorU32(ImGuiCol_Header));
        ImGui::PushStyleColor(ImGuiCol_Text, is_chosen ? IM_COL32_WHITE : INK);
        if (ImGui::Button(TOOLS[tool].name, {width, 0})) hs_tools_choose(&controls, tool);
        ImGui::PopStyleColor(3);
    }
}

void temperature_input(const hs_controls &controls, double *temperature, float width) {
    double typed = *temperature;
    if (number_input(hs_phrase_format("%s###temperature", controls.scene->description.quantities[0].unit).text, &typed,
                     width, 6))
        *temperature = fmax(typed, controls.scene->absolute_zero);
}

void shape_settings(hs_controls &controls) {
    const hs_scene &scene = *controls.scene;
    hs_tool_state &tools = controls.tools;
    int chosen = 0;
    while (chosen + 1 < scene.palette_count && strcmp(scene.palette[chosen], tools.material) != 0) chosen++;
    chosen = menu("##material", scene.palette_count, chosen, [&](int i) { return scene.palette[i]; });
    snprintf(tools.material, sizeof tools.material, "%s", scene.palette[chosen]);
    if (strcmp(tools.material, "void") == 0 || scene.description.steady) return;
    ImGui::Checkbox("Starts at", &tools.has_temperature);
    ImGui::SameLine();
    ImGui::BeginDisabled(!tools.has_temperature);
    temperature_input(controls, &tools.temperature, ImGui::GetContentRegionAvail().x - px(28));
    ImGui::EndDisabled();
}

void tool_settings(hs_controls &controls) {
    const hs_tool tool = controls.tool;
    if (hs_tool_draws(tool)) shape_settings(controls);
    if (hs_tool_is_brush(tool)) temperature_input(controls, &controls.tools.brush_temperatures[tool], share_of_row(2));
    if (hs_tool_is_brush(tool) || tool == HS_TOOL_STROKE) {
        ImGui::SetNextItemWidth(-1);
        ImGui::SliderInt("##size", &controls.tools.size, HS_SMALLEST_BRUSH, HS_LARGEST_BRUSH, "size %d",
                         ImGuiSliderFlags_NoInput);
    }
    if (TOOLS[tool].hint) note(TOOLS[tool].hint);
}

// A slider moves in round steps, which are whole if a large whole number may be a count.
double slider_step(const hs_scene_parameter &parameter) {
    const double span = parameter.high - parameter.low, step = hs_round_step(span / SLIDER_STEPS);
    return span >= 8 && fmod(span, 2) == 0 ? fmax(step, 1) : step;
}

void parameter_slider(hs_controls &controls, const hs_scene_parameter &parameter, double shown) {
    hs_tool_state &tools = controls.tools;
    double value = shown;
    ImGui::SetNextItemWidth(-px(78));
    ImGui::PushStyleColor(ImGuiCol_SliderGrab, IM_COL32(66, 150, 250, 110));
    const bool has_slid = ImGui::SliderScalar("##slider", ImGuiDataType_Double, &value, &parameter.low, &parameter.high,
                                              "", ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
    ImGui::PopStyleColor();
    if (ImGui::IsItemActivated()) tools.gesture++;
    const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
    ImGui::GetWindowDrawList()->PushClipRect(low, high, true);
    label(low.x + px(5), (low.y + high.y) / 2, 0, parameter.name);
    ImGui::GetWindowDrawList()->PopClipRect();
    const double step = slider_step(parameter);
    value = strtod(hs_phrase_format("%.12g", round(value / step) * step).text, nullptr) + 0.0;
    // A value that has been refused is not asked for again while the slider rests on it.
    const double last = tools.edit_gesture == tools.gesture ? tools.edit.value : shown;
    if (has_slid && value != last) hs_tools_set_parameter(&controls, parameter.name, value, false);
}

// The number counts once it is complete, so that typing 250 does not pass through 2 and 25.
void parameter_box(hs_controls &controls, const hs_scene_parameter &parameter, double shown) {
    hs_tool_state &tools = controls.tools;
    double value = shown;
    if (number_input("##box", &value, -1, 6)) tools.typed = value, tools.typed_box = ImGui::GetID("##box");
    if (!ImGui::IsItemDeactivated() || tools.typed_box != ImGui::GetID("##box")) return;
    tools.typed_box = 0;
    if (tools.typed != shown) hs_tools_set_parameter(&controls, parameter.name, tools.typed, true);
}

// The value that was last asked for is shown until the model has followed it.
void parameter_row(hs_controls &controls, const hs_scene_parameter &parameter) {
    const hs_edit &edit = controls.tools.edit;
    const bool is_asked = edit.kind == HS_EDIT_PARAMETER && strcmp(edit.name, parameter.name) == 0;
    const double shown = is_asked && hs_tools_are_waiting(&controls) ? edit.value : parameter.value;
    ImGui::PushID(parameter.name);
    parameter_slider(controls, parameter, shown);
    ImGui::SameLine();
    parameter_box(controls, parameter, shown);
    ImGui::PopID();
}

} // namespace

void toolbox(hs_controls &controls) {
    const hs_scene &scene = *controls.scene;
    tool_row(controls, {HS_TOOL_MOVE, HS_TOOL_LINE});
    tool_row(controls, {HS_TOOL_HEAT, HS_TOOL_COOL});
    tool_row(controls, {HS_TOOL_BOX, HS_TOOL_DISC, HS_TOOL_STROKE});
    tool_row(controls, {HS_TOOL_THERMOMETER});
    tool_settings(controls);
    if (scene.kind != HS_SCENE_CONFIG) return;
    ImGui::Dummy({0, px(2)});
    buttons(controls, {{"Undo", 'u'}});
    if (scene.parameter_count) heading("Parameters");
    for (int i = 0; i < scene.parameter_count; i++) parameter_row(controls, scene.parameters[i]);
}

} // namespace panels
