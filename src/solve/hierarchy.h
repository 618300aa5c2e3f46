// The levels of the multigrid preconditioner. Along each axis, neighbouring planes of cells are paired where they are
// strongly joined, so thin cells merge first, and insulating layers and gaps last.
//
// No pair lies across two ranks. Once a level is small, or needs such pairs, every rank takes the whole of it as the
// next level, and works through the rest alone.
#pragma once

#include "base/memory.h"
#include "solve/workspace.h"

typedef HS_LIST(hs_level) hs_levels;

hs_lattice hs_lattice_of(int dimensions, const int64_t cells[3], const bool periodic[3]);
// Some of its layers, between two ghosts.
hs_lattice hs_lattice_slab(hs_lattice whole, hs_range layers);

// Whether the next level is the whole of this one.
static inline bool hs_level_hands_over(const hs_level *level) {
    return level->lattice.ghosts && !level->parents[0];
}
// Between one of its arrays and that level's.
hs_status hs_level_gather(const hs_workspace *work, const hs_level *level, const float *own, float *whole,
                          hs_error *error);
hs_status hs_level_scatter(const hs_workspace *work, const hs_level *level, float *own, const float *whole,
                           hs_error *error);
// Gives it the operator.
hs_status hs_level_hand_over(const hs_workspace *work, const hs_level *level, hs_error *error);

// Adds a level with its arrays, all zero.
hs_status hs_levels_add(const hs_workspace *work, hs_levels *levels, hs_lattice lattice, hs_error *error);
// Adds levels down to one cell, chosen from the conductances of the last that there is.
hs_status hs_levels_coarsen(const hs_workspace *work, hs_levels *levels, const bool periodic[3], hs_error *error);
