// The choice of a device.
#pragma once

#include "solve/explicit.h"

typedef struct {
    hs_placement placement;
    char id[24];           // "cpu" or "cuda:N"
    bool is_any_gpu;       // the choice left open which one
    char description[360]; // for people
    int node_ranks;        // that share the host
    hs_error why_not_gpu;  // if "auto" took the CPU; else empty
} hs_device;

// For the calling thread's parallel loops, unless the number is zero.
void hs_device_use_threads(int threads);
// Does that too. The ranks of a node share out its usable GPUs and its cores.
hs_status hs_device_choose(hs_device_choice choice, int threads, hs_precision precision, hs_seat seat,
                           hs_device *device, hs_error *error);
