// The time-step limits of the forward Euler method. Let C be a cell's heat capacity, G the sum of its conductances to
// other cells, and M the sum of those to fixed and ambient temperatures. The limits are the minima over all cells of
//
//     bounded:  C / (G + M),     up to which no new extremes appear (the discrete maximum principle);
//     stable:   C / (G + M/2),   up to which errors do not grow, by the circle theorem (Gershgorin, 1931).
#pragma once

#include "physics/model.h"

hs_status hs_step_limits_find(hs_model *model, hs_error *error);
