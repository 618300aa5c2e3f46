// The set-up that `run`, `check`, `view` and `bench` share. It reads a config, builds the model and its schedule, and
// selects a device with enough memory for them.
#pragma once

#include "cli/cost.h"
#include "cli/device.h"
#include "cli/options.h"
#include "cli/warnings.h"
#include "feed/watch.h"
#include "io/checkpoint.h"
#include "solve/method.h"
#include "solve/schedule.h"

typedef struct {
    double host, host_available; // bytes, for this rank
    double gpu, gpu_available;   // zero on the CPU
} hs_memory_need;

// A run's work, and the seconds that its slowest rank should take for it.
typedef struct {
    hs_work work;
    double cpu, one_core; // on all of the run's threads, and on one
    double fast_gpu;      // on the reference GPU, including its start-up
} hs_estimates;

// Initialise this to zero, and call hs_setup_free even if loading fails.
typedef struct {
    hs_problem *problem;
    hs_model *model;
    hs_checkpoint_header earlier; // of the run that is resumed, if any
    hs_choice choice;
    hs_schedule schedule;
    hs_plan plan; // for a run from time zero
    hs_device device;
    hs_slab slab;
    hs_memory_need memory;
    hs_estimates estimates; // filled only for `check`, or if the device is "auto"
    bool only_checking;
    const char *file; // the result's path
} hs_setup;

// Only the first rank gives warnings. For `check`, a model that can be built here but is too large to run gives a
// warning rather than an error.
hs_status hs_setup_load(const hs_options *options, const hs_warnings *warnings, hs_setup *setup, hs_error *error);
void hs_setup_free(hs_setup *setup);

hs_watched hs_setup_watched(const hs_setup *setup, const hs_warning_log *log);
