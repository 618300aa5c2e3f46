// The levels of the multigrid preconditioner. Along each axis, neighbouring planes of cells are paired where they are
// strongly joined, so thin cells merge first, and insulating layers and gaps last.
#pragma once

#include "base/memory.h"
#include "solve/workspace.h"

typedef HS_LIST(hs_level) hs_levels;

hs_lattice hs_lattice_of(int dimensions, const int64_t cells[3], const bool periodic[3]);

// Adds a level with its arrays, all zero.
hs_status hs_levels_add(const hs_workspace *work, hs_levels *levels, hs_lattice lattice, hs_error *error);
// Adds levels down to one cell, chosen from the conductances of the last that there is.
hs_status hs_levels_coarsen(const hs_workspace *work, hs_levels *levels, const bool periodic[3], hs_error *error);
