// Makes and compares physics records, which are lines of "setting = value", to decide whether a run may be resumed.
#pragma once

#include "physics/snapshot.h"

// Makes the record of a run: that of its config, and then a line for each field from a file whose coordinates decide
// where its values go. The caller frees *record with g_free.
hs_status hs_settings_record(const hs_model *model, char **record, hs_error *error);

// Refuses to resume the result at `path` if the records differ, and names the first setting that differs. A setting
// that only states its default counts as absent.
hs_status hs_settings_compare(const char *path, const char *before, const char *now, hs_error *error);
