// Compiled formulas of x, y, z, t and T.
#pragma once

#include "base/memory.h"
#include "problem/value.h"

// The most times that an expression may switch branches in a run.
enum { HS_MAX_SWITCHES = 2000000 };

struct hs_expression {
    hs_expression *next;
    void *parser;
    double variables[5]; // x, y, z, t and T, in the user's units
    double length_unit, time_unit;
    // Comparisons and functions such as floor, mod and abs note here which way they went in the latest evaluation.
    // The formula can jump or kink only where this number changes, however briefly its value shows it.
    uint64_t branch;
    bool can_switch;
    int64_t evaluations; // so far
    // For a formula of time alone: rising times that cut the run into pieces with no jump or narrow pulse.
    HS_LIST(double) knots;
};

// The names of the functions, in turn; null after the last.
const char *hs_expression_function(int index);

// Compiles `formula`, which has numbers, x, y, z, t, T, pi, functions and operators, and puts it at the head of
// `chain`, even on failure. Messages quote `written`, the user's own spelling.
hs_status hs_expression_create(const char *formula, const char *written, const hs_units *units, const hs_origin *origin,
                               hs_expression **chain, hs_error *error);
void hs_expression_destroy(hs_expression *chain); // accepts null

// Positions and times are in SI. A position holds for all later evaluations.
void hs_expression_place(hs_expression *expression, const double position[3]);
double hs_expression_at(hs_expression *expression, double time);
// Given that the branch at `to` is not `branch`, which is that at `from`, narrows the two to adjacent numbers either
// side of a switch, and returns the later.
double hs_expression_find_switch(hs_expression *expression, double from, uint64_t branch, double to);
// The mean over an interval with no switch or narrow pulse in it.
double hs_expression_smooth_mean(hs_expression *expression, double from, double to);
// Whether the means of a formula of time alone would take billions of evaluations, in a run up to `end`.
bool hs_expression_is_restless(hs_expression *expression, double end);
