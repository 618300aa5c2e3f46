// Saves an edited model's config, and its run so far, under new names in the working folder.
#pragma once

#include "config/record.h"
#include "feed/history.h"
#include "new_file.h"

// The config names its input files by their full paths, or else, if it `copies_inputs`, by copies beside it.
hs_status hs_save_config(const hs_config_record *config, const char *name, bool copies_inputs, hs_new_file *file,
                         hs_error *error);
hs_status hs_save_result(const hs_history *history, hs_simulation *simulation, hs_lineage lineage, const char *name,
                         hs_new_file *file, hs_error *error);
