// The sidebar's widgets. Most buttons act by sending the equivalent key press.
#include "window/panels.hpp"

namespace panels {
namespace {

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
    if (ImGui::Checkbox("Range of the whole run", &controls.whole_run)) controls.locked = false;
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
    if (!controls.settings.view.solid) ImGui::Checkbox("Heat flow", &controls.arrows);
    ImGui::Checkbox("Isotherms", &controls.isotherms);
    ImGui::Checkbox("Material outlines", &controls.outlines);
    if (controls.scene->channel_count)
        ImGui::Checkbox(hs_scene_coupler_readings(controls.scene) ? "Probes and couplers" : "Probes", &controls.probes);
    controls.fitted |= ImGui::Checkbox("Stretch to fill", &controls.stretched);
    if (description.axisymmetric) controls.fitted |= ImGui::Checkbox("Mirror", &controls.mirrored);
    buttons(controls, {{"Fit", 'f'}, {"Keys", 'h'}});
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

void save_section(hs_controls &controls) {
    buttons(controls, {{"Picture (PNG)", 's'}});
    if (controls.filming)
        buttons(controls, {{"Stop recording", HS_KEY_MP4}});
    else
        buttons(controls, {{"Film MP4", HS_KEY_MP4}, {"Film GIF", HS_KEY_GIF}});
    if (controls.scene->kind == HS_SCENE_CONFIG) {
        buttons(controls, {{"Model as a config", HS_KEY_SAVE_CONFIG}});
        buttons(controls, {{"Run so far as a result", HS_KEY_SAVE_RESULT}});
    }
    note("Each gets a new name in the working folder.");
}

void screen_section(hs_controls &controls) {
    heading("Window");
    buttons(controls, {{controls.full_screen ? "Window###screen" : "Full screen###screen", HS_KEY_FULL_SCREEN},
                       {"Text size", 't'}});
    ImGui::Dummy({0, px(4)});
    note(controls.route);
}

void view_tab(hs_controls &controls) {
    view_section(controls);
    colour_section(controls);
    screen_section(controls);
}

// A model that can be drawn on or adjusted opens with its tools.
void tabs(hs_controls &controls) {
    const hs_scene &scene = *controls.scene;
    const bool starts_with_tools = scene.kind == HS_SCENE_CONFIG && scene.description.dimensions == 2;
    const struct {
        const char *name;
        void (*fill)(hs_controls &);
    } all[] = {{"Tools", toolbox}, {"View", view_tab}, {"Save", save_section}};
    int *chosen =
        ImGui::GetStateStorage()->GetIntRef(ImGui::GetID(starts_with_tools ? "tools" : "view"), !starts_with_tools);
    ImGui::Dummy({0, px(4)});
    const float width = share_of_row(3);
    for (int i = 0; i < 3; i++) {
        if (i) ImGui::SameLine();
        ImGui::PushStyleColor(ImGuiCol_Button, IM_COL32_BLACK_TRANS);
        ImGui::PushStyleColor(ImGuiCol_ButtonHovered, IM_COL32_WHITE);
        ImGui::PushStyleColor(ImGuiCol_Text, i == *chosen ? CHOSEN : INK);
        ImGui::PushStyleVar(ImGuiStyleVar_FrameBorderSize, 0);
        if (ImGui::Button(all[i].name, {width, px(26)})) *chosen = i;
        ImGui::PopStyleVar();
        ImGui::PopStyleColor(3);
        const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
        ImGui::GetWindowDrawList()->AddRectFilled({low.x, high.y - px(i == *chosen ? 3 : 1)}, high,
                                                  i == *chosen ? CHOSEN : IM_COL32(170, 176, 184, 255));
    }
    ImGui::Dummy({0, px(2)});
    all[*chosen].fill(controls);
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

void note(const char *text) {
    ImGui::PushTextWrapPos();
    ImGui::TextDisabled("%s", text);
    ImGui::PopTextWrapPos();
}

float share_of_row(int items) {
    const ImGuiStyle &style = ImGui::GetStyle();
    return floorf((ImGui::GetContentRegionAvail().x - style.ItemSpacing.x * float(items - 1)) / float(items));
}

bool number_input(const char *id, double *value, float width, int digits) {
    ImGui::SetNextItemWidth(width);
    return ImGui::InputDouble(id, value, 0, 0, hs_phrase_format("%%.%dg", digits).text,
                              ImGuiInputTextFlags_AutoSelectAll) &&
           fabs(*value) < 1e30;
}

void sidebar(hs_controls &controls, const Box &box) {
    begin("sidebar", box, 0);
    if (controls.entry_count) buttons(controls, {{"Examples", 'n'}});
    if (!controls.scene->description.steady) time_section(controls);
    tabs(controls);
    ImGui::End();
}

} // namespace panels
