// The Stefan-Boltzmann law for a grey surface in large surroundings: the heat flux is emissivity σ (ambient⁴ - Ts⁴), in
// absolute temperatures.
#pragma once

#include "numerics/boundary_law.h"

#define HS_STEFAN_BOLTZMANN 5.670374419e-8

HS_INLINE hs_law_flux hs_radiation_law(hs_law_value emissivity, hs_surface_state at) {
    const double radiance = emissivity.value * HS_STEFAN_BOLTZMANN;
    const double own = hs_greater(at.surface - at.absolute_zero, 0), far = at.ambient - at.absolute_zero;
    const hs_law_flux result = {0, radiance * (far + own) * (far * far + own * own), 4 * radiance * own * own * own};
    return result;
}
