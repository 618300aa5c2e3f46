// The step must suit the highest convection of the run. Where that travels, any face of the boundary may meet it.
#pragma once

#include "model/model.h"

// Sets the highest conductance of each condition that varies in time.
hs_status hs_convection_scan(hs_model *model, hs_error *error);
