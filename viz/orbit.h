// The camera of the solid view. It is orthographic, and turns about a target with z upright. Positions are in the
// part's coordinates, and pixels count from the viewport's bottom left.
#pragma once

#include "part.h"

// Where the viewer stands, in degrees: round from x towards y, and above the horizon.
typedef struct {
    double azimuth, elevation;
} hs_bearing;

typedef struct {
    int pixels[2];
    hs_bearing bearing;
    hs_bearing fitted; // from here the part fills the viewport at a zoom of one, so turning does not change its size
    double target[3];  // it lies at the viewport's centre
    double zoom;
    bool stretched; // the part's box is drawn as a cube
} hs_orbit;

// A position p is drawn at matrix p + offset: pixels to the right, up, and towards the viewer from the part's centre.
// The matrix is `scale` times the rotation `axes`, applied after the stretch.
typedef struct {
    double axes[3][3], stretch[3], scale;
    double matrix[3][3], offset[3];
} hs_projection;

hs_projection hs_orbit_projection(const hs_orbit *orbit, const hs_part *part);
void hs_project(const hs_projection *projection, const double position[3], double pixel[3]);

// Shows the whole part from a bearing.
void hs_orbit_fit(hs_orbit *orbit, hs_bearing bearing);
// The part follows a movement to the right and up, of so many degrees or pixels.
void hs_orbit_turn(hs_orbit *orbit, const double degrees[2]);
void hs_orbit_pan(hs_orbit *orbit, const hs_part *part, const double pixels[2]);
// Zooms about a pixel. Later turns are about the depth of `surface`, the position in that pixel, unless that is null.
void hs_orbit_zoom(hs_orbit *orbit, const hs_part *part, const double pixel[2], const double *surface, double factor);
