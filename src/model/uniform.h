// The four-operation formula: when a problem gets it, and its coefficients.
#pragma once

#include "backend.h"
#include "model/model.h"

bool hs_uniform_applies(const hs_problem *problem);
hs_uniform hs_uniform_lower(const hs_model *model, double reference, double step);
