// The part of the `check` report that covers temperature-dependent properties. Each is evaluated at its material's
// starting temperature, which exposes slips such as a formula for kelvin in a config that uses °C.
#pragma once

#include "physics/model.h"

#include "cli/report.h"

void hs_properties_print(const hs_model *model);
// Returns an object with a member for each setting, or null if memory runs out.
json_t *hs_properties_json(const hs_model *model);
