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

// The two sums of the formula. They start at zero, and take a cell's faces in order.
typedef struct {
    double gain, damping;
} hs_face_sums;

HS_INLINE void hs_face_sums_add(hs_face_sums *sums, double w, const hs_face_channel *face, double absolute_zero,
                                double temperature) {
    const hs_law solid = {0, 0, 0, {0, 0}, false};
    hs_boundary_values around = {
        {face->coefficients[HS_LAW_convection], 0, 0, {0, 0}, false}, {0}, face->ambient, false};
    for (int law = 0; law < HS_BOUNDARY_LAWS; law++) around.coefficients[law] = face->coefficients[law];
    const hs_surface_flux flux =
        hs_surface_solve(&around, (const hs_knot *)0, absolute_zero, &solid, face->resistance, temperature);
    sums->gain += w * flux.inflow;
    sums->damping += w * flux.conductance;
}

// `next` is the cell after all other terms of the step, and `old` is the cell before the step.
HS_INLINE double hs_face_step(hs_face_sums sums, double next, double old) {
    return old + (next - old + sums.gain) / (1 + sums.damping);
}
