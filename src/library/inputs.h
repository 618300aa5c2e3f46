// The values that a caller may set while a simulation runs. In a transient run such a value becomes a table of time
// with one row, at the time of its latest jump, so every stepper takes it as it takes any table. Setting it again only
// rewrites that row.
#pragma once

#include "problem/problem.h"

typedef struct {
    const hs_value *value;
    double time, number; // the table's row
} hs_held_value;

// It starts zeroed.
typedef struct {
    HS_LIST(hs_held_value *) held;
    hs_pool pool;
    bool bounds_step; // one of them enters the limits of an explicit step
} hs_inputs;

// What setting a value has done.
typedef struct {
    double share;    // the jump, as a share of the value's range; zero if nothing has changed
    bool is_planned; // the model and its stepper still serve
} hs_jump;

// Changes nothing if it fails. `time` is the present, in seconds.
hs_status hs_inputs_set(hs_inputs *inputs, hs_problem *problem, const char *key, double number, double time,
                        hs_jump *jump, hs_error *error);
void hs_inputs_free(hs_inputs *inputs);

// Whether any of the values and paths that still vary as the config says was prepared only up to the end.
bool hs_inputs_depend_on_end(const hs_inputs *inputs, hs_problem *problem);
// Replaces all that vary so with their like from a problem that differs only in its end, and that must outlive their use.
void hs_inputs_take_courses(const hs_inputs *inputs, hs_problem *from, hs_problem *problem);
