// Detects heaters and fans that switch, or nearly so, as the temperature passes a set point. An implicit step can hold
// a cell at the set point. Explicit steps chatter about it, and must be very short to keep that chatter small.
#pragma once

#include "physics/model.h"

// Returns the first power or convection that changes with temperature faster than explicit steps can follow, or null.
const hs_value *hs_thermostat_find(const hs_model *model);
