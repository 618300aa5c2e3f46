// The connectivity check for steady states. A floating body, which is a part of the solid that heat cannot leave, has
// no steady state.
#pragma once

#include "physics/model.h"

// Rejects a model in which a connected part of the solid has no path to a fixed or an ambient temperature.
hs_status hs_connectivity_check(const hs_model *model, hs_error *error);
