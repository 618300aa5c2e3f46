// The tools that act on the picture, and the state of a drag with one.
#pragma once

#include "edit.h"

// In the order of the keys 1 to 8.
typedef enum {
    HS_TOOL_MOVE,
    HS_TOOL_LINE,
    HS_TOOL_HEAT,
    HS_TOOL_COOL,
    HS_TOOL_BOX,
    HS_TOOL_DISC,
    HS_TOOL_STROKE,
    HS_TOOL_THERMOMETER,
    HS_TOOLS
} hs_tool;

static inline bool hs_tool_is_brush(hs_tool tool) {
    return tool == HS_TOOL_HEAT || tool == HS_TOOL_COOL;
}

static inline bool hs_tool_draws(hs_tool tool) {
    return tool >= HS_TOOL_BOX && tool <= HS_TOOL_STROKE;
}

enum { HS_SMALLEST_BRUSH = 1, HS_LARGEST_BRUSH = 100, HS_MOST_DRAG_POINTS = 2048 };

typedef struct {
    int size; // the radius of the brush and of a stroke, in logical pixels
    double brush_temperatures[HS_TOOLS];
    char material[HS_EDIT_NAME_SIZE];
    bool has_temperature; // a new shape starts at `temperature`, and not at that of its place
    double temperature;

    int gesture;  // counts the drags, and the other changes to the model
    bool is_down; // the left button, since it was pressed on the picture
    bool is_cancelled, has_moved;
    hs_tool held; // the tool of that drag
    // Its path, along the sides of the view and in the user's unit. A tool that needs only the ends keeps two points.
    double points[HS_MOST_DRAG_POINTS][2];
    int point_count;

    hs_edit edit; // the last that was sent, or the one that the drag would make
    int edit_gesture;
    double typed;       // into a parameter's box
    unsigned typed_box; // that box's identifier, or zero
    int ticket;         // of the last command that the feed is to return
} hs_tool_state;
