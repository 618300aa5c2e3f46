// What the set-up must know of the linear explicit stepper before the model is built. Its table is in stepper.h.
#pragma once

#include "problem/problem.h"
#include "solve/workspace.h"

// Chooses the halo depth, in layers, for a grid that is cut into one slab for each of `ranks` ranks.
hs_status hs_linear_explicit_halo_depth(const hs_problem *problem, const int64_t cells[3], int ranks,
                                        const hs_placement *placement, int *depth, hs_error *error);
// Estimates the memory needed. It takes no model, so that a model too large to build can be refused.
hs_status hs_linear_explicit_footprint(const hs_problem *problem, const int64_t cells[3], const hs_slab *slab,
                                       const hs_placement *placement, hs_footprint *footprint, hs_error *error);
