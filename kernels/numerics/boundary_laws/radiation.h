// The Stefan-Boltzmann law for a grey surface in large surroundings: the heat flux is emissivity σ (Tr⁴ - Ts⁴), in
// absolute temperatures, where Tr is the radiant temperature.
#pragma once

#include "numerics/boundary_law.h"

#define HS_STEFAN_BOLTZMANN 5.670374419e-8

// The emissive power of a black body, in W/m², and its derivative by the absolute temperature.
HS_INLINE double hs_emissive_power(double kelvin) {
    return HS_STEFAN_BOLTZMANN * (kelvin * kelvin) * (kelvin * kelvin);
}

HS_INLINE double hs_emissive_slope(double kelvin) {
    return 4 * HS_STEFAN_BOLTZMANN * kelvin * kelvin * kelvin;
}

HS_INLINE hs_law_flux hs_radiation_law(hs_law_value emissivity, hs_surface_state at) {
    const double radiance = emissivity.value * HS_STEFAN_BOLTZMANN;
    const double own = hs_greater(at.surface - at.absolute_zero, 0);
    const double far = at.ambient + at.radiant_excess - at.absolute_zero;
    const double film = radiance * (far + own) * (far * far + own * own);
    const hs_law_flux result = {film * at.radiant_excess, film, 4 * radiance * own * own * own};
    return result;
}
