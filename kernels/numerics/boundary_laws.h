// The table of boundary laws. The heat fluxes of a boundary's laws add.
#pragma once

#include "numerics/boundary_laws/convection.h"
#include "numerics/boundary_laws/flux.h"
#include "numerics/boundary_laws/radiation.h"

// Each row is X(name, its setting in a boundary, the setting's hs_quantity_kind, what `ambient` means to the law, or
// null if it needs none). The first two laws are linear, and are folded into the cells' coefficients. Every later one
// is nonlinear, and its heat flux into the solid must not rise as the surface warms.
#define HS_BOUNDARY_LAW_TABLE(X)                                                                                       \
    X(flux, "flux", HS_HEAT_FLUX, NULL)                                                                                \
    X(convection, "convection", HS_CONVECTION, "the temperature of the fluid")                                         \
    X(radiation, "emissivity", HS_FRACTION, "the temperature of the surroundings")

// The laws' settings, each with a comma after it.
#define HS_LAW_SETTING(name, setting, quantity, ambient) setting,
#define HS_BOUNDARY_LAW_SETTINGS HS_BOUNDARY_LAW_TABLE(HS_LAW_SETTING)

#define HS_LAW_INDEX(name, setting, quantity, ambient) HS_LAW_##name,
enum { HS_BOUNDARY_LAW_TABLE(HS_LAW_INDEX) HS_BOUNDARY_LAWS, HS_LINEAR_LAWS = HS_LAW_convection + 1 };
