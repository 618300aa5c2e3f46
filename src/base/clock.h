#pragma once

#include <time.h>

// Seconds of wall time since some moment.
static inline double hs_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
