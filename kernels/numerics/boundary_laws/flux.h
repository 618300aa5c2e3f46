// A prescribed heat flux into the solid (a Neumann condition).
#pragma once

#include "numerics/boundary_law.h"

HS_INLINE hs_law_flux hs_flux_law(hs_law_value flux, hs_surface_state at) {
    (void)at;
    const hs_law_flux result = {flux.value, 0, 0};
    return result;
}
