// The processes, or ranks, that share a run. A null hs_comm is a process on its own.
//
// All ranks make the calls that return a status in the same order, on their first thread. A rank that has failed
// makes no more of them, but for one hs_comm_agree, which meets whichever call the others have got to. That call and
// every later one then fail on all ranks, with the first failed rank's message. So HS_TRY never leaves a rank waiting.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct hs_comm hs_comm;

// Joins the processes that a launcher has started with the same `key`. *comm is null if there is no launcher.
// Close it after a failure too.
hs_status hs_comm_open(uint64_t key, const hs_warnings *warnings, hs_comm **comm, hs_error *error);
void hs_comm_close(hs_comm *comm); // accepts null

typedef struct {
    int rank, ranks;
    int node_rank, node_ranks; // among the launch's processes that share this one's memory
    int core_sharers;          // ranks that may run on the same cores, this one included
    bool device_buffers;       // messages may lie in a GPU's memory
} hs_seat;

hs_seat hs_comm_seat(const hs_comm *comm);
static inline bool hs_comm_is_shared(const hs_comm *comm) {
    return hs_comm_seat(comm).ranks > 1;
}
static inline bool hs_comm_is_first(const hs_comm *comm) {
    return hs_comm_seat(comm).rank == 0;
}

// Takes this rank's outcome, and gives that of all.
hs_status hs_comm_agree(hs_comm *comm, hs_status status, hs_error *error);

// Every rank ends with the first rank's data.
hs_status hs_comm_share(hs_comm *comm, void *data, size_t bytes, hs_error *error);
// The ranks take turns, in order. Each gets `data` as the one before left it, and all end with the last one's.
typedef void hs_turn(void *context, void *data);
hs_status hs_comm_relay(hs_comm *comm, void *data, size_t bytes, hs_turn *turn, void *context, hs_error *error);

// Merges the ranks' items one by one, in the order of the ranks, so all end with the same bits.
typedef void hs_merge(void *into, const void *later);
hs_status hs_comm_fold(hs_comm *comm, void *items, int64_t count, size_t size, hs_merge *merge, hs_error *error);
hs_status hs_comm_add(hs_comm *comm, int64_t *numbers, int64_t count, hs_error *error);
hs_status hs_comm_max(hs_comm *comm, double *numbers, int64_t count, hs_error *error);
hs_status hs_comm_range(hs_comm *comm, double *lowest, double *highest, hs_error *error);
hs_status hs_comm_any(hs_comm *comm, bool *flag, hs_error *error);

// Joins the lists of the ranks, in order. *all is to be freed whatever happens, and *count becomes its length.
hs_status hs_comm_gather(hs_comm *comm, const void *items, int64_t *count, size_t size, void **all, hs_error *error);

// ---- Between two ranks that have just agreed. These wait until the data may be used again.

void hs_comm_send(hs_comm *comm, int rank, const void *data, size_t bytes);
void hs_comm_receive(hs_comm *comm, int rank, void *data, size_t bytes);

// ---- Between neighbours. Pairs are (low, high).

enum { HS_NO_RANK = -1 };
typedef struct {
    void *out[2], *in[2];
} hs_mailbox;

// Each start is followed by its finish, whatever fails in between.
void hs_comm_start_swap(hs_comm *comm, const int neighbours[2], const hs_mailbox *mail, size_t bytes);
hs_status hs_comm_finish_swap(hs_comm *comm, hs_error *error);
