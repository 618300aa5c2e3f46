// Solves a steady state or an implicit stage together with the couplers.
#pragma once

#include "solve/newton.h"

// As hs_newton_solve, which it is if the model has no ports. The loads must have been set.
hs_status hs_coupled_solve(hs_newton *newton, double rate, hs_stage_tolerance stage, bool *converged, hs_error *error);
