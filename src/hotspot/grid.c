// The grid of an imported chip. It has a line at each edge of a block, with small cells there, since the power jumps.
// The lines are written into the config, so that a run or a reduced model does not have to solve a trace to find a
// grid.
#include "base/scoped.h"
#include "hotspot/chip.h"
#include "mesh/size_function.h"

// The rest describe the base grid, whose cells are each cut into this many along each axis.
enum { REFINE = 2 };
// The error at an edge grows as the block's flux times the square of the cell. These are the cells at the edges of the
// block with the highest flux, and of those with little, as shares of the die's side.
static const double FINEST_EDGE = 1.0 / 88, WIDEST_EDGE = 1.0 / 24;
static const double EDGE_CELLS_ACROSS = 2; // the cells at a block's edges are at most its side over this
static const double CELLS_IN_POWER = 2;    // through a layer that has power
static const double WIDEST_CELL = 0.25;    // of the domain

// Gives each block's cell as a share of the die's side, or zero if nothing jumps at its edges.
static void find_edge_cells(const hs_chip *chip, double *cells) {
    double highest = 0, *fluxes = cells;
    for (int64_t i = 0; i < chip->powers.count; i++) {
        const int64_t index = chip->columns.items[i % chip->columns.count];
        const hs_block *block = &chip->blocks.items[index];
        const double area = (block->high[0] - block->low[0]) * (block->high[1] - block->low[1]);
        fluxes[index] = fmax(fluxes[index], fabs(chip->powers.items[i]) / area);
        highest = fmax(highest, fluxes[index]);
    }
    for (int64_t i = 0; i < chip->blocks.count; i++) {
        const hs_block *block = &chip->blocks.items[i];
        cells[i] = block->material.capacity > 0 ? FINEST_EDGE
                   : fluxes[i] > 0              ? fmin(FINEST_EDGE * sqrt(highest / fluxes[i]), WIDEST_EDGE)
                                                : WIDEST_EDGE * block->has_column;
    }
}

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

static hs_status find_needs(const hs_chip *chip, const double *edge_cells, int axis, hs_domain *domain,
                            hs_axis_needs *needs, hs_error *error) {
    const double die = sqrt(chip->layers[0].high[0] * chip->layers[0].high[1]), edge_cell = FINEST_EDGE * die;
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
        const double width = fmin(edge_cells[block - chip->blocks.items] * die,
                                  (block->high[axis] - block->low[axis]) / EDGE_CELLS_ACROSS);
        HS_TRY(add_faces(needs, block->low[axis], block->high[axis], width, error));
    }
    domain->low[axis] = low;
    domain->size[axis] = high - low;
    return add_range(needs, WIDEST_CELL * (high - low), low, high, error);
}

hs_status hs_chip_choose_grid(const hs_chip *chip, hs_problem *problem, hs_error *error) {
    HS_SCOPED(hs_grid_needs_free) hs_grid_needs needs = {0};
    problem->units = (hs_units){"mm", "s", "K", 1e-3, 1, 0};
    problem->domain = (hs_domain){.dimensions = 3, .refine = REFINE};
    double *edge_cells = NULL;
    HS_POOL_NEW(&problem->pool, edge_cells, chip->blocks.count, error);
    find_edge_cells(chip, edge_cells);
    for (int axis = 0; axis < 3; axis++)
        HS_TRY(find_needs(chip, edge_cells, axis, &problem->domain, &needs.axes[axis], error));
    return hs_base_grid_set(problem, &needs, error);
}
