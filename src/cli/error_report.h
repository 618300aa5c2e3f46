// The parts of a run's summary that give its estimated errors, and the grid that was chosen.
#pragma once

#include "cli/report.h"
#include "report/error_json.h"

// Formats a value as "18.25 ± 0.03", or on its own if `error` is null.
hs_phrase hs_value_format(double value, const double *error);

void hs_error_report_print(const hs_simulation *simulation);
