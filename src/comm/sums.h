// Sums over the grid that have the same bits on any number of ranks. Each rank works out its own terms while the others
// do, and they are then added in the order in which one rank alone would have met them.
#pragma once

#include "base/memory.h"
#include "comm/comm.h"

typedef struct {
    int64_t sum;
    double value;
} hs_sum_term;

typedef struct {
    hs_comm *comm;
    double *totals;
    int64_t count;
    bool waits, out_of_memory; // for the ranks before it; while doing so
    HS_LIST(hs_sum_term) terms;
} hs_sums;

// `sums` is to be freed whatever happens.
hs_status hs_sums_start(hs_comm *comm, int64_t count, hs_sums *sums, hs_error *error);
void hs_sums_keep(hs_sums *sums, hs_sum_term term);
static inline void hs_sums_add(hs_sums *sums, int64_t sum, double value) {
    if (sums->waits)
        hs_sums_keep(sums, (hs_sum_term){sum, value});
    else
        sums->totals[sum] += value;
}
// Completes the totals, on every rank.
hs_status hs_sums_finish(hs_sums *sums, hs_error *error);
void hs_sums_free(hs_sums *sums);
