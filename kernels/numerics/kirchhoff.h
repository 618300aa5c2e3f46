// Conduction through a half cell whose conductivity is abrupt. Kirchhoff's transformation gives it exactly:
//     flux * half width = the integral of k dT from the cell's temperature to the face's,
// which is continuous in both temperatures even where k jumps. Any other k is taken at the cell's temperature.
#pragma once

#include "numerics/laws.h"

typedef struct {
    const hs_law *law; // k
    double width, temperature;
} hs_half;

// How much warmer the face is than the cell, when this flux enters by it.
HS_INLINE double hs_rise_to_face(const hs_half *half, const hs_knot *knots, double inflow) {
    const double own = hs_law_at(half->law, knots, half->temperature).value, integral = inflow * half->width;
    if (!half->law->abrupt) return integral / own;
    int32_t hint = -1;
    const hs_knot *start = hs_knot_below(knots, half->law->curve, false, half->temperature, &hint);
    const double above = integral + hs_integral_above(start, half->temperature);
    const hs_knot *end = hs_knot_below(knots, half->law->curve, true, start->heat + above, &hint);
    const double first = end == start ? own : end->value;
    const double rest = end == start ? integral : above - (end->heat - start->heat);
    const double last = sqrt(hs_greater(first * first + 2 * end->slope * rest, 0));
    return (end == start ? 0 : end->at - half->temperature) + 2 * rest / (first + last);
}

// How fast that rise grows with the flux.
HS_INLINE double hs_face_resistance(const hs_half *half, const hs_knot *knots, double rise) {
    return half->width / hs_law_at(half->law, knots, half->temperature + (half->law->abrupt ? rise : 0)).value;
}

// Per unit area. Between two materials it is found by Newton's method, or by bisection where that strays. It is less
// than what either half alone would conduct.
HS_INLINE double hs_abrupt_conductance(const hs_half *near, const hs_half *far, const hs_knot *knots, double contact) {
    const double drop = far->temperature - near->temperature;
    const double first = hs_law_mean(near->law, knots, near->temperature, far->temperature);
    if (near->law == far->law) return first / (near->width + far->width);
    const double second = hs_law_mean(far->law, knots, far->temperature, near->temperature);
    double low = 0, high = 1 / hs_greater(hs_greater(near->width / first, far->width / second), contact);
    double guess = hs_series_conductance(near->width / first, far->width / second, contact);
    for (int turn = 0; turn < 60 && drop != 0; turn++) {
        const double up = hs_rise_to_face(near, knots, guess * drop), down = hs_rise_to_face(far, knots, -guess * drop);
        const double excess = (up - down) / drop + guess * contact - 1;
        if (!(fabs(excess) > 1e-14)) break;
        *(excess < 0 ? &low : &high) = guess;
        guess -= excess * hs_series_conductance(hs_face_resistance(near, knots, up),
                                                hs_face_resistance(far, knots, down), contact);
        if (guess <= low || guess >= high || turn > 10) guess = (low + high) / 2;
    }
    return guess;
}
