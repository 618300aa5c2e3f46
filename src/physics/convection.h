// Finds the highest convection coefficient of the run, which limits the explicit step. If the coefficient depends on
// position too, its peak may move, so the highest value found anywhere on a boundary is assumed on all of its faces.
#pragma once

#include "physics/model.h"

// Sets the highest conductance of each condition that varies in time.
hs_status hs_convection_scan(hs_model *model, hs_error *error);
