// The solver attaches a cut surface to cells at least HS_LEAST_DEPTH behind it. A cell whose centre is
// shallower than that, or outside its material, therefore holds the temperature of a deeper point. To be interpolated
// it needs a *ghost* value instead: the temperature extrapolated along the surface's normal to its centre.
#pragma once

#include "thin_gaps.h"

// The ghost value is the cell's own, plus the weighted sum of the others' differences from that.
typedef struct {
    int32_t cell, others[4];
    float weights[4];
} hs_ghost_cell;

// Lists the cells that need a ghost value and have enough solid behind them to give one. The list comes from the pool.
hs_status hs_ghost_cells_find(const hs_model_description *description, const hs_part_cell *cells, hs_pool *pool,
                              hs_ghost_cell **ghosts, int64_t *count, hs_error *error);
