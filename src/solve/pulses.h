// Keeps adaptive steps from skipping a short pulse of a load. Error control sees a load only at a step's stages, so a
// long step could miss one. A load that depends only on time is safe, because steps end on its breakpoints. A load that
// also depends on position has different breakpoints on each face, too many to stop at. This module instead finds
// intervals within which some step must end.
#pragma once

#include "physics/model.h"

// An interval of time within which some step must end.
typedef struct {
    double from, to;
} hs_pulse;

typedef HS_LIST(hs_pulse) hs_pulses;

// `pulses` must start zeroed, and must be freed even after a failure.
hs_status hs_pulses_find(const hs_model *model, const hs_warnings *warnings, hs_pulses *pulses, hs_error *error);
// Returns the latest time at which a step that starts at `time` may end, or infinity.
double hs_pulses_deadline(const hs_pulses *pulses, double time);
