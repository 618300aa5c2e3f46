// The grid of an imported chip. It has a line at each edge of a block, with small cells there, since the power jumps.
// The lines are written into the config, so that a run or a reduced model does not have to solve a trace to find a
// grid.
#include "base/scoped.h"
#include "hotspot/chip.h"
#include "mesh/size_function.h"

// The rest describe the base grid, whose cells are each cut into this many along each axis.
enum { REFINE = 2 };
static const double EDGE_CELL = 1.0 / 64;  // of the die's side
static const double EDGE_CELLS_ACROSS = 2; // the cells at a block's edges are at most its side over this
static const double CELLS_IN_POWER = 2;    // through a layer that has power
static const double WIDEST_CELL = 0.25;    // of the domain

static hs_status add_range(hs_axis_needs *needs, double width, double from, double to, hs_error *error) {
    HS_LIST_PUSH(needs->ranges, ((hs_fine_range){width, from, to, .priority = HS_FOR_ANY_REASON}), error);
    return HS_OK;
}

// A width of zero asks for no small cells.
static hs_status add_faces(hs_axis_needs *needs, double low, double high, double width, hs_error *error) {
    for (int side = 0; side < 2; side++) {
        const double at = side ? high : low;
        HS_LIST_PUSH(needs->faces, ((hs_flat_face){.at = at}), error);
        if (width > 0) HS_TRY(add_range(needs, width, at, at, error));
    }
    return HS_OK;
}

static hs_status find_needs(const hs_chip *chip, int axis, hs_domain *domain, hs_axis_needs *needs, hs_error *error) {
    const double edge_cell = EDGE_CELL * sqrt(chip->layers[0].high[0] * chip->layers[0].high[1]);
    double low = INFINITY, high = -INFINITY;
    for (const hs_chip_layer *layer = chip->layers; layer < chip->layers + chip->layer_count; layer++) {
        low = fmin(low, layer->low[axis]), high = fmax(high, layer->high[axis]);
        HS_TRY(add_faces(needs, layer->low[axis], layer->high[axis], 0, error));
        if (axis == 2 && layer->blocks.high)
            HS_TRY(add_range(needs, layer->has_power ? fmin(layer->thickness / CELLS_IN_POWER, edge_cell) : edge_cell,
                             layer->low[2], layer->high[2], error));
    }
    for (const hs_block *block = chip->blocks.items; axis < 2 && block < chip->blocks.items + chip->blocks.count;
         block++) {
        const double width = fmin(edge_cell, (block->high[axis] - block->low[axis]) / EDGE_CELLS_ACROSS);
        const bool matters = block->has_column || block->material.capacity > 0;
        HS_TRY(add_faces(needs, block->low[axis], block->high[axis], matters ? width : 0, error));
    }
    domain->low[axis] = low;
    domain->size[axis] = high - low;
    return add_range(needs, WIDEST_CELL * (high - low), low, high, error);
}

hs_status hs_chip_choose_grid(const hs_chip *chip, hs_problem *problem, hs_error *error) {
    HS_SCOPED(hs_grid_needs_free) hs_grid_needs needs = {0};
    problem->units = (hs_units){"mm", "s", "K", 1e-3, 1, 0};
    problem->domain = (hs_domain){.dimensions = 3, .refine = REFINE};
    for (int axis = 0; axis < 3; axis++) HS_TRY(find_needs(chip, axis, &problem->domain, &needs.axes[axis], error));
    return hs_base_grid_set(problem, &needs, error);
}
