// The summary's `bridge`.
#pragma once

#include "report/json.h"

// Sets `bridge` in a summary that has its `error` already. It is null if the problem has none.
json_t *hs_bridge_json_add(json_t *summary, const hs_problem *problem, const double *readings);
