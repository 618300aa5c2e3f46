// The volumes and face areas of the cells of a rectilinear grid. Each is the product of a factor that depends on the x
// index alone, and one that depends on the row. They include the whole thickness of a 2D model, or the full revolution
// of an axisymmetric one. A side is numbered 2 * axis for a cell's low face, and one more for its high face.
#pragma once

#include "numerics/inline.h"

// The mesh computes these arrays, and a device holds a copy.
typedef struct {
    double *widths[3]; // of the cells along each axis
    double *columns;   // the x factor of a cell's volume: its width, times its circumference about an axis
    double *sweeps;    // the x factor of the area of each x face, from the lowest: the circumference there, or one
} hs_metrics;

HS_INLINE double hs_row_factor(const hs_metrics *metrics, int64_t y, int64_t z) {
    return metrics->widths[1][y] * metrics->widths[2][z];
}

HS_INLINE double hs_cell_volume(const hs_metrics *metrics, int64_t x, int64_t y, int64_t z) {
    return metrics->columns[x] * hs_row_factor(metrics, y, z);
}

// The two factors of the area of a face on one side: those of every x index, and that of a row.
HS_INLINE const double *hs_face_columns(const hs_metrics *metrics, int side) {
    return side < 2 ? metrics->sweeps + side : metrics->columns;
}

HS_INLINE double hs_face_row_factor(const hs_metrics *metrics, int64_t y, int64_t z, int side) {
    return (side / 2 == 1 ? 1 : metrics->widths[1][y]) * (side / 2 == 2 ? 1 : metrics->widths[2][z]);
}

HS_INLINE double hs_face_area(const hs_metrics *metrics, int64_t x, int64_t y, int64_t z, int side) {
    return hs_face_columns(metrics, side)[x] * hs_face_row_factor(metrics, y, z, side);
}
