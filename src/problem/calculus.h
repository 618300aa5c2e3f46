// The rules of differentiation, in interval arithmetic. Each function gives the bounds of a smooth operation from those
// of its operands, over an interval of the given width. No operand may be undefined over the whole interval.
#pragma once

#include "problem/functions.h"
#include "problem/interval.h"

// The least smooth behaviour that the bounds cannot rule out within the interval.
typedef enum { HS_SMOOTH, HS_MAY_KINK, HS_MAY_JUMP, HS_MAY_BE_UNDEFINED, HS_UNDEFINED } hs_regularity;

typedef struct {
    double first, last; // the values at the interval's ends, exactly as evaluation gives them
    hs_interval value;  // the range of values, leaving out NaN
    // Both are unbounded if the term may jump. The curvature is also unbounded if it may kink.
    hs_interval slope, curvature;
    hs_regularity regularity;
    // Whether the term has no feature much narrower than the interval. That is so if it passes hs_bounds_are_gentle, or
    // is a sum, a product or a nearly linear function of resolved terms. The second rule means that terms which cancel
    // do not force narrow intervals.
    bool resolved;
} hs_term_bounds;

// Whether the function differs so little from a parabola, relative to its change over the interval, that a few samples
// show its whole shape.
bool hs_bounds_are_gentle(const hs_term_bounds *bounds, double width);
// The most by which the function can differ from the straight line between its ends.
double hs_bounds_chord_error(const hs_term_bounds *bounds, double width);

hs_term_bounds hs_bounds_constant(double number);
// The bounds of a function that may jump, so that only its end values and its range are known.
hs_term_bounds hs_bounds_jumping(double first, double last, hs_interval value, hs_regularity regularity);

static inline bool hs_bounds_are_constant(const hs_term_bounds *bounds) {
    return bounds->value.low == bounds->value.high && bounds->regularity == HS_SMOOTH;
}

static inline hs_regularity hs_regularity_worst(hs_regularity a, hs_regularity b) {
    return a > b ? a : b;
}

hs_term_bounds hs_bounds_negate(const hs_term_bounds *a);
hs_term_bounds hs_bounds_add(const hs_term_bounds *a, const hs_term_bounds *b, double width);
hs_term_bounds hs_bounds_subtract(const hs_term_bounds *a, const hs_term_bounds *b, double width);
hs_term_bounds hs_bounds_multiply(const hs_term_bounds *a, const hs_term_bounds *b, double width);
hs_term_bounds hs_bounds_divide(const hs_term_bounds *a, const hs_term_bounds *b, double width);
hs_term_bounds hs_bounds_square(const hs_term_bounds *a, double width);
hs_term_bounds hs_bounds_raise(const hs_term_bounds *a, double exponent, double width);
hs_term_bounds hs_bounds_function(const hs_function *function, const hs_term_bounds *a, double width);
