// Parses the command line.
#pragma once

#include "run/setup.h"

#include <stdio.h>

typedef enum {
    HS_HELP,
    HS_SHOW_VERSION,
    HS_RUN,
    HS_CHECK,
    HS_VIEW,
    HS_DEVICES,
    HS_MATERIALS,
    HS_BENCH,
    HS_EXAMPLE,
    HS_PARAVIEW
} hs_command;

typedef struct {
    hs_command command;
    hs_request request; // its `config` is the operand, which may also be a result or an example's name
    int size;           // the side of the benchmarks' and the tests' grids; zero lets the tests choose
    bool set_aside, force, view, paused, json, quiet, progress, test;
} hs_options;

// The options point into `arguments` and `pool`.
hs_status hs_options_parse(int count, char **arguments, hs_pool *pool, hs_options *options, hs_error *error);
void hs_options_print_help(FILE *stream);
