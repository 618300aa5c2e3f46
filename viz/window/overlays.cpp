// Draws the cards that overlay the viewport: errors, warnings, notices and the list of keys.
#include "window/panels.hpp"

namespace panels {
namespace {

const char *const KEYS[][2] = {
    {"Space", "pause or play"},
    {"→ or .", "one step, or the next frame"},
    {"← or ,", "the frame before, in a result"},
    {"+  -", "faster, slower"},
    {"r or Home", "restart"},
    {"End", "the last frame, in a result"},
    {"wheel", "zoom at the cursor"},
    {"drag", "pan, or turn a solid; the right button pans"},
    {"f", "fit"},
    {"e", "stretch to fill the window"},
    {"d", "a 3D model as a solid, or as a slice"},
    {"1  2  3  4", "look along x, y or z, or from a corner"},
    {"x  y  z", "cut or slice across that axis; again to flip"},
    {"k  0", "cut square to the view; no cut"},
    {"↑  ↓", "move the cut or the slice"},
    {"g", "light the solid"},
    {"v", "the next stored field, in a result"},
    {"c", "the next colour map"},
    {"l", "lock the colour range"},
    {"i  o  p", "isotherms, outlines, probes"},
    {"b", "the brush: heat, cool, off"},
    {"[  ]", "a smaller or larger brush"},
    {"w", "warnings"},
    {"s", "save a PNG"},
    {"h", "these keys"},
    {"Esc", "close this list"},
    {"q", "close the window"},
};

// Starts a card at `top`, as tall as its content but within the box.
void begin_card(const char *name, const Box &box, float top, float width, ImU32 colour) {
    ImGui::SetNextWindowPos({roundf((box.left + box.right - width) / 2), top});
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, fmaxf(ImGui::GetIO().DisplaySize.y - top - px(8), px(40))});
    ImGui::PushStyleColor(ImGuiCol_WindowBg, colour);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
    ImGui::Begin(name, nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize |
                     ImGuiWindowFlags_NoNav | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
}

// Moves `top` below the card. Returns whether it was clicked.
bool message(const char *name, const char *text, const char *hint, const Box &box, float &top, ImU32 colour) {
    begin_card(name, box, top, fmaxf(box.width() - px(32), px(100)), colour);
    ImGui::PushTextWrapPos();
    ImGui::TextUnformatted(text);
    if (hint) ImGui::TextDisabled("%s", hint);
    ImGui::PopTextWrapPos();
    const bool clicked = ImGui::IsWindowHovered() && ImGui::IsMouseReleased(0) && ImGui::GetScrollMaxY() == 0;
    top += ImGui::GetWindowHeight() + px(6);
    ImGui::End();
    return clicked;
}

void keys(const Box &box) {
    begin_card("keys", box, box.top, px(460), IM_COL32_WHITE);
    for (const auto &key : KEYS) {
        ImGui::TextUnformatted(key[0]);
        ImGui::SameLine(px(120));
        ImGui::TextUnformatted(key[1]);
    }
    ImGui::End();
}

} // namespace

void overlays(hs_controls &controls, const Box &box) {
    float top = box.top;
    if (controls.help) return keys(box);
    if (*controls.from_feed.failure.message)
        message("trouble", controls.from_feed.failure.message, nullptr, box, top, IM_COL32(255, 214, 210, 255));
    if (*controls.notice) message("notice", controls.notice, nullptr, box, top, IM_COL32_WHITE);
    if (controls.scene && *controls.scene->warnings && controls.warnings)
        controls.warnings = !message("warnings", controls.scene->warnings, "Press w to hide this.", box, top,
                                     IM_COL32(255, 243, 196, 255));
}

} // namespace panels
