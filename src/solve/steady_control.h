// Finds the controllers' outputs in a steady state. One with integral action holds its sensor at the target unless it
// saturates, and so on average does one that switches. Otherwise the output is the gain times the error.
#pragma once

#include "physics/model.h"

// Solves the steady state for some outputs, and gives the temperatures of the sensors. If there is no such state, it
// clears `*solved` and says why in `error`, but does not fail.
typedef struct {
    hs_status (*solve)(void *context, const double *outputs, bool *solved, double *sensed, hs_error *error);
    void *context;
} hs_steady_plant;

// The last solve is at the outputs that it has found.
hs_status hs_steady_control_solve(const hs_model *model, hs_steady_plant plant, hs_error *error);
