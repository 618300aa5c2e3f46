// Finds where a slit or a film parts two neighbouring cells of one material, so that the solid view does not blend the
// temperatures on its two sides.
#pragma once

#include "base/grid.h"
#include "io/model_description.h"

enum { HS_GAP_STEPS = INT16_MAX };

typedef struct {
    int16_t material;
    // How far the middle of a gap lies towards the next cell's centre on each axis, in HS_GAP_STEPS; zero for no gap.
    int16_t gaps[3];
} hs_part_cell;

// Returns the cells that a facet's box reaches.
hs_box hs_facet_cells(const hs_model_description *description, int64_t facet);

// Sets the cells' gaps, from their materials and the description's outline.
hs_status hs_thin_gaps_find(const hs_model_description *description, hs_part_cell *cells, hs_error *error);
