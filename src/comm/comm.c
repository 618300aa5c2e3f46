#include "comm/comm.h"

#include "base/grid.h"
#include "base/memory.h"
#include "comm/launch.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PAYLOAD_BYTES = 64, PIECE_BYTES = 1 << 30 };

// Every collective call begins with an all-gather of these headers, which tells each rank whether any has failed. A
// small payload travels in the header itself.
typedef struct {
    int64_t status;
    union {
        char bytes[PAYLOAD_BYTES];
        int64_t count;
    } payload;
} collective_header;

struct hs_comm {
    hs_connection *connection;
    hs_rank_info rank_info;
    hs_pool pool;
    collective_header *headers; // from the last collective call, indexed by rank
    int *counts, *offsets;
    bool neighbour_failed; // a neighbour failed during a halo exchange
    hs_status failure;     // a failure that all ranks already know of, or HS_OK
    hs_error failure_error;
};

static hs_status join(hs_comm *comm, uint64_t key, const hs_launch *launch, const hs_warnings *warnings,
                      hs_error *error) {
    int launched = 0;
    HS_TRY(hs_mpi_transport->open(key, &comm->connection, &comm->rank_info, &launched, error));
    if (launched == 1 && launch->processes > 1 && launch->first)
        hs_warn(warnings, NULL, "each process runs on its own, since the launcher belongs to another MPI library");
    if (launch->buffers != HS_BUFFERS_AUTO) comm->rank_info.device_buffers = launch->buffers == HS_BUFFERS_DEVICE;
    HS_POOL_NEW(&comm->pool, comm->headers, comm->rank_info.ranks, error);
    HS_POOL_NEW(&comm->pool, comm->counts, comm->rank_info.ranks, error);
    HS_POOL_NEW(&comm->pool, comm->offsets, comm->rank_info.ranks, error);
    return HS_OK;
}

// If joining fails, MPI is not finalised, which makes the launcher end the other ranks.
hs_status hs_comm_open(uint64_t key, const hs_warnings *warnings, hs_comm **comm, hs_error *error) {
    hs_launch launch;
    *comm = NULL;
    const hs_status asked = hs_launch_find(&launch, error);
    if (launch.processes == 1) return asked;
    if (!hs_mpi_transport) {
        if (launch.first)
            hs_warn(warnings, NULL, "each process runs on its own, since this heatsim was built without MPI");
        return asked;
    }
    hs_comm *made = calloc(1, sizeof *made);
    if (!made) return HS_OUT_OF_MEMORY(error);
    const hs_status status = join(made, key, &launch, warnings, error);
    if (status != HS_OK) {
        hs_pool_free(&made->pool);
        free(made);
        return status;
    }
    *comm = made;
    return hs_comm_agree(made, asked, error);
}

void hs_comm_close(hs_comm *comm) {
    if (!comm) return;
    hs_mpi_transport->close(comm->connection);
    hs_pool_free(&comm->pool);
    free(comm);
}

hs_rank_info hs_comm_rank_info(const hs_comm *comm) {
    return comm ? comm->rank_info : (hs_rank_info){.ranks = 1, .node_ranks = 1, .core_sharers = 1};
}

static void share_first_failure(hs_comm *comm, const hs_error *own) {
    int first = 0, failed = 0;
    for (int rank = comm->rank_info.ranks - 1; rank >= 0; rank--)
        if (comm->headers[rank].status != HS_OK) first = rank, failed++;
    if (!failed) return;
    comm->failure = (hs_status)comm->headers[first].status;
    if (first == comm->rank_info.rank) comm->failure_error = *own;
    hs_mpi_transport->broadcast(comm->connection, first, &comm->failure_error, sizeof comm->failure_error);
    if (comm->failure == HS_FAILED && first > 0)
        hs_error_set(&comm->failure_error, NULL, "%s (on rank %d%s)", comm->failure_error.message, first,
                     failed > 1 ? " and others" : "");
}

static hs_status exchange_headers(hs_comm *comm, hs_status status, const void *payload, size_t bytes, hs_error *error) {
    if (comm->failure == HS_OK) {
        collective_header own = {.status = comm->neighbour_failed ? HS_OK : status};
        if (bytes) memcpy(&own.payload, payload, bytes);
        hs_mpi_transport->allgather_headers(comm->connection, &own, sizeof own, comm->headers, status != HS_OK);
        share_first_failure(comm, error);
    }
    if (comm->failure != HS_OK) *error = comm->failure_error;
    return comm->failure;
}

hs_status hs_comm_agree(hs_comm *comm, hs_status status, hs_error *error) {
    if (!hs_comm_is_parallel(comm) || (comm->failure != HS_OK && status != HS_OK)) return status;
    return exchange_headers(comm, status, NULL, 0, error);
}

// Splits a message into pieces, because MPI takes its counts as ints.
#define EACH_PIECE(bytes)                                                                                              \
    for (size_t done = 0, piece = 0; (piece = (size_t)hs_min((int64_t)((bytes)-done), PIECE_BYTES)); done += piece)

static void broadcast(hs_comm *comm, int from, void *data, size_t bytes) {
    EACH_PIECE(bytes) hs_mpi_transport->broadcast(comm->connection, from, (char *)data + done, (int)piece);
}

void hs_comm_send(hs_comm *comm, int rank, const void *data, size_t bytes) {
    EACH_PIECE(bytes) hs_mpi_transport->send(comm->connection, rank, (const char *)data + done, (int)piece);
}

void hs_comm_receive(hs_comm *comm, int rank, void *data, size_t bytes) {
    EACH_PIECE(bytes) hs_mpi_transport->receive(comm->connection, rank, (char *)data + done, (int)piece);
}

hs_status hs_comm_broadcast(hs_comm *comm, void *data, size_t bytes, hs_error *error) {
    HS_TRY(hs_comm_agree(comm, HS_OK, error));
    if (hs_comm_is_parallel(comm)) broadcast(comm, 0, data, bytes);
    return HS_OK;
}

hs_status hs_comm_relay(hs_comm *comm, void *data, size_t bytes, hs_relay_step *turn, void *context, hs_error *error) {
    const hs_rank_info rank_info = hs_comm_rank_info(comm);
    HS_TRY(hs_comm_agree(comm, HS_OK, error));
    if (rank_info.rank > 0) hs_comm_receive(comm, rank_info.rank - 1, data, bytes);
    turn(context, data);
    if (rank_info.rank + 1 < rank_info.ranks) hs_comm_send(comm, rank_info.rank + 1, data, bytes);
    if (rank_info.ranks > 1) broadcast(comm, rank_info.ranks - 1, data, bytes);
    return HS_OK;
}

typedef struct {
    const char *later;
    int64_t count;
    size_t size;
    hs_merge *merge;
} reduction;

static void reduce_into(void *context, void *items) {
    const reduction *own = context;
    for (size_t i = 0; i < (size_t)own->count; i++)
        own->merge((char *)items + i * own->size, own->later + i * own->size);
}

hs_status hs_comm_reduce(hs_comm *comm, void *items, int64_t count, size_t size, hs_merge *merge, hs_error *error) {
    const size_t bytes = (size_t)count * size;
    if (!hs_comm_is_parallel(comm) || !bytes) return HS_OK;
    if (bytes <= PAYLOAD_BYTES) {
        HS_TRY(exchange_headers(comm, HS_OK, items, bytes, error));
        memcpy(items, &comm->headers[0].payload, bytes);
        for (int rank = 1; rank < comm->rank_info.ranks; rank++)
            reduce_into(&(reduction){comm->headers[rank].payload.bytes, count, size, merge}, items);
        return HS_OK;
    }
    char *own = malloc(bytes);
    if (!own) return HS_OUT_OF_MEMORY(error);
    memcpy(own, items, bytes);
    const hs_status status = hs_comm_relay(comm, items, bytes, reduce_into,
                                           &(reduction){own, comm->rank_info.rank ? count : 0, size, merge}, error);
    free(own);
    return status;
}

static void add(void *into, const void *later) {
    *(int64_t *)into += *(const int64_t *)later;
}

static void take_greater(void *into, const void *later) {
    *(double *)into = fmax(*(double *)into, *(const double *)later);
}

static void take_either(void *into, const void *later) {
    *(unsigned char *)into |= *(const unsigned char *)later;
}

hs_status hs_comm_add(hs_comm *comm, int64_t *numbers, int64_t count, hs_error *error) {
    return hs_comm_reduce(comm, numbers, count, sizeof *numbers, add, error);
}

hs_status hs_comm_max(hs_comm *comm, double *numbers, int64_t count, hs_error *error) {
    return hs_comm_reduce(comm, numbers, count, sizeof *numbers, take_greater, error);
}

hs_status hs_comm_range(hs_comm *comm, double *lowest, double *highest, hs_error *error) {
    double ends[] = {-*lowest, *highest};
    HS_TRY(hs_comm_max(comm, ends, 2, error));
    *lowest = -ends[0];
    *highest = ends[1];
    return HS_OK;
}

hs_status hs_comm_or(hs_comm *comm, void *bits, size_t bytes, hs_error *error) {
    return hs_comm_reduce(comm, bits, (int64_t)bytes, 1, take_either, error);
}

hs_status hs_comm_any(hs_comm *comm, bool *flag, hs_error *error) {
    return hs_comm_or(comm, flag, sizeof *flag, error);
}

// Works out each rank's count and offset for the gather. *bytes is this rank's size on entry, and the total on return.
static hs_status plan_gather(hs_comm *comm, int64_t *bytes, hs_error *error) {
    HS_TRY(exchange_headers(comm, HS_OK, bytes, sizeof *bytes, error));
    *bytes = 0;
    for (int rank = 0; rank < comm->rank_info.ranks; rank++) {
        comm->offsets[rank] = (int)*bytes;
        comm->counts[rank] = (int)comm->headers[rank].payload.count;
        *bytes += comm->headers[rank].payload.count;
        if (*bytes > INT_MAX)
            return HS_FAIL(error,
                           "the model is too intricate to share among ranks: a list that each needs exceeds 2 GiB");
    }
    return HS_OK;
}

hs_status hs_comm_allgather(hs_comm *comm, const void *items, int64_t *count, size_t size, void **all,
                            hs_error *error) {
    const bool shared = hs_comm_is_parallel(comm);
    const int64_t own = *count * (int64_t)size;
    int64_t bytes = own;
    *all = NULL;
    if (shared) HS_TRY(plan_gather(comm, &bytes, error));
    *all = malloc((size_t)bytes + 1);
    if (!*all) return HS_OUT_OF_MEMORY(error);
    if (own) memcpy((char *)*all + (shared ? comm->offsets[comm->rank_info.rank] : 0), items, (size_t)own);
    HS_TRY(hs_comm_agree(comm, HS_OK, error));
    if (shared) hs_mpi_transport->gather(comm->connection, *all, comm->counts, comm->offsets);
    *count = bytes / (int64_t)size;
    return HS_OK;
}

void hs_comm_start_exchange(hs_comm *comm, const int neighbours[2], const hs_halo_buffers *buffers, size_t bytes) {
    hs_mpi_transport->start_exchange(comm->connection, neighbours, buffers, (int)bytes);
}

hs_status hs_comm_finish_exchange(hs_comm *comm, hs_error *error) {
    if (hs_mpi_transport->finish_exchange(comm->connection)) return HS_OK;
    comm->neighbour_failed = true;
    return HS_FAIL(error, "another rank has failed");
}
