// The box of cells that an engine holds. Along a periodic axis it reaches past the grid, into a halo of copies.
#pragma once

#include "base/grid.h"

typedef struct {
    int64_t cells[3]; // halos included
    int64_t halo[3];  // at each end
} hs_window;

// The grid's cell at an index of the window.
static inline int64_t hs_window_source(const hs_window *window, int axis, int64_t index) {
    const int64_t own = window->cells[axis] - 2 * window->halo[axis], at = index - window->halo[axis];
    return at < 0 ? at + own : at >= own ? at - own : at;
}

static inline int64_t hs_window_source_row(const hs_window *window, int64_t row) {
    return hs_window_source(window, 2, row / window->cells[1]) * (window->cells[1] - 2 * window->halo[1]) +
           hs_window_source(window, 1, row % window->cells[1]);
}

// Where the grid itself lies.
static inline hs_box hs_window_interior(const hs_window *window) {
    hs_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = window->halo[axis];
        box.high[axis] = window->cells[axis] - window->halo[axis];
    }
    return box;
}
