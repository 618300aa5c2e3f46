// The entry point of each subcommand, and the options that it is given. Each prints its own report.
#pragma once

#include "run/setup.h"

#include <stdio.h>

typedef enum {
    // MPI can be initialised only once in each launched process, so this leaves that to a run that may follow.
    HS_WITHOUT_MPI,
    HS_ON_FIRST_RANK,
    HS_ON_ALL_RANKS,
} hs_rank_use;

typedef struct hs_options hs_options;
typedef hs_status hs_command(const hs_options *options, hs_error *error);

struct hs_options {
    hs_command *command;
    hs_rank_use ranks;
    hs_request request;  // its `config` is the operand, which may also be a result or an example's name
    const char *picture; // the file in which `check` draws the model, or null
    char **words;        // all that follow a command which parses its own, and then a null
    int size;            // the side of the benchmarks' and the tests' grids; zero lets the tests choose
    bool set_aside, force, view, paused, json, quiet, progress, test;
};

hs_status hs_command_run(const hs_options *options, hs_error *error);
hs_status hs_command_check(const hs_options *options, hs_error *error);
hs_status hs_command_view(const hs_options *options, hs_error *error);
hs_status hs_command_example(const hs_options *options, hs_error *error);
hs_status hs_command_paraview(const hs_options *options, hs_error *error);
hs_status hs_command_import(const hs_options *options, hs_error *error);
hs_status hs_command_export(const hs_options *options, hs_error *error);
hs_status hs_command_extrapolate(const hs_options *options, hs_error *error);
hs_status hs_command_measure(const hs_options *options, hs_error *error);
hs_status hs_command_devices(const hs_options *options, hs_error *error);
hs_status hs_command_test_devices(const hs_options *options, hs_error *error);
hs_status hs_command_materials(const hs_options *options, hs_error *error);
hs_status hs_command_bench(const hs_options *options, hs_error *error);
hs_status hs_command_bench_ranks(const hs_options *options, hs_error *error);
