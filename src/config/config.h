// Reads a config file into a validated problem.
#pragma once

#include "problem/problem.h"

// Each override is KEY=VALUE, as typed after --set. `fields` is hs_output_choices(). On failure *problem is null.
hs_status hs_config_load(const char *path, const char *const *overrides, int override_count, hs_field_choices fields,
                         const hs_warnings *warnings, hs_problem **problem, hs_error *error);

typedef struct {
    const char *path;
    const char *text; // if not null, it stands for the file, whose path then serves for messages and input files
    const char *const *overrides;
    int override_count;
    struct hs_config_record *record; // of config/record.h; it is filled in unless it is null
} hs_config_source;

// The same, from any source.
hs_status hs_config_load_from(const hs_config_source *source, hs_field_choices fields, const hs_warnings *warnings,
                              hs_problem **problem, hs_error *error);

// Replaces a leading ~ or ~USER/ with that home folder, as a shell does. Returns null when there is no memory.
const char *hs_path_expand_home(const char *path, hs_pool *pool);
