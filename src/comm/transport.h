// The operations that comm.c needs from a message-passing library. An error in the library itself aborts every rank at
// once.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int rank, ranks;
    int node_rank, node_ranks; // this rank's index among, and the number of, the launch's processes on this node
    int core_sharers;          // ranks that may run on the same cores, this one included
    bool device_buffers;       // MPI can send from and receive into GPU memory
} hs_rank_info;

// In a halo exchange, each pair of neighbours or of buffers is (low side, high side).
enum { HS_NO_RANK = -1 };
typedef struct {
    void *out[2], *in[2];
} hs_halo_buffers;

typedef struct hs_connection hs_connection;

typedef struct {
    hs_status (*open)(uint64_t key, hs_connection **connection, hs_rank_info *rank_info, int *launched,
                      hs_error *error);
    void (*close)(hs_connection *connection);
    // An all-gather of `bytes` bytes from each rank. While it waits, a rank that has `has_failed` answers its
    // neighbours' halo exchanges with empty messages, so that they do not block.
    void (*allgather_headers)(hs_connection *connection, const void *own, int bytes, void *all, bool has_failed);
    // An in-place all-gather. On entry, each rank r has put its counts[r] bytes at offsets[r] in `all`.
    void (*gather)(hs_connection *connection, void *all, const int *counts, const int *offsets);
    void (*broadcast)(hs_connection *connection, int from, void *data, int bytes);
    void (*send)(hs_connection *connection, int rank, const void *data, int bytes);
    void (*receive)(hs_connection *connection, int rank, void *data, int bytes);
    void (*start_exchange)(hs_connection *connection, const int neighbours[2], const hs_halo_buffers *buffers,
                           int bytes);
    bool (*finish_exchange)(hs_connection *connection); // returns false if a neighbour has failed
} hs_transport;

// Null in a build without MPI.
extern const hs_transport *const hs_mpi_transport;
