// Rasterises one shape, a row at a time. A cell is in the shape if its centre is inside it or on its edge.
#pragma once

#include "mesh/mesh.h"

// A shape, with what is needed to rasterise it on the grid.
typedef struct {
    const hs_shape *shape;
    hs_range cells[3];         // the cells whose centres lie within the shape's bounds
    hs_placed_picture picture; // if the shape has one; its pixels are borrowed
} hs_placed_shape;

// Sets the bits of the cells that are in the shape, in the row through the query's point. They all lie within
// placed->cells[0]. `line` is working space.
hs_status hs_shape_mark(const hs_mesh *mesh, const hs_placed_shape *placed, hs_shape_query *query, hs_scanline *line,
                        uint64_t *bits);
