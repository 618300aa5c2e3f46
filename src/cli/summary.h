// The summary of a run's last state.
#pragma once

#include "cli/setup.h"

typedef struct {
    const hs_setup *setup;
    const hs_state *state;
    const hs_measures *measures;
    int64_t steps_taken; // since the program started
    double solve_seconds;
    double peak_memory; // bytes, of the rank that took most
} hs_summary;

hs_status hs_summary_print(const hs_summary *summary, bool json, hs_error *error);
