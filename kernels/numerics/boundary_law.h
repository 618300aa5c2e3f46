// What a boundary law takes and gives. A law is a function hs_NAME_law(coefficient, at), where the coefficient is the
// value of its setting. It is not called while that is zero. numerics/boundary_laws.h lists the laws.
#pragma once

#include "numerics/laws.h"

// Temperatures on the user's scale.
typedef struct {
    double surface, ambient, absolute_zero;
    double radiant_excess; // by which the temperature that the surface sees exceeds the ambient one
} hs_surface_state;

// The heat flux into the solid is gain + film * (ambient - surface).
typedef struct {
    double gain;    // W/m²
    double film;    // W/(m² K); never negative
    double tangent; // -d(heat flux)/d(surface temperature), W/(m² K)
} hs_law_flux;
