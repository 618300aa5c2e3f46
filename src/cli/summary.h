// Prints the summary of a run's final state, as text or as JSON.
#pragma once

#include "report/summary_json.h"

hs_status hs_summary_print(const hs_summary *summary, bool json, hs_error *error);
