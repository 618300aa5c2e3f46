// The weights for remapping a field onto the grid, found from how the two overlap along one axis.
#pragma once

#include "mesh/mesh.h"

// The consecutive values of a field that contribute to one cell of the grid. They are numbered from the lowest
// coordinate.
typedef struct {
    int64_t first, count;  // the count is zero if the field does not cover the cell
    const double *weights; // in proportion to the volumes shared
} hs_stencil;

typedef struct {
    hs_range cells;       // of the grid
    hs_stencil *stencils; // one for each of those cells
    double from, to;      // the field's extent
} hs_axis_stencils;

// `region` is the index of the region that the field is for, or HS_UNSET. The arrays come from `pool`.
hs_status hs_stencils_find(const hs_mesh *mesh, int region, int axis, const hs_field_axis *along, hs_pool *pool,
                           hs_axis_stencils *overlaps, hs_error *error);

// Whether the first and last points lie on the two sides of the domain or the region, as the nodes of a mesh do.
bool hs_points_are_nodes(const hs_mesh *mesh, int region, int axis, const hs_field_axis *along);

// Whether the points are the low edges of the grid's cells, one for each cell before or after refinement.
bool hs_points_are_low_edges(const hs_grid *grid, int axis, const hs_field_axis *along);

static inline const hs_stencil *hs_stencil_of(const hs_axis_stencils *overlaps, int64_t cell) {
    return &overlaps->stencils[cell - overlaps->cells.low];
}
