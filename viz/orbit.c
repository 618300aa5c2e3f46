#include "orbit.h"

#include "geometry/ray.h"

#include <math.h>

// The share of the viewport that a fitted part fills, and the limits of the zoom. Beyond the upper one, positions in
// single precision would no longer tell pixels apart.
static const double FILL = 0.9, LEAST_ZOOM = 0.125, MOST_ZOOM = 1000;

static void axes_of(hs_bearing bearing, double axes[3][3]) {
    const double round = bearing.azimuth * (M_PI / 180), up = bearing.elevation * (M_PI / 180);
    const double right[] = {-sin(round), cos(round), 0};
    const double towards[] = {cos(round) * cos(up), sin(round) * cos(up), sin(up)};
    for (int axis = 0; axis < 3; axis++) axes[0][axis] = right[axis], axes[2][axis] = towards[axis];
    hs_cross(towards, right, axes[1]);
}

hs_projection hs_orbit_projection(const hs_orbit *orbit, const hs_part *part) {
    hs_projection projection = {.scale = INFINITY};
    double fitted[3][3], extents[2] = {0};
    axes_of(orbit->fitted, fitted);
    axes_of(orbit->bearing, projection.axes);
    for (int axis = 0; axis < 3; axis++) {
        const double half = fmax(hs_part_coordinate(part, axis, part->high[axis]), 1e-12);
        projection.stretch[axis] = orbit->stretched ? 1 / (sqrt(3) * half) : 1;
        for (int side = 0; side < 2; side++)
            extents[side] += 2 * half * projection.stretch[axis] * fabs(fitted[side][axis]);
    }
    for (int side = 0; side < 2; side++)
        projection.scale = fmin(projection.scale, orbit->zoom * FILL * orbit->pixels[side] / extents[side]);
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            projection.matrix[row][axis] = projection.scale * projection.axes[row][axis] * projection.stretch[axis];
        if (row < 2) projection.offset[row] = orbit->pixels[row] / 2.0 - hs_dot(projection.matrix[row], orbit->target);
    }
    return projection;
}

void hs_project(const hs_projection *projection, const double position[3], double pixel[3]) {
    for (int row = 0; row < 3; row++) pixel[row] = hs_dot(projection->matrix[row], position) + projection->offset[row];
}

void hs_orbit_fit(hs_orbit *orbit, hs_bearing bearing) {
    orbit->bearing = orbit->fitted = bearing;
    orbit->target[0] = orbit->target[1] = orbit->target[2] = 0;
    orbit->zoom = 1;
}

void hs_orbit_turn(hs_orbit *orbit, const double degrees[2]) {
    orbit->bearing.azimuth = remainder(orbit->bearing.azimuth - degrees[0], 360);
    orbit->bearing.elevation = fmin(fmax(orbit->bearing.elevation - degrees[1], -90), 90);
}

// Moves the target by pixels along the view's three axes. It stays near the part, so that the part cannot be lost.
static void move_target(hs_orbit *orbit, const hs_projection *projection, const double pixels[3]) {
    const double farthest = 2;
    for (int axis = 0; axis < 3; axis++) {
        double moved = orbit->target[axis] * projection->stretch[axis];
        for (int row = 0; row < 3; row++) moved += projection->axes[row][axis] * pixels[row] / projection->scale;
        orbit->target[axis] = fmin(fmax(moved, -farthest), farthest) / projection->stretch[axis];
    }
}

void hs_orbit_pan(hs_orbit *orbit, const hs_part *part, const double pixels[2]) {
    const hs_projection projection = hs_orbit_projection(orbit, part);
    move_target(orbit, &projection, (const double[]){-pixels[0], -pixels[1], 0});
}

void hs_orbit_zoom(hs_orbit *orbit, const hs_part *part, const double pixel[2], const double *surface, double factor) {
    const hs_projection projection = hs_orbit_projection(orbit, part);
    const double zoom = fmin(fmax(orbit->zoom * factor, LEAST_ZOOM), MOST_ZOOM);
    double shift[3] = {0};
    for (int side = 0; side < 2; side++)
        shift[side] = (pixel[side] - orbit->pixels[side] / 2.0) * (1 - orbit->zoom / zoom);
    if (surface) shift[2] = hs_dot(projection.matrix[2], surface) - hs_dot(projection.matrix[2], orbit->target);
    move_target(orbit, &projection, shift);
    orbit->zoom = zoom;
}
