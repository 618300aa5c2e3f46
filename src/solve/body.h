// A model's cells on a device, as numerics/balance.h has them.
#pragma once

#include "model/model.h"
#include "solve/workspace.h"

// Makes the arrays that the method needs. `m` and `q` get the constant boundaries and sources, and `g` the conductances
// at the nominal temperature.
hs_status hs_body_create(const hs_workspace *work, const hs_model *model, hs_method method, double reference,
                         hs_body_task *task, hs_error *error);

// The bytes on the device for this many cells, with the linear solver's, on a uniform grid or at most on a graded one.
double hs_body_bytes(const hs_problem *problem, hs_method method, double cells);
