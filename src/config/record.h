// What a config was read from, for a client that changes the config and saves it again.
#pragma once

#include "config/tree.h"

typedef struct {
    const char *name;
    double value;
} hs_named_number;

// It must start zeroed, and its pool must be freed even after a failure. It is valid for as long as its problem.
typedef struct hs_config_record {
    hs_pool pool;
    const char *text; // before any override
    hs_node *root;    // after them
    hs_named_number *parameters;
    int parameter_count;
} hs_config_record;
