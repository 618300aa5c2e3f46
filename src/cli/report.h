// Formatting helpers for the commands' reports, as text and as JSON. Positions and times are reported in the user's
// units.
#pragma once

#include "report/json.h"
#include "run/device.h"
#include "run/format.h"

hs_phrase hs_rate_format(double updates_per_second); // "12.3 billion"
// Prints on stderr why "auto" chose the device.
void hs_device_explain(const hs_device *device);

// Prints the object on stdout, and releases it.
hs_status hs_json_print(json_t *object, hs_error *error);
// Rejects a path that is not valid UTF-8, which JSON cannot hold.
hs_status hs_json_check_path(const char *path, hs_error *error);
