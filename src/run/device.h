// Selects and describes the device that a run uses. auto_device.h chooses one if the user has not.
#pragma once

#include "base/phrase.h"
#include "problem/problem.h"
#include "solve/workspace.h"

typedef struct {
    hs_placement placement;
    hs_rank_info rank_info;
    char id[24];           // "cpu" or "cuda:N"; if the choice is postponed, what was asked for
    char description[360]; // for display
    hs_phrase reason;      // why "auto" chose it; otherwise empty
    bool is_any_gpu;       // a GPU was chosen, and no particular one was asked for
    bool is_postponed;     // the choice needs the driver, which --no-driver forbids; the placement is the CPU's
    hs_gpu gpu;            // zero on the CPU
    int gpu_sharers;       // the ranks that use that GPU, this one included
} hs_device;

static inline bool hs_device_is_gpu(const hs_device *device) {
    return device->placement.backend->algebra != &hs_cpu_algebra;
}

// Sets the number of OpenMP threads for the calling thread's parallel loops. Zero leaves it unchanged.
void hs_device_use_threads(int threads);
// Initialises the device as the CPU, which is how every device starts, and sets the number of threads. By default,
// ranks that share cores divide them equally.
hs_status hs_device_init(int threads, hs_precision precision, hs_rank_info rank_info, hs_device *device,
                         hs_error *error);

// The GPUs that a rank may take, in the order in which to try them: (first + k) % total, for k below count.
typedef struct {
    int first, count, total;
} hs_gpu_order;
// Queries the driver for the GPUs to try. `wanted` is a GPU's number, or HS_UNSET for any. If there are none,
// `why_none` says why.
hs_gpu_order hs_device_list_gpus(int wanted, hs_rank_info rank_info, hs_error *why_none);

// Calls hs_cuda_inspect, with a warning first if the driver has to compile the kernels, which is slow.
hs_status hs_gpu_start(int index, const hs_warnings *warnings, hs_gpu *gpu, hs_error *error);
// Starts a GPU, and makes it the device if it is usable.
bool hs_device_try_gpu(int index, hs_precision precision, const hs_warnings *warnings, hs_device *device,
                       hs_error *why_not);
// Selects the wanted GPU or, with HS_UNSET, the first usable one. Returns HS_BAD_INPUT if there is none.
hs_status hs_device_take_gpu(int wanted, hs_precision precision, const hs_warnings *warnings, hs_device *device,
                             hs_error *error);
// Records the requested device without querying the driver, which leaves the choice to a later run.
void hs_device_postpone(hs_device_choice choice, hs_device *device);

// Sets `gpu_sharers`. All ranks must call it together, including those on the CPU.
hs_status hs_device_count_sharers(hs_comm *comm, hs_device *device, hs_error *error);
