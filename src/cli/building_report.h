// What `check` and the summary say of cavities and of a thermal bridge.
#pragma once

#include "report/json.h"
#include "run/simulation.h"

// For `check`.
void hs_building_print(const hs_problem *problem);
json_t *hs_building_json_add(json_t *root, const hs_problem *problem);

// For the summary.
void hs_bridge_print(const hs_simulation *simulation);
