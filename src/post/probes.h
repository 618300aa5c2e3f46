// Interpolates the temperature at a probe, one axis after another.
//
// Along an axis on which the probe lies on a line of the unrefined grid, or has too few cells of its material, each
// cell that it touches gives the flux-consistent linear reconstruction
//
//     T + s (T_face - T),   with   T_face = T + inflow d / k.
//
// The face is the one on the point's side, d is the cell's half width, and s is the point's distance from the centre
// divided by d. The cells' estimates are averaged with their conductivities as weights, so that a corner between a
// metal and an insulator follows the metal.
//
// Elsewhere that would err by C h², with a C that depends on s and so hides the order of a convergence study. Such
// readings are therefore taken level with the centres u_0, u_1, ... of up to six cells, nearest first, and joined by
// Newton's divided-difference polynomial (Stoer and Bulirsch, Introduction to Numerical Analysis, section 2.1.3):
//
//     p(u) = Σ Δ_k (u - u_0) ... (u - u_(k-1)) / k!,   with   Δ_k = k! T[u_0, ..., u_k]   and u in cell widths.
//
// Three limits make it safe where the grid does not resolve the field. They are continuous, so a series has no jumps.
//  1. From Δ_3 on, no difference may exceed both of the two before it. This keeps out a front a few cells away.
//  2. Beyond the last centre, p is bent towards T_face if it misses that by more than the allowance. The bend is at
//     most a multiple of Δ_1, so a uniform initial temperature is read as it is.
//  3. p stays between the two values that enclose the probe, apart from the allowance.
// The allowance, |Δ_2| / 2 - max |Δ_k| over k > 2, is positive only where the curvature is smooth. It keeps a smooth
// extreme, as in the limiter of Colella and Sekora, J. Comput. Phys. 227 (2008) 7069.
//
// A probe among cut cells is instead a weighted sum of nearby temperatures (mesh/local_fit.h), kept within their range.
#pragma once

#include "physics/snapshot.h"

// Call these only on the rank whose hs_probe_site lists the probe's cells.
double hs_probe_site_read(const hs_model *model, const hs_snapshot *snapshot, const hs_probe_site *site);
static inline double hs_probe_read(const hs_model *model, const hs_snapshot *snapshot, int probe) {
    return hs_probe_site_read(model, snapshot, &model->mesh->probes[probe]);
}
// Reads without the limits, and so is linear in the field, as a reduced model needs.
double hs_probe_read_linear(const hs_model *model, const hs_snapshot *snapshot, int probe);

// Evaluates the varying exchanges that a site reads, for a snapshot that holds only some of the cells.
hs_status hs_probe_exchanges_update(const hs_model *model, hs_snapshot *snapshot, const hs_probe_site *site,
                                    hs_error *error);
