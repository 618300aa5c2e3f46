// What each tool does with the pointer. Pixels are those of the viewport, and all these need a scene.
#pragma once

#include "window/controls.h"

// Returns null if the scene takes the tool, and otherwise why it does not.
const char *hs_tool_refusal(const hs_scene *scene, hs_tool tool);
void hs_tools_choose(hs_controls *controls, hs_tool tool);
// Keeps the tool and its material if they suit a new scene.
void hs_tools_suit_scene(hs_controls *controls);

// Call this in every frame, with the pointer's last and present pixels, and whether the left button is held.
void hs_tools_follow(hs_controls *controls, const double from[2], const double to[2], bool is_down);
// Returns the probe whose mark lies under the cursor, or -1.
int hs_tools_probe_at_cursor(const hs_controls *controls);
void hs_tools_remove_probe(hs_controls *controls);
// A drag of a slider is one gesture, which `begins` at its first value.
void hs_tools_set_parameter(hs_controls *controls, const char *name, double value, bool begins);
// Sends a command that only a model that can be edited takes, and that may take a while.
void hs_tools_command(hs_controls *controls, hs_view_command_kind kind);

// Whether the feed is still working on such a command.
static inline bool hs_tools_are_waiting(const hs_controls *controls) {
    return controls->from_feed.ticket != controls->tools.ticket;
}
