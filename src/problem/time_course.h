// A value's course in time: its means, its breakpoints, and its sampling in bins. Every stepper and every estimate of
// steps learns of a value's changes from here. A breakpoint is a time at which the value may jump or change slope, and
// where a step should therefore end. The work is done by table.c for a table, and by timeline.c for an expression.
#pragma once

#include "problem/timeline.h"

#include <math.h>

// Prepares a value that depends on time, but not on position, for the functions below, and sets its `lowest` and
// `highest` up to `end`. An expression's values are checked, and its breakpoints are allocated from `pool`.
hs_status hs_value_scan(hs_value *value, double end, hs_pool *pool, hs_error *error);

// The mean from one time to a later one. It includes every pulse, however short, and does not depend on earlier calls.
double hs_value_mean(const hs_value *value, const double position[3], double from, double to);

// The times of a table's rows, or the breakpoints of an expression's timeline. They are returned as a table, whose
// `values` may be null. A value that depends on position has none.
static inline hs_table hs_value_breakpoints(const hs_value *value) {
    return value->table;
}
// Whether that table has all of the breakpoints, which an expression may have too many of.
static inline bool hs_value_lists_breakpoints(const hs_value *value) {
    return !value->of_position && !value->has_unlisted_breakpoints;
}
int64_t hs_value_breakpoints_until(const hs_value *value, double time); // counts them
double hs_value_breakpoint_after(const hs_value *value, double time);   // the next one, or infinity

// When a stepper takes a value: at an instant, over a whole step, or at one stage of a two-stage Runge-Kutta step. The
// same constant is added to both stages' values, so that their weighted sum is the mean over the step. That makes the
// delivered energy exact and keeps the method's order of accuracy.
enum { HS_WHOLE_STEP = -1 };
typedef struct {
    double from, to; // the ends of the step; equal for an instant
    double times[2], weights[2];
    int stage; // 0, 1 or HS_WHOLE_STEP
} hs_stage_times;

static inline hs_stage_times hs_instant(double time) {
    return (hs_stage_times){time, time, {time, time}, {1, 0}, 0};
}

static inline hs_stage_times hs_whole_step(double from, double to) {
    return (hs_stage_times){from, to, .stage = HS_WHOLE_STEP};
}

// Returns the number that lies a fraction of the way from a step's first stage to its second.
static inline double hs_between_stages(double first, double second, double fraction) {
    return fraction == 1 ? second : first + fraction * (second - first);
}

// Evaluates a value that does not depend on temperature, and rejects a number that is not allowed.
hs_status hs_value_at_stage(const hs_value *value, const double position[3], const hs_stage_times *when, double *number,
                            hs_error *error);

// Gives a value's mean between two times, which may be equal.
typedef struct {
    hs_status (*read)(const void *context, double from, double to, double *mean, hs_error *error);
    const void *context;
} hs_mean_reader;

// The same for a value whose means come from a reader. `position` is only for messages.
hs_status hs_means_at_stage(const hs_value *value, const double position[3], hs_mean_reader reader,
                            const hs_stage_times *when, double *number, hs_error *error);

// ---- Load sampling describes a value over the run by its means over bins of time. The bins are refined adaptively, so
// they are narrow wherever the value is not smooth.

typedef struct {
    const hs_value *value;  // must depend on time
    const double *position; // may be null unless the value depends on position
    double end;             // the time at which the run ends
    double finest;          // bins this narrow are not split
} hs_load_sampling;

// Visits the bins in time order. It visits none if the value depends on position and its timeline cannot be found.
typedef void hs_bin_visitor(void *context, double from, double to, double mean);
void hs_load_sampling_scan(const hs_load_sampling *sampling, hs_bin_visitor *visit, void *context);

// The least and the greatest of the bins' means.
typedef struct {
    double lowest, highest;
    int64_t bins;
} hs_load_range;
hs_load_range hs_load_sampling_extent(const hs_load_sampling *sampling);

// Whether the load changes by more than round-off.
static inline bool hs_load_range_changes(hs_load_range extent) {
    return extent.highest - extent.lowest > 1e-7 * fmax(fabs(extent.lowest), fabs(extent.highest));
}
