// Parses the command line.
#pragma once

#include "cli/commands.h"

// The options point into `arguments` and `pool`.
hs_status hs_options_parse(int count, char **arguments, hs_pool *pool, hs_options *options, hs_error *error);
