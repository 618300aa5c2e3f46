// Interpolates the temperature at a probe's point from the cells that the point touches. Each cell gives the linear
// reconstruction
//
//     T + Σ s (T_face - T),   with   T_face = T + inflow d / k,
//
// summed over the axes. The face is the one on the point's side, d is the cell's half width, and s is the point's
// distance from the centre divided by d. The cells' estimates are averaged with their conductivities as weights, so
// that a corner between a metal and an insulator follows the metal.
#pragma once

#include "physics/snapshot.h"

// Call this only on the rank whose hs_probe_site lists the probe's cells.
double hs_probe_read(const hs_model *model, const hs_snapshot *snapshot, int probe);
