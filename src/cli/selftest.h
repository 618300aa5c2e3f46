// Implements `heatsim devices --test`. Each family of kernels does a small job on a GPU and on the CPU, and the results
// are compared.
#pragma once

#include "run/device.h"

typedef enum {
    HS_TEST_SAME_BITS,
    HS_TEST_WITHIN_TOLERANCE, // allowed only where the devices add sums in different orders
    HS_TEST_DIFFERENT,
    HS_TEST_SKIPPED, // the card has too little shared memory for the kernel, and never runs it
} hs_test_outcome;

typedef struct {
    const char *family;
    hs_precision precision;
    int dimensions;
    int64_t cells[3];
    hs_test_outcome outcome;
    double rate; // cell updates a second; NaN if it was skipped, or failed
} hs_test_result;

typedef struct {
    int gpu;
    int size; // the side of the 2D grids; a kernel that needs a larger grid gets one
    const hs_warnings *warnings;
    // Called with each result as soon as it is ready.
    void (*report)(void *context, const hs_test_result *result);
    void *context;
} hs_test_plan;

// Chooses a grid size that keeps the test brief. It is large unless a debugging tool or an emulator slows the GPU.
hs_status hs_test_choose_size(int gpu, int *size, hs_error *error);
// Tests the kernels of linear explicit runs, and the one that samples the field for the window.
hs_status hs_test_stencils(const hs_test_plan *plan, hs_error *error);
// Tests the kernels of steady, implicit and nonlinear runs.
hs_status hs_test_solvers(const hs_test_plan *plan, hs_error *error);

// Hashes an index to a pseudo-random number from 0 to 1.
static inline double hs_test_noise(int64_t index) {
    const uint64_t mixed = (uint64_t)index * (uint64_t)(index + 12345) * 0x9e3779b97f4a7c15U;
    return (double)(mixed >> 40) * 0x1p-24;
}
