// The brush: a ball that is dragged through the solid, and holds what it touches at a temperature.
#pragma once

#include "link.h"
#include "solve/stepper.h"

hs_status hs_brush_paint(const hs_model *model, const hs_stepper *stepper, double reference, const hs_stroke *stroke,
                         hs_error *error);
