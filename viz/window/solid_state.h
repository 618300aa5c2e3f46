// The state of the solid view, which shows a 3D model from outside.
#pragma once

#include "orbit.h"

enum { HS_OBLIQUE = 3 }; // in place of the axis that a cut crosses
enum { HS_MOST_SEEN_PROBES = 256 };

// A plane in the part's coordinates. The cut removes each position p at which normal . p exceeds `level`.
typedef struct {
    double normal[3], level;
} hs_cut_plane;

typedef struct {
    bool is_found, has_value;
    double at[3]; // in the part's coordinates
    int material;
    double value;
} hs_solid_readout;

typedef struct {
    bool prefers_slices, is_lit;
    int other_colour_map; // the solid and the slices each have their own, and this is the one not on view
    hs_orbit orbit;

    // Unless the cut is oblique, it crosses the same axis and the same layer of cells as the slice does.
    bool is_cut, is_oblique;
    double oblique[3];                  // a unit vector
    double positions[HS_OBLIQUE + 1];   // along each direction, in the user's unit; NaN until it is first cut
    bool removes_below[HS_OBLIQUE + 1]; // which side of each goes

    int cursor[2]; // a pixel of the viewport, or -1

    // The painter sets these.
    hs_solid_readout readout;
    double seen[2]; // the extreme temperatures that have been drawn of this picture, or of the whole run; NaN for none
    bool is_probe_seen[HS_MOST_SEEN_PROBES];
    bool awaits_refinement; // the window should draw again soon, even if nothing happens
} hs_solid_state;
