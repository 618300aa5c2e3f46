// The state at time zero: the initial field, or the steady state.
#pragma once

#include "physics/snapshot.h"
#include "solve/workspace.h"

// Fills a snapshot whose arrays are zeroed. In a steady run, this is the whole solve.
hs_status hs_start_fill(const hs_model *model, const hs_placement *placement, const hs_warnings *warnings,
                        hs_snapshot *snapshot, hs_error *error);
