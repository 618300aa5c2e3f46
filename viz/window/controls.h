// The changes to the window's state that keys, tools and widgets share.
#pragma once

#include "window/state.h"

void hs_controls_start(hs_controls *controls, const char *name, bool paused, double speed);
// Takes over the caller's reference to the scene. The view is kept if it still suits the new scene.
void hs_controls_set_scene(hs_controls *controls, hs_scene *scene);
void hs_controls_notify(hs_controls *controls, const char *notice);
const char *hs_controls_name(const hs_controls *controls);
void hs_controls_open(hs_controls *controls, int entry);

// All the functions below need a scene.
void hs_controls_sides(const hs_controls *controls, hs_axis sides[2]);
// An axisymmetric model may be shown with its mirror image. The axis then stays in the middle of the viewport.
static inline bool hs_controls_is_mirrored(const hs_controls *controls) {
    return controls->mirrored && controls->scene->description.axisymmetric;
}
// The same as the sides, but with any mirror image.
void hs_controls_extents(const hs_controls *controls, hs_axis sides[2]);
bool hs_controls_slice_holds(const hs_controls *controls, const double position[3]);
// Updates the view for the current viewport size, so that the feed never receives a view that is only partly changed.
void hs_controls_refresh_view(hs_controls *controls);
void hs_controls_send(hs_controls *controls, const hs_view_command *command);
void hs_controls_command(hs_controls *controls, hs_view_command_kind kind, int64_t number);
// Sets the ends of the colour bar, unless they are locked.
void hs_controls_update_range(hs_controls *controls);
// Brings the camera and the slice up to date, for a viewport of this size.
void hs_controls_update_view(hs_controls *controls, int width, int height);
// Pixels are those of the viewport.
void hs_controls_zoom(hs_controls *controls, const double pixel[2], double factor);
void hs_controls_pan(hs_controls *controls, const double from[2], const double to[2]);
void hs_controls_set_quantity(hs_controls *controls, int quantity);
void hs_controls_seek(hs_controls *controls, int64_t frame);
// The interval between isotherms.
double hs_controls_interval(const hs_controls *controls);
