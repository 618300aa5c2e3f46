// The longest forward Euler step that keeps the time error within 0.1% of the temperature range.
#pragma once

#include "model/model.h"

// For the steps that lead up to a frame at this time.
double hs_accurate_step(const hs_model *model, double time);
