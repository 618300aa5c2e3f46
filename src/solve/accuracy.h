// How long forward Euler's steps may be, over the course of a run, for its error to stay within 0.1% of the
// temperature range at every step.
#pragma once

#include "model/model.h"

// From this time on, steps are the longest one halved this often.
typedef struct {
    double from;
    int halvings;
} hs_pace;

typedef HS_LIST(hs_pace) hs_paces;

// `paces` starts zeroed, and is to be freed whatever happens. Its first item is for time zero.
hs_status hs_accuracy_paces(const hs_model *model, double longest, const hs_warnings *warnings, hs_paces *paces,
                            hs_error *error);
