// The outline of a 3D model whose materials follow the grid's lines, or of a result that stores none.
#pragma once

#include "io/model_description.h"

typedef struct {
    int (*at)(const void *context, int64_t cell);
    const void *context;
    bool is_uniform; // every cell is known to have the same one
} hs_cell_materials;

// Makes facets of the faces between unlike cells. The arrays come from the pool. An outline of more than HS_MOST_FACETS
// is left empty, with a warning.
hs_status hs_cell_outline(const hs_axis axes[3], hs_cell_materials materials, const hs_warnings *warnings,
                          hs_pool *pool, hs_outline *outline, hs_error *error);
