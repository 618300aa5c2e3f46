// Keeps chosen cells at one temperature throughout an implicit step, as the window's brush needs. Setting them between
// steps would not do, since in a long step they would give their heat away and follow their neighbours. Each gets a
// very large conductance to that temperature instead: the source-term (penalty) form of a Dirichlet condition.
#pragma once

#include "solve/newton_state.h"
#include "solve/stepper.h"

// The original `m` and `q` of the cells from the first held one to the last.
typedef struct {
    hs_range cells;
    double *m, *q;
} hs_hold;

// For runs with one rank only. `hold` must start zeroed. Call hs_hold_end even if this fails.
hs_status hs_hold_begin(hs_newton *newton, const hs_held_cells *held, hs_hold *hold, hs_error *error);
// Restores the cells' original terms exactly.
hs_status hs_hold_end(hs_newton *newton, hs_hold *hold, hs_error *error);
