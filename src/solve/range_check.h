// Reports a run that leaves a table's range, reaches a temperature at which a value is not allowed, or runs away.
#pragma once

#include "solve/newton_state.h"

// Checks the state that was last evaluated. Warns once for each table that it has left, and rejects a value that is not
// allowed.
hs_status hs_range_check_report(hs_newton *newton, hs_error *error);
// Returns the first power that is greater at the offset `highest` than at the reference temperature, or null.
const hs_value *hs_runaway_find_power(const hs_newton *newton, double highest);
// Fails with a message about thermal runaway. `feedback` is the power to blame, or null. `when` reads like "at t = 3
// s", and is null for a steady state.
hs_status hs_runaway_report(const hs_value *feedback, const char *when, hs_error *error);
