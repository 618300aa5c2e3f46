// Communication among the processes, or ranks, that share a run. A null hs_comm stands for a single process.
//
// The functions that return a status are collective: all ranks must call them in the same order, on their main thread.
// A rank that has failed calls only one more, hs_comm_agree, which pairs up with whichever collective call the other
// ranks have reached. That call and every later one then fail on all ranks, with the message of the lowest rank that
// failed. An early return through HS_TRY therefore never leaves another rank waiting.
#pragma once

#include "base/scoped.h"
#include "comm/transport.h"

typedef struct hs_comm hs_comm;

// Joins the processes of this launch that pass the same `key`. *comm is null if there is no launcher. Call
// hs_comm_close even if this fails.
hs_status hs_comm_open(uint64_t key, const hs_warnings *warnings, hs_comm **comm, hs_error *error);
void hs_comm_close(hs_comm *comm); // accepts null

hs_rank_info hs_comm_rank_info(const hs_comm *comm);
static inline bool hs_comm_is_parallel(const hs_comm *comm) {
    return hs_comm_rank_info(comm).ranks > 1;
}
static inline bool hs_comm_is_first(const hs_comm *comm) {
    return hs_comm_rank_info(comm).rank == 0;
}

// Combines the ranks' statuses, so that all ranks fail if any has failed.
hs_status hs_comm_agree(hs_comm *comm, hs_status status, hs_error *error);

// Copies the first rank's `data` to every rank.
hs_status hs_comm_broadcast(hs_comm *comm, void *data, size_t bytes, hs_error *error);
// Runs `turn` on each rank in order. Each rank receives `data` as the previous one left it, and all end with the last
// rank's version.
typedef void hs_relay_step(void *context, void *data);
hs_status hs_comm_relay(hs_comm *comm, void *data, size_t bytes, hs_relay_step *turn, void *context, hs_error *error);

// An all-reduce over arrays of `count` items. Corresponding items are merged in rank order, so that every rank ends
// with the same bits.
typedef void hs_merge(void *into, const void *later);
hs_status hs_comm_reduce(hs_comm *comm, void *items, int64_t count, size_t size, hs_merge *merge, hs_error *error);
hs_status hs_comm_add(hs_comm *comm, int64_t *numbers, int64_t count, hs_error *error);
hs_status hs_comm_max(hs_comm *comm, double *numbers, int64_t count, hs_error *error);
hs_status hs_comm_range(hs_comm *comm, double *lowest, double *highest, hs_error *error);
hs_status hs_comm_or(hs_comm *comm, void *bits, size_t bytes, hs_error *error);
hs_status hs_comm_any(hs_comm *comm, bool *flag, hs_error *error);

// Concatenates the ranks' lists in rank order, and gives the result to every rank. *count is this rank's number of
// items on entry, and the total on return. The caller frees *all, even if this fails.
hs_status hs_comm_allgather(hs_comm *comm, const void *items, int64_t *count, size_t size, void **all, hs_error *error);

// ---- Point-to-point messages, for use only just after a successful hs_comm_agree. These block until the buffer may be
// used again.

void hs_comm_send(hs_comm *comm, int rank, const void *data, size_t bytes);
void hs_comm_receive(hs_comm *comm, int rank, void *data, size_t bytes);

// ---- Halo exchange between neighbouring ranks.

// Every start must be followed by a finish, even if something fails in between.
void hs_comm_start_exchange(hs_comm *comm, const int neighbours[2], const hs_halo_buffers *buffers, size_t bytes);
hs_status hs_comm_finish_exchange(hs_comm *comm, hs_error *error);
