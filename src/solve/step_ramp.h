// Plans the step sizes of a forward Euler run in advance, so that its error stays within 0.1% of the temperature range
// at every step.
#pragma once

#include "physics/model.h"

// From the time `from` on, the step size is the longest step divided by 2^halvings.
typedef struct {
    double from;
    int halvings;
} hs_ramp_level;

typedef HS_LIST(hs_ramp_level) hs_step_ramp;

// `ramp` must start zeroed, and must be freed even after a failure. Its first item starts at time zero.
hs_status hs_step_ramp_plan(const hs_model *model, double longest, const hs_warnings *warnings, hs_step_ramp *ramp,
                            hs_error *error);
// Estimates the number of steps up to the time `end`. With an empty ramp they are all the longest.
double hs_step_ramp_steps(const hs_step_ramp *ramp, double longest, double end);
// Returns how long before the middle of a step the position of a Gaussian is taken. It is zero if time.step is given.
double hs_step_ramp_lag(const hs_model *model, double step);

enum { HS_MOST_HALVINGS = 9 };

// The jumps of loads that no plan could foresee, as the time until which they forbid the step of each number of
// halvings. It starts zeroed.
typedef struct {
    double until[HS_MOST_HALVINGS];
} hs_recent_jumps;

// Adds a jump by a share of its load's range.
void hs_recent_jumps_add(hs_recent_jumps *jumps, double longest, double time, double share);
// Returns the longest of equal steps that may lead up to a time at which the field is read.
double hs_recent_jumps_step(const hs_recent_jumps *jumps, double longest, double time);

// Returns the longest automatic explicit step.
double hs_longest_automatic_step(const hs_model *model);
