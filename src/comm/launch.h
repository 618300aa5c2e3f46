// Whether a launcher such as mpirun or srun started this process. Only then is MPI started, which takes a while.
#pragma once

#include "base/error.h"

#include <stdbool.h>

typedef enum { HS_BUFFERS_AUTO, HS_BUFFERS_HOST, HS_BUFFERS_DEVICE } hs_buffers;

typedef struct {
    int processes; // zero if the launcher does not say; one if there is none, or HEATSIM_MPI is "off"
    bool first;
    hs_buffers buffers; // as HEATSIM_MPI asks
} hs_launch;

// Fills in *launch even if HEATSIM_MPI is refused, so that the ranks can meet and say so once.
hs_status hs_launch_find(hs_launch *launch, hs_error *error);
