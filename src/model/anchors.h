// A steady state exists only if heat can leave every part of the solid.
#pragma once

#include "model/model.h"

// Rejects a model with a connected solid that has no path to a fixed or an ambient temperature.
hs_status hs_anchors_check(const hs_model *model, hs_error *error);
