// The window's state, and what each key and gesture does to it.
#pragma once

#include "link.h"
#include "window/solid_state.h"

typedef enum { HS_TOOL_MOVE, HS_TOOL_HEAT, HS_TOOL_COOL, HS_TOOLS } hs_tool;

// Any other key is represented by its lower-case character.
enum { HS_KEY_LEFT = -7, HS_KEY_RIGHT, HS_KEY_UP, HS_KEY_DOWN, HS_KEY_HOME, HS_KEY_END, HS_KEY_ESCAPE };

enum { HS_SMALLEST_BRUSH = 1, HS_LARGEST_BRUSH = 100 };

typedef struct {
    hs_link *link;
    const char *name; // of the file
    hs_view_settings settings;
    hs_scene *scene; // null until the feed has sent one
    hs_feed_message from_feed;
    hs_picture_info picture;
    bool has_picture; // whether a picture of this scene has arrived

    double density; // the display's scale factor: framebuffer pixels per logical pixel
    int corner[2];  // the viewport's bottom left, from that of the window
    int crop[4];    // the left, bottom, width and height of a saved picture
    bool fitted, stretched;
    int32_t slices[3];
    hs_solid_state solid;

    int colour_map;
    bool locked;
    double low, high; // of the colour bar
    bool isotherms, outlines, probes, help, warnings;

    hs_tool tool;
    int brush_size; // the radius, in logical pixels
    double brush_temperatures[HS_TOOLS];

    char route[HS_MESSAGE_SIZE + 64], notice[HS_MESSAGE_SIZE];
    double notice_until; // an hs_clock time
    bool saving, quitting;
} hs_controls;

void hs_controls_start(hs_controls *controls, const char *name, bool paused, double speed);
// Takes over the caller's reference to the scene. The view is kept if it still suits the new scene.
void hs_controls_set_scene(hs_controls *controls, hs_scene *scene);
void hs_controls_notify(hs_controls *controls, const char *notice);

// All the functions below need a scene, except hs_controls_key.
void hs_controls_key(hs_controls *controls, int key);
void hs_controls_sides(const hs_controls *controls, hs_axis sides[2]);
// Brings the camera and the slice up to date, for a viewport of this size.
void hs_controls_update_view(hs_controls *controls, int width, int height);
// Pixels are those of the viewport.
void hs_controls_zoom(hs_controls *controls, const double pixel[2], double factor);
void hs_controls_drag(hs_controls *controls, const double from[2], const double to[2], hs_tool tool);
void hs_controls_set_tool(hs_controls *controls, hs_tool tool);
void hs_controls_set_quantity(hs_controls *controls, int quantity);
void hs_controls_seek(hs_controls *controls, int64_t frame);
// The interval between isotherms.
double hs_controls_interval(const hs_controls *controls);
