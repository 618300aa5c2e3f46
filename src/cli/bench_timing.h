// Takes the benchmarks' measurements. Each model is set up from a config in the same way as a real run, but writes no
// results.
#pragma once

#include "cli/bench_models.h"
#include "run/simulation.h"

typedef struct {
    hs_bench_model *model;
    int size;
    hs_precision precision;
} hs_bench_case;

// Rates are in cell updates per second.
typedef struct {
    int dimensions;
    int64_t cells[3];
    char kernel[96];
    double setup_seconds; // from reading the config to being ready for the first step
    int64_t iterations;   // for a steady model, whose set-up time includes the solve
    double rate;
    double reference_rate; // of the plain one-step kernel
    double copy_rate;      // the rate at which the device copies a grid of this size
    double bandwidth;      // a one-step kernel's memory bandwidth as a fraction of the copy's; NaN for other kernels
} hs_bench_result;

// Selects the device to measure, and records it in the request. Here "auto" means a usable GPU, or else the CPU.
hs_status hs_bench_take_device(hs_request *request, hs_device *device, hs_error *error);
// Loads a case in the same way as a run. Its warnings are ignored.
hs_status hs_bench_load(const hs_request *request, hs_bench_case what, hs_simulation *simulation, hs_error *error);

// Measures the set-up time and, with `steps`, the rates. HS_BAD_INPUT means that the model does not fit on the device.
hs_status hs_bench_measure(const hs_request *request, hs_bench_case what, bool steps, hs_bench_result *result,
                           hs_error *error);

// Compares a model on the first rank alone with the same model on all ranks. Only the first rank gets a complete
// result.
typedef struct {
    hs_bench_result alone, together; // the set-up, and the rate unless the model is steady
    double efficiency;               // the speed-up divided by the number of ranks
    int64_t depth, halo_bytes;       // the layers and the size of one halo
    double exchange_seconds;         // the time for one halo exchange, when it is not overlapped with stepping
} hs_bench_scaling;

hs_status hs_bench_measure_scaling(const hs_request *request, hs_bench_case what, hs_bench_scaling *result,
                                   hs_error *error);
