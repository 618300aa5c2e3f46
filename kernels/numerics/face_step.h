// A linear explicit step of a cell that has boundary faces with a nonlinear law, such as radiation. Those faces alone
// are linearly implicit (Rosenbrock, "Some general implicit processes for the numerical solution of differential
// equations", Computer J. 5, 1963):
//
//     T' = T + (the explicit change from all other terms + Σ w f(T)) / (1 + Σ w G),
//
// where w is the step times a face's area over the cell's heat capacity, f is its heat flux (numerics/surface.h) and G
// is -df/dT. So however hot a face gets, it does not shorten the stable step, and a steady state is that of the exact
// law. The arithmetic is in double precision, and the result is rounded once.
#pragma once

#include "numerics/surface.h"

// A nonlinear boundary condition during one step.
typedef struct {
    double coefficients[HS_BOUNDARY_LAWS];
    double ambient;
    double resistance; // from the face to the cell's centre, m² K/W
} hs_face_channel;

// Returns the channel as a face sees it that has a further resistance of its own.
HS_INLINE hs_face_channel hs_face_in_series(hs_face_channel face, double resistance) {
    face.resistance += resistance;
    return face;
}

// Newton's method first solves the surface equation with no safeguard, so that the CPU can take many faces at once. It
// stops at a correction of 1e-5 of the absolute temperature. The flux includes that correction, so its error is of the
// order of the square of that.
enum { HS_FACE_ITERATIONS = 12 };

// The result's `surface` is the next iterate. It equals the given one once the iteration has converged.
HS_INLINE hs_surface_flux hs_face_iterate(const hs_face_channel *face, double absolute_zero, double cell,
                                          double surface) {
    const hs_law_value convection = {face->coefficients[HS_LAW_convection], 0, HS_IN_RANGE};
    const hs_surface_state at = {surface, face->ambient, absolute_zero, 0};
    const hs_law_flux sum = hs_sum_of_laws(face->coefficients, convection, at);
    const double inflow = hs_law_inflow(sum, at), share = 1 / (1 + sum.tangent * face->resistance);
    const double move = (inflow * face->resistance - (surface - cell)) * share;
    const hs_surface_flux flux = {inflow - sum.tangent * move, sum.tangent * share,
                                  fabs(move) > 1e-5 * fabs(surface - absolute_zero) ? surface + move : surface,
                                  HS_IN_RANGE};
    return flux;
}

// Solves the surface equation of one face, with the safeguarded method if the plain one does not converge.
HS_INLINE hs_surface_flux hs_face_solve(const hs_face_channel *face, double absolute_zero, double cell) {
    double surface = cell;
    HS_NO_UNROLL for (int iteration = 0; iteration < HS_FACE_ITERATIONS; iteration++) {
        const hs_surface_flux flux = hs_face_iterate(face, absolute_zero, cell, surface);
        if (flux.surface == surface) return flux;
        surface = flux.surface;
    }
    const hs_law solid = {1, 0, 0, {0, 0, 0, 0}, false};
    hs_boundary_values around = {solid, {0}, face->ambient, false, solid.curve, 0, 0};
    around.law.value = face->coefficients[HS_LAW_convection];
    for (int law = 0; law < HS_BOUNDARY_LAWS; law++) around.coefficients[law] = face->coefficients[law];
    const hs_half_cell half = {&solid, face->resistance, cell};
    return hs_surface_solve(&around, (const hs_knot *)0, absolute_zero, &half, 0);
}

// The two sums of the formula. They start at zero, and take a cell's faces in order.
typedef struct {
    double gain, damping;
} hs_face_sums;

HS_INLINE void hs_face_sums_add(hs_face_sums *sums, double w, hs_surface_flux flux) {
    sums->gain += w * flux.inflow;
    sums->damping += w * flux.conductance;
}

// `next` is the cell after all other terms of the step, and `old` is the cell before the step.
HS_INLINE double hs_face_step(hs_face_sums sums, double next, double old) {
    return old + (next - old + sums.gain) / (1 + sums.damping);
}
