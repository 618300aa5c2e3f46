// What `check` and the summary of a run say of the couplers.
#pragma once

#include "report/json.h"
#include "run/simulation.h"

void hs_couplers_print(const hs_model *model);
// Adds the keys `nodes`, `streams`, `controllers` and `enclosures`, as hs_json_set does.
json_t *hs_couplers_json_add(json_t *root, const hs_model *model);
// Prints the readings at the end of a run.
void hs_readings_print(const hs_simulation *simulation);
// Gives one of problem->readings, with its error and its unit.
hs_phrase hs_reading_format(const hs_simulation *simulation, int reading);
