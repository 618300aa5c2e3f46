// The timeline of an expression: the breakpoints that divide a run into pieces with no jump, kink or narrow pulse.
#pragma once

#include "base/memory.h"
#include "problem/value.h"

// The most times that an expression may switch branches in a run, and the most pieces that are listed.
enum { HS_MAX_SWITCHES = 2000000, HS_MAX_PIECES = 20000000 };

typedef struct {
    HS_LIST(double) breakpoints; // rising, and within the run
    HS_LIST(double) switches;    // the breakpoints at which the expression changes branch
    // Set if there are too many pieces to list, so that each mean must find its own. `lowest` and `highest` may then be
    // wider than the true range.
    bool is_unlisted;
    double lowest, highest;
    int64_t work; // how many intervals were bounded to find it
} hs_timeline;

// Finds the timeline of an expression of time, from zero to `end`. If it exceeds the limits above, it is left unlisted
// or rejected. `position` may be null unless the value depends on position. A value of time alone is also checked
// against its allowed range throughout. `timeline` must be zeroed or hold an earlier timeline, and the caller frees it
// even on failure.
hs_status hs_timeline_find(const hs_value *value, const double position[3], double end, hs_timeline *timeline,
                           hs_error *error);
void hs_timeline_free(hs_timeline *timeline);

// The mean from one time to a later one, at the position that was last set on the expression. If `breakpoints` is null,
// this finds the pieces as it goes, and returns NaN if there are too many.
double hs_timeline_mean(hs_expression *expression, const hs_table *breakpoints, double from, double to);
