// The sidebar's widgets. Most buttons act by sending the equivalent key press.
#include "window/panels.hpp"

namespace panels {
namespace {

float share_of_row(int items) {
    const ImGuiStyle &style = ImGui::GetStyle();
    return floorf((ImGui::GetContentRegionAvail().x - style.ItemSpacing.x * float(items - 1)) / float(items));
}

template <class Name> int menu(const char *id, int count, int chosen, const Name &name) {
    ImGui::SetNextItemWidth(-1);
    if (!ImGui::BeginCombo(id, name(chosen))) return chosen;
    for (int i = 0; i < count; i++)
        if (ImGui::Selectable(name(i), i == chosen)) chosen = i;
    ImGui::EndCombo();
    return chosen;
}

// Returns whether a finite number has been typed.
bool number_input(const char *id, double *value, float width, int digits) {
    ImGui::SetNextItemWidth(width);
    return ImGui::InputDouble(id, value, 0, 0, hs_phrase_format("%%.%dg", digits).text,
                              ImGuiInputTextFlags_AutoSelectAll) &&
           fabs(*value) < 1e30;
}

void time_section(hs_controls &controls) {
    const double speed = controls.settings.speed;
    const bool still = controls.settings.paused || (controls.has_picture && controls.picture.playback.ended);
    const Button play = {still ? "Play###play" : "Pause###play", ' '};
    if (controls.scene->kind == HS_SCENE_RUN)
        buttons(controls, {play, {"Step", '.'}});
    else
        buttons(controls, {play, {"Step", '.'}, {"Restart", 'r'}});
    heading(std::isinf(speed) ? "Full speed"
            : speed < 1       ? hs_phrase_format("Speed × 1/%.0f", 1 / speed).text
                              : hs_phrase_format("Speed × %.0f", speed).text);
    buttons(controls, {{"Slower", '-'}, {"Faster", '+'}});
}

void colour_section(hs_controls &controls) {
    const hs_model_description &description = controls.scene->description;
    heading("Colours");
    if (description.quantity_count > 1)
        hs_controls_set_quantity(&controls, menu("##quantity", description.quantity_count, controls.settings.quantity,
                                                 [&](int i) { return description.quantities[i].name; }));
    controls.colour_map = menu("##map", HS_COLOUR_MAPS, controls.colour_map, hs_colours_name);
    ImGui::Checkbox("Lock the range", &controls.locked);
    double low = controls.low, high = controls.high;
    const float width = share_of_row(2);
    const int digits = hs_ticks_digits(low, high);
    bool typed = number_input("##low", &low, width, digits);
    ImGui::SameLine();
    typed |= number_input("##high", &high, width, digits);
    if (typed && high - low > 1e-9 * fmax(fabs(low), 1e-3))
        controls.low = low, controls.high = high, controls.locked = true;
}

void view_section(hs_controls &controls) {
    const hs_model_description &description = controls.scene->description;
    heading("View");
    ImGui::Checkbox("Isotherms", &controls.isotherms);
    ImGui::Checkbox("Material outlines", &controls.outlines);
    if (description.probe_count) ImGui::Checkbox("Probes", &controls.probes);
    controls.fitted |= ImGui::Checkbox("Stretch to fill", &controls.stretched);
    buttons(controls, {{"Fit", 'f'}, {"Save", 's'}, {"Keys", 'h'}});
    if (controls.scene->part.triangle_count) solid_section(controls);
    if (description.dimensions < 3 || controls.settings.view.solid) return;
    heading("Slice across");
    const int turned = radio_buttons({"x", "y", "z"}, controls.settings.view.normal);
    if (turned >= 0) hs_controls_key(&controls, 'x' + turned);
    const int normal = controls.settings.view.normal;
    const hs_axis &axis = description.axes[normal];
    ImGui::SetNextItemWidth(-1);
    ImGui::SliderInt("##slice", &controls.slices[normal], 0, int(axis.cells) - 1,
                     hs_phrase_format("%.4g", hs_axis_centre(&axis, controls.slices[normal])).text,
                     ImGuiSliderFlags_NoInput);
}

void brush_section(hs_controls &controls) {
    heading("Drag to");
    const int tool = radio_buttons({"move", "heat", "cool"}, controls.tool);
    if (tool >= 0) hs_controls_set_tool(&controls, hs_tool(tool));
    if (controls.tool == HS_TOOL_MOVE) return;
    double temperature = controls.brush_temperatures[controls.tool];
    const float width = share_of_row(2);
    if (number_input(hs_phrase_format("%s###temperature", controls.scene->description.quantities[0].unit).text,
                     &temperature, width, 6))
        controls.brush_temperatures[controls.tool] = fmax(temperature, controls.scene->absolute_zero);
    ImGui::SetNextItemWidth(width);
    ImGui::SliderInt("size", &controls.brush_size, HS_SMALLEST_BRUSH, HS_LARGEST_BRUSH, "%d", ImGuiSliderFlags_NoInput);
}

} // namespace

void buttons(hs_controls &controls, std::initializer_list<Button> row) {
    const float width = share_of_row(int(row.size()));
    for (const Button &button : row) {
        if (&button != row.begin()) ImGui::SameLine();
        if (ImGui::Button(button.name, {width, 0})) hs_controls_key(&controls, button.key);
    }
}

int radio_buttons(std::initializer_list<const char *> names, int chosen) {
    int clicked = -1, index = 0;
    for (const char *name : names) {
        if (index) ImGui::SameLine();
        if (ImGui::RadioButton(name, index == chosen)) clicked = index;
        index++;
    }
    return clicked;
}

void heading(const char *text) {
    ImGui::Dummy({0, px(4)});
    ImGui::TextDisabled("%s", text);
}

void sidebar(hs_controls &controls, const Box &box) {
    begin("sidebar", box, 0);
    time_section(controls);
    colour_section(controls);
    view_section(controls);
    if (controls.scene->kind == HS_SCENE_CONFIG) brush_section(controls);
    ImGui::PushTextWrapPos();
    heading(controls.route);
    ImGui::PopTextWrapPos();
    ImGui::End();
}

} // namespace panels
