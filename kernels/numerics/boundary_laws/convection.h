// Newton's law of cooling (a Robin condition): the heat flux is h(Ts) (ambient - Ts).
#pragma once

#include "numerics/boundary_law.h"

HS_INLINE hs_law_flux hs_convection_law(hs_law_value h, hs_surface_state at) {
    const hs_law_flux result = {0, hs_greater(h.value, 0), h.value - h.slope * (at.ambient - at.surface)};
    return result;
}
