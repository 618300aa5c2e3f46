// What a client asks of a simulation, and what loading makes of that: the model, its schedule and its device.
#pragma once

#include "io/checkpoint.h"
#include "run/device.h"
#include "solve/cost.h"
#include "solve/method.h"
#include "solve/schedule.h"

// The config and the overrides are read only while loading. What the rest points to must outlive the simulation.
typedef struct {
    const char *config;
    const char **overrides;
    int override_count;
    const char *output;      // the result's path, or null for the one in the config
    bool has_device;         // if not, the config names the device
    hs_device_choice device; // "auto" may have an index too, which names the only GPU to consider
    int threads;             // zero for the default
    bool resume;             // keep the method of the checkpoint beside the result
    bool estimate;           // hs_simulation_refine is to estimate the error of a given grid too
    bool only_checking;      // a model that can be built here but is too large to run gives a warning, not an error
    bool no_driver;          // do not query the NVIDIA driver
    bool gpu_is_started;     // an earlier model in this process has already started a GPU
    hs_comm *comm;           // the ranks that share the run
    hs_warnings warnings;
    const char *text;                // stands for the config's file, unless it is null
    struct hs_config_record *record; // receives what was read, unless it is null
} hs_request;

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

typedef struct {
    hs_request request;
    hs_problem *problem;
    hs_model *model;
    hs_checkpoint_header earlier; // of the run that is resumed, if any
    hs_choice choice;
    hs_schedule schedule;
    hs_plan plan; // for a run from time zero
    hs_device device;
    hs_slab slab;
    hs_memory_need memory;
    hs_estimates estimates; // filled only when checking, or if the device is "auto"
    const char *file;       // the result's path
    bool is_level;          // its grid may not be the last, so it is not diagnosed
} hs_setup;
