// Text and widgets, which Dear ImGui lays out. Pixels are the framebuffer's, from its top left.
#pragma once

#include "window/controls.h"

typedef struct {
    int size[2];
    double pointer[2]; // NaN when it is elsewhere
    bool buttons[3];   // left, right and middle
    double wheel;      // since the last frame
} hs_pointer_state;

typedef struct hs_gui hs_gui;

// These need the OpenGL context to be current. The caller must destroy *gui even if hs_gui_create fails.
hs_status hs_gui_create(hs_gui **gui, hs_error *error);
void hs_gui_destroy(hs_gui *gui); // accepts null
// Rebuilds the fonts if the display's scale factor has changed. It must be called before the first frame.
hs_status hs_gui_scale(hs_gui *gui, double density, hs_error *error);

// While a number is being typed, keys go to its input box instead of acting as shortcuts.
bool hs_gui_is_typing(void);
void hs_gui_type(unsigned character);
void hs_gui_key(int glfw_key, bool down, bool control);

// Lays out one frame, and acts on the input. Returns whether a widget is held down.
bool hs_gui_frame(hs_gui *gui, hs_controls *controls, const hs_pointer_state *pointer_state);
hs_status hs_gui_draw(const hs_gui *gui, hs_error *error);
