// Finds how far ahead the loads that affect the probes stay smooth. Conduction smooths everything else, so a probe's
// temperature cannot change suddenly between two readings that are no further apart than this.
#pragma once

#include "physics/model.h"

typedef struct {
    const hs_value *value;
    const double *position; // a probe's position if the load depends on position; otherwise null
    double tolerance;       // the largest mean distance from a straight line that counts as smooth
} hs_smooth_load;

// It must start zeroed, and its owner frees the list.
typedef struct {
    const hs_model *model;
    HS_LIST(hs_smooth_load) loads;
} hs_smooth_loads;

hs_status hs_smooth_loads_create(const hs_model *model, hs_smooth_loads *smooth, hs_error *error);

// Halves a duration until the loads are smooth for that long after `from`, or until it is no longer than `shortest`.
double hs_smooth_duration(const hs_smooth_loads *smooth, double from, double duration, double shortest);
