// Moves a window between its place on the desktop and the full screen.
#pragma once

#include <stdbool.h>

struct GLFWwindow;

// It starts zeroed.
typedef struct {
    bool is_full;
    int corner[2], size[2]; // to which the window returns
} hs_screen;

// Returns whether the window now fills a screen. It takes the one that holds its middle.
bool hs_screen_fill(hs_screen *screen, struct GLFWwindow *window, bool wanted);
