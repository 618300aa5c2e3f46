// A boundary's or a source's values at one time, in the form that numerics/laws.h takes.
#pragma once

#include "model/model.h"

// When to take a value. Within a step, each stage has its own time and weight; the stages' values are then shifted
// alike, so that their weighted sum is the step's mean. That makes energies exact and keeps the order.
typedef struct {
    double from, to; // of the step; the same for an instant
    double times[2], weights[2];
    int stage;
} hs_when;

static inline hs_when hs_instant(double time) {
    return (hs_when){time, time, {time, time}, {1, 0}, 0};
}

// Whether a value mixes temperature with time or position, so that only the host can evaluate it.
static inline bool hs_value_is_mixed(const hs_value *value) {
    return value->of_temperature && !value->curve.count;
}

// A mixed value is left for the two functions after these to fill in.
hs_status hs_law_when(const hs_value *value, const double position[3], const hs_when *when, hs_law *law,
                      hs_error *error);
hs_status hs_surroundings_when(const hs_boundary *boundary, const double position[3], const hs_when *when,
                               hs_surroundings *around, hs_error *error);

// The tangent of a mixed value at a temperature. Where the value is not allowed, the law is zero and this says why.
hs_status hs_law_tangent(const hs_value *value, const double position[3], double time, double temperature, hs_law *law,
                         hs_error *error);
// The kelvins over which a load's jump is spread, so that a cell or a surface can rest part-way down it. It is a power
// of two.
double hs_ramp_width(double temperature);
// As the tangent, for a mixed value that is taken as straight between the multiples of that width.
hs_status hs_law_chord(const hs_value *value, const double position[3], double time, double temperature, hs_law *law,
                       hs_error *error);
// The same for a mixed convection, at the surface's temperature beside a cell at this one.
hs_status hs_surroundings_fit(const hs_problem *problem, const hs_condition *condition, double time, double cell,
                              hs_surroundings *around, hs_error *error);

// From the face of a nonlinear condition to the centre of its cell, at these temperatures.
double hs_condition_resistance(const hs_problem *problem, const hs_condition *condition, double cell, double surface);
// What crosses that face, beside a cell at this temperature.
hs_crossing hs_condition_cross(const hs_problem *problem, const hs_condition *condition, const hs_surroundings *around,
                               double cell);
