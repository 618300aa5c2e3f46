// What the keys and the sidebar do to the solid view. All but the first two need a scene.
#pragma once

#include "window/state.h"

void hs_solid_start(hs_solid_state *solid);
// Shows the whole solid from the corner, as for a model that has just been opened.
void hs_solid_reset_view(hs_solid_state *solid);
// Chooses between the solid and the slice, and brings the solid's camera and its cut up to date.
void hs_solid_update(hs_controls *controls);
// Returns true if the key must not act on the slice as well.
bool hs_solid_key(hs_controls *controls, int key);

// Returns the axis that the cut crosses, or HS_OBLIQUE.
int hs_solid_cut_axis(const hs_controls *controls);
// Gives the positions between which the cut meets the part's box.
void hs_solid_cut_range(const hs_controls *controls, double range[2]);
void hs_solid_move_cut(hs_controls *controls, double position);
// Without a cut, the plane lies beyond the part.
hs_cut_plane hs_solid_cut_plane(const hs_controls *controls);
// Gives a probe's place in the part's coordinates. Returns false if that is unknown, or has been cut away.
bool hs_solid_probe_place(const hs_controls *controls, int probe, double place[3]);
