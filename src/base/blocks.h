// A grid divided into blocks of cells, and the minimum and maximum of a field in each block. These are all that is
// needed to draw the field, however large it is.
#pragma once

#include "base/grid.h"

// Along an axis, block i holds the cells from cuts[i] up to, but not including, cuts[i + 1]. No block is empty. Blocks
// are numbered with x varying fastest.
typedef struct {
    const int32_t *cuts[3]; // counts[axis] + 1 cell indices along each axis
    int32_t counts[3];
    // Whether cells that hold exactly zero are ignored. Those are the voids: a solid cell's value carries a small bias
    // (see physics/offsets.h), so it does not stay at zero.
    bool skips_zeros;
} hs_blocks;

static inline int64_t hs_blocks_count(const hs_blocks *blocks) {
    return (int64_t)blocks->counts[0] * blocks->counts[1] * blocks->counts[2];
}

// The box that all the blocks cover, when the cuts are counted from the cell `origin`.
static inline hs_box hs_blocks_box(const hs_blocks *blocks, const int64_t origin[3]) {
    hs_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = origin[axis] + blocks->cuts[axis][0];
        box.high[axis] = origin[axis] + blocks->cuts[axis][blocks->counts[axis]];
    }
    return box;
}

// If no cell contributes, `low` is above `high`. A cell that holds NaN makes `high` infinite.
typedef struct {
    float low, high;
} hs_extremes;

// Where the blocks' extremes are written: to an array on the host, or else to a GPU surface with `width` blocks in each
// row.
typedef struct {
    hs_extremes *array;
    uint64_t surface;
    int32_t width;
} hs_extremes_target;
