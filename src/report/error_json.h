// The estimated errors of a run, and the grid that was chosen, as JSON.
#pragma once

#include "report/json.h"
#include "run/simulation.h"

// Returns the errors of the quantities in post/quantities.h, or null if the last state has none.
const double *hs_errors_of(const hs_simulation *simulation);

// Returns one of the lines that `domain.lines` gives, in the user's unit.
double hs_user_line(const hs_problem *problem, int axis, int64_t index);

// Adds `error`, `accuracy` and `grid`, as hs_json_set does.
json_t *hs_error_json_add(json_t *summary, const hs_simulation *simulation);
