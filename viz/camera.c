#include "camera.h"

#include "mesh/cells.h"

// The zoom limits: the widest view, in widths of the fitted picture, and the largest size of the centre cell, in
// pixels.
static const double WIDEST_VIEW = 8, LARGEST_CELL = 2000;

int64_t hs_axis_cell(const hs_axis *axis, double position) {
    return hs_count_below(axis->edges + 1, axis->cells - 1, position);
}

static int32_t centres_below(const hs_axis *axis, double position) {
    const int64_t cell = hs_axis_cell(axis, position);
    return (int32_t)(cell + (hs_axis_centre(axis, cell) < position));
}

static double length_of(const hs_axis *axis) {
    return axis->edges[axis->cells] - axis->edges[0];
}

bool hs_camera_equal(const hs_camera *a, const hs_camera *b) {
    bool equal = true;
    for (int side = 0; side < 2; side++)
        equal &= a->pixels[side] == b->pixels[side] && a->centre[side] == b->centre[side] &&
                 a->scale[side] == b->scale[side];
    return equal;
}

void hs_camera_fit(hs_camera *camera, const hs_axis sides[2], bool stretched) {
    for (int side = 0; side < 2; side++) {
        camera->centre[side] = sides[side].edges[0] + length_of(&sides[side]) / 2;
        camera->scale[side] = length_of(&sides[side]) / camera->pixels[side];
    }
    if (!stretched) camera->scale[0] = camera->scale[1] = fmax(camera->scale[0], camera->scale[1]);
}

void hs_camera_pan(hs_camera *camera, const hs_axis sides[2], const double pixels[2]) {
    for (int side = 0; side < 2; side++) {
        const double *edges = sides[side].edges, moved = camera->centre[side] - pixels[side] * camera->scale[side];
        camera->centre[side] = fmin(fmax(moved, edges[0]), edges[sides[side].cells]);
    }
}

void hs_camera_zoom(hs_camera *camera, const hs_axis sides[2], const double pixel[2], double factor) {
    double fitted = 0, finest = INFINITY;
    for (int side = 0; side < 2; side++) {
        const double *cell = sides[side].edges + hs_axis_cell(&sides[side], camera->centre[side]);
        fitted = fmax(fitted, length_of(&sides[side]) / camera->scale[side] / camera->pixels[side]);
        finest = fmin(finest, (cell[1] - cell[0]) / camera->scale[side]);
    }
    factor = fmin(fmax(factor, fmin(1 / (WIDEST_VIEW * fitted), 1)), fmax(LARGEST_CELL / finest, 1));
    double shift[2];
    for (int side = 0; side < 2; side++) {
        camera->scale[side] /= factor;
        shift[side] = (pixel[side] - camera->pixels[side] / 2.0) * (1 - factor);
    }
    hs_camera_pan(camera, sides, shift);
}

bool hs_camera_cells(const hs_camera *camera, int side, const hs_axis *axis, int pixel, int32_t cells[2]) {
    for (int end = 0; end < 2; end++) cells[end] = centres_below(axis, hs_camera_position(camera, side, pixel + end));
    if (cells[1] > cells[0]) return true;
    const double position = hs_camera_position(camera, side, pixel + 0.5);
    cells[0] = (int32_t)hs_axis_cell(axis, position);
    cells[1] = cells[0] + 1;
    return position >= axis->edges[0] && position <= axis->edges[axis->cells];
}

// Each pixel's cells either start where the previous pixel's ended, or repeat one of the previous pixel's cells.
int32_t hs_camera_cut(const hs_camera *camera, int side, const hs_axis *axis, int32_t *cuts) {
    int32_t count = 0, cells[2];
    for (int pixel = 0; pixel < camera->pixels[side]; pixel++) {
        if (!hs_camera_cells(camera, side, axis, pixel, cells)) continue;
        if (!count) cuts[0] = cells[0];
        if (cells[1] > cuts[count]) cuts[++count] = cells[1];
    }
    return count;
}

static double block_centre(const hs_axis *axis, const int32_t *cuts, int32_t block) {
    return axis->edges[cuts[block]] / 2 + axis->edges[cuts[block + 1]] / 2;
}

hs_pixel_block hs_camera_pixel_block(const hs_camera *camera, int side, const hs_axis *axis, const int32_t *cuts,
                                     int32_t count, int pixel) {
    int32_t cells[2];
    if (!count || !hs_camera_cells(camera, side, axis, pixel, cells) || cells[1] <= cuts[0] || cells[0] >= cuts[count])
        return (hs_pixel_block){-1, -1};
    int64_t after = 1;
    HS_BISECT(after, count, i, cuts[i] < cells[1]);
    const int32_t block = (int32_t)after - 1;
    const double centre = block_centre(axis, cuts, block),
                 past = hs_camera_position(camera, side, pixel + 0.5) - centre;
    const int32_t other = past > 0 ? block + 1 : block - 1;
    const double part = other >= 0 && other < count ? past / fabs(block_centre(axis, cuts, other) - centre) : 0;
    return (hs_pixel_block){(float)block, (float)(block + fmin(fmax(part, -1), 1))};
}
