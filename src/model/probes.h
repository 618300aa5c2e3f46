// A probe reads the cells that its point touches. Each gives its own temperature plus, along each axis, its share of
// the way to the temperature of the face on the point's side, T + (inflow) d / k. The cells are then averaged with
// their conductivities as weights, which is what keeps a corner between a metal and an insulator right.
#pragma once

#include "model/model.h"

hs_status hs_probes_place(hs_model *model, hs_error *error);
// On the rank whose site has cells.
double hs_probe_read(const hs_model *model, const hs_snapshot *snapshot, int probe);
