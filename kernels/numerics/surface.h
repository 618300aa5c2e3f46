// The heat balance of a boundary face. The surface, at Ts, stores no heat, and a resistance R separates it from its
// cell's centre, at T:
//
//     the sum of the boundary laws' heat fluxes at Ts = (Ts - T) / R,
//
// with heat positive into the solid. This is the usual finite-volume treatment (Patankar, Numerical Heat Transfer and
// Fluid Flow, 1980). A fixed temperature is the limit of an infinite film coefficient.
#pragma once

#include "numerics/boundary_laws.h"
#include "numerics/kirchhoff.h"

// The values of a boundary or a source at one time.
typedef struct {
    hs_law law;                            // the convection, or a source's power: the one that may depend on T
    double coefficients[HS_BOUNDARY_LAWS]; // of the laws; the convection's is read from `law` instead
    double ambient;
    bool held;             // the surface temperature is fixed at `ambient`
    hs_curve emissivity;   // if it depends on the surface's temperature; its coefficient is then zero
    double radiant_excess; // as in hs_surface_state
    double throttle;       // the share of `law` that a controller holds back
} hs_boundary_values;

HS_INLINE hs_law_value hs_throttled_law_at(const hs_boundary_values *around, const hs_knot *knots, double temperature) {
    hs_law_value result = hs_law_at(&around->law, knots, temperature);
    result.value *= 1 - around->throttle;
    result.slope *= 1 - around->throttle;
    return result;
}

typedef struct {
    double inflow;      // W/m²
    double conductance; // -d(inflow)/dT, W/(m² K); never negative
    double surface;
    int64_t range_status;
} hs_surface_flux;

// Returns the conductance from a cell's centre to the ambient, in W/(m² K).
HS_INLINE double hs_film_conductance(double film, double resistance) {
    return film / (1 + film * resistance);
}

// Sums the heat fluxes of all laws. `convection` is that law's coefficient at the surface's temperature.
HS_INLINE hs_law_flux hs_sum_of_laws(const double *coefficients, hs_law_value convection, hs_surface_state at) {
    hs_law_flux sum = {0, 0, 0};
#define HS_ADD_LAW(name, setting, quantity, ambient)                                                                   \
    if (HS_LAW_##name == HS_LAW_convection || coefficients[HS_LAW_##name] != 0) {                                      \
        const hs_law_value constant = {coefficients[HS_LAW_##name], 0, HS_IN_RANGE};                                   \
        const hs_law_flux own = hs_##name##_law(HS_LAW_##name == HS_LAW_convection ? convection : constant, at);       \
        sum.gain += own.gain, sum.film += own.film, sum.tangent += own.tangent;                                        \
    }
    HS_BOUNDARY_LAW_TABLE(HS_ADD_LAW)
#undef HS_ADD_LAW
    return sum;
}

HS_INLINE double hs_law_inflow(hs_law_flux flux, hs_surface_state at) {
    return flux.gain + flux.film * (at.ambient - at.surface);
}

// Whether the face's conductance depends on its temperature, so that it may be zero at some.
HS_INLINE bool hs_conductance_can_vanish(const hs_boundary_values *around) {
    bool nonlinear = around->law.curve.count || around->law.slope != 0 || around->emissivity.count;
    for (int law = HS_LINEAR_LAWS; law < HS_BOUNDARY_LAWS; law++) nonlinear |= around->coefficients[law] != 0;
    return nonlinear;
}

// Adds the radiation of a surface whose emissivity is a curve to a sum of laws, and returns the curve's range status.
HS_INLINE int64_t hs_add_varying_radiation(hs_curve curve, const hs_knot *knots, hs_surface_state at,
                                           hs_law_flux *sum) {
    const hs_law law = {0, 0, 0, curve, false};
    const hs_law_value emissivity = hs_law_at(&law, knots, at.surface), one = {1, 0, HS_IN_RANGE};
    const hs_law_flux black = hs_radiation_law(one, at);
    sum->gain += emissivity.value * black.gain;
    sum->film += emissivity.value * black.film;
    sum->tangent += emissivity.value * black.tangent - emissivity.slope * hs_law_inflow(black, at);
    return emissivity.range_status;
}

// Evaluates the left side of the surface equation and its negated derivative, which may here be negative. `*film` gets
// the sum of the laws' film coefficients.
HS_INLINE hs_surface_flux hs_external_flux(const hs_boundary_values *around, const hs_knot *knots, double absolute_zero,
                                           double surface, double *film) {
    const hs_law_value convection = hs_throttled_law_at(around, knots, surface);
    const hs_surface_state at = {surface, around->ambient, absolute_zero, around->radiant_excess};
    hs_law_flux sum = hs_sum_of_laws(around->coefficients, convection, at);
    int64_t range_status = convection.range_status;
    if (around->emissivity.count) {
        const int64_t own = hs_add_varying_radiation(around->emissivity, knots, at, &sum);
        if (own > range_status) range_status = own;
    }
    *film = sum.film;
    const hs_surface_flux outside = {hs_law_inflow(sum, at), sum.tangent, surface, range_status};
    return outside;
}

// Whether Newton's last `move` of the surface temperature leaves an error in the heat flux below about 1e-11 of it. It
// does if the move is small and passes no knot, because the error is then of the order of its square.
HS_INLINE bool hs_surface_settles(const hs_boundary_values *around, const hs_knot *knots, double absolute_zero,
                                  const hs_law_point *solid, double rise, double move) {
    if (fabs(move) > 1e-6 * (solid->at - absolute_zero) || fabs(move) > 1e-4 * fabs(rise)) return false;
    const hs_law_point convection = hs_law_point_at(&around->law, knots, solid->at);
    return hs_law_is_level(solid, move) && hs_law_is_level(&convection, move);
}

// Solves the surface equation by Newton's method, starting from the cell's temperature and safeguarded by bisection.
// R is the half cell's width over its mean conductivity between T and Ts, plus the `barrier`. The result's conductance
// takes that R as a constant.
HS_INLINE hs_surface_flux hs_surface_solve(const hs_boundary_values *around, const hs_knot *knots, double absolute_zero,
                                           const hs_half_cell *half, double barrier) {
    const double cell = half->temperature;
    if (around->held) {
        const double mean = hs_law_mean(half->law, knots, cell, around->ambient);
        const double conductance = mean / (half->width + barrier * mean);
        const hs_surface_flux held = {(around->ambient - cell) * conductance, conductance, around->ambient,
                                      HS_IN_RANGE};
        return held;
    }
    const hs_law_point centre = hs_law_point_at(half->law, knots, cell);
    hs_law_point face = centre;
    hs_surface_flux now = {0, 0, cell, HS_IN_RANGE};
    double surface = cell, low = -1e300, high = 1e300, film = 0, move = 0;
    double resistance = half->width / centre.value + barrier;
    double inner = 1; // R times the derivative of the right side
    HS_NO_UNROLL for (int iteration = 0; iteration < 200; iteration++) {
        now = hs_external_flux(around, knots, absolute_zero, surface, &film);
        const double excess = now.inflow * resistance - (surface - cell);
        move = excess / hs_greater(inner + now.conductance * resistance, 0.1 * inner);
        const double small = 1e-13 * (1 + fabs(surface));
        if (!(fabs(move) > small) || high - low < small) break;
        if (hs_surface_settles(around, knots, absolute_zero, &face, surface - cell, move)) {
            now.surface += move;
            break;
        }
        low = excess > 0 ? surface : low;
        high = excess > 0 ? high : surface;
        const bool is_bounded = low > -1e300 && high < 1e300;
        const bool needs_bisection = surface + move <= low || surface + move >= high || iteration > 12;
        surface = is_bounded && needs_bisection ? (low + high) / 2 : surface + move;
        face = hs_law_point_near(half->law, knots, &face, surface);
        if (!face.knot) continue;
        const double resistivity = 1 / hs_law_mean_between(half->law, knots, &centre, &face);
        resistance = half->width * resistivity + barrier;
        inner = face.value * resistivity;
        if (barrier != 0) inner += (1 - inner) * barrier / resistance;
    }
    const double scale = 1 + fabs(surface);
    if (high - low < 1e-12 * scale && fabs(move) > 1e-9 * scale) { // the solution lies on a jump in h
        now.inflow = (surface - cell) / resistance;
        now.conductance = 1 / resistance;
        return now;
    }
    now.inflow -= now.conductance * move;
    now.conductance = hs_film_conductance(now.conductance > 0 ? now.conductance : film, resistance);
    return now;
}
