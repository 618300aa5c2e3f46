// Reads probes from a stepper by fetching only the cells around them.
#pragma once

#include "solve/stepper.h"

// A snapshot whose field is mostly pages that are never touched. It starts zeroed, and is freed as any other.
hs_status hs_probing_allocate(const hs_model *model, hs_snapshot *sparse, hs_error *error);
// The first `count` probes, to the precision of a float.
hs_status hs_probing_read(const hs_model *model, const hs_stepper *stepper, const hs_state *state, hs_snapshot *sparse,
                          int count, double *values, hs_error *error);
