// A grid cut into blocks, and the extremes of each: all of a field that a picture needs, however large the field is.
#pragma once

#include "base/grid.h"

// Along an axis, block i has the cells from cuts[i] up to cuts[i + 1], and at least one. Blocks are numbered x fastest.
typedef struct {
    const int32_t *cuts[3]; // counts + 1 of them
    int32_t counts[3];
    bool skips_zeros; // a field is exactly zero in voids, and its bias keeps it from resting there anywhere else
} hs_blocks;

static inline int64_t hs_blocks_count(const hs_blocks *blocks) {
    return (int64_t)blocks->counts[0] * blocks->counts[1] * blocks->counts[2];
}

// The cells of all the blocks, with the cuts counted from `origin`.
static inline hs_box hs_blocks_box(const hs_blocks *blocks, const int64_t origin[3]) {
    hs_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = origin[axis] + blocks->cuts[axis][0];
        box.high[axis] = origin[axis] + blocks->cuts[axis][blocks->counts[axis]];
    }
    return box;
}

// With no cell to look at, `low` is above `high`. A cell that is not a number makes `high` infinite.
typedef struct {
    float low, high;
} hs_extremes;

// Where the blocks' extremes go: an array on the host, or else the rows of a GPU's surface, `width` to a row.
typedef struct {
    hs_extremes *array;
    uint64_t surface;
    int32_t width;
} hs_extremes_target;
