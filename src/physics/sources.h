// Places the sources on the grid, which decides how each one's power is shared among the cells.
#pragma once

#include "physics/model.h"

hs_status hs_sources_place(hs_model *model, hs_error *error);

// The heat flows of the sources that depend on neither time nor temperature, in W: their sum over all cells, and the
// sum of their magnitudes.
typedef struct {
    double net, gross;
} hs_heat_flows;
hs_heat_flows hs_constant_sources(const hs_model *model);
