// Prints the summary of a run's final state, as text or as JSON.
#pragma once

#include "run/simulation.h"

typedef struct {
    const hs_simulation *simulation;
    int64_t steps_taken; // since the program started
    double peak_memory;  // in bytes, on the rank that used the most
} hs_summary;

hs_status hs_summary_print(const hs_summary *summary, bool json, hs_error *error);
