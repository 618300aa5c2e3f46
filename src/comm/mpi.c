// The transport on MPI 3. Only the first thread calls it.
#include "base/clock.h"
#include "comm/transport.h"

#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// The standard has no such question. Open MPI and MPICH both answer this one; with any other library it is null.
// NOLINTNEXTLINE(readability-redundant-declaration): MPICH declares it too, but not as weak
extern int MPIX_Query_cuda_support(void) __attribute__((weak));

// A swap's tag is the side that it leaves by.
enum { TAG_LOW, TAG_HIGH, TAG_PLAIN };
// A rank that has waited this long for the others stops spinning.
static const double PATIENCE_SECONDS = 0.02;

struct hs_wires {
    MPI_Comm ranks;
    MPI_Request swap[4]; // receives, then sends
    bool expected[2];
};

// MPI's state is undefined after an error, so there is nothing to return to. The run's files are safe from a kill.
static void check(int result, const char *call) {
    if (result == MPI_SUCCESS) return;
    char text[MPI_MAX_ERROR_STRING] = "";
    (void)MPI_Error_string(result, text, &(int){0});
    fprintf(stderr, "error: MPI failed in %s: %s\n", call, text);
    (void)MPI_Abort(MPI_COMM_WORLD, HS_FAILED);
    abort();
}
#define MPI(function, ...) check(MPI_##function(__VA_ARGS__), "MPI_" #function)

// Yielding lets more ranks than cores make progress.
static void wait_for(int count, MPI_Request *requests, MPI_Status *statuses) {
    for (int done = 0;; sched_yield()) {
        MPI(Testall, count, requests, &done, statuses);
        if (done) return;
    }
}

static void wait_for_one(MPI_Request *request) {
    MPI_Status status;
    wait_for(1, request, &status);
}

// Splits off the ranks that have this one's key.
static hs_status split_by(MPI_Comm ranks, uint64_t key, MPI_Comm *alike, hs_error *error) {
    int count = 0, first = 0;
    MPI(Comm_size, ranks, &count);
    uint64_t *keys = calloc((size_t)count, sizeof *keys);
    if (!keys) return HS_OUT_OF_MEMORY(error);
    MPI(Allgather, &key, 1, MPI_UINT64_T, keys, 1, MPI_UINT64_T, ranks);
    while (first + 1 < count && keys[first] != key) first++;
    free(keys);
    MPI(Comm_split, ranks, first, 0, alike);
    return HS_OK;
}

static uint64_t first_core(void) {
    cpu_set_t cores;
    uint64_t core = 0;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 0;
    while (core + 1 < CPU_SETSIZE && !CPU_ISSET(core, &cores)) core++;
    return core;
}

// Before version 5, Open MPI says whether it was built for CUDA, even where that is turned off.
static bool takes_device_buffers(void) {
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
    return false;
#else
    return MPIX_Query_cuda_support && MPIX_Query_cuda_support();
#endif
}

// A node is shared with the launch's other runs too.
static hs_status find_seat(MPI_Comm ranks, hs_seat *seat, hs_error *error) {
    MPI_Comm node, cores;
    MPI(Comm_rank, ranks, &seat->rank);
    MPI(Comm_size, ranks, &seat->ranks);
    MPI(Comm_split_type, MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI(Comm_rank, node, &seat->node_rank);
    MPI(Comm_size, node, &seat->node_ranks);
    HS_TRY(split_by(node, first_core(), &cores, error));
    MPI(Comm_size, cores, &seat->core_sharers);
    MPI(Comm_free, &cores);
    MPI(Comm_free, &node);
    seat->device_buffers = takes_device_buffers();
    return HS_OK;
}

static hs_status open_wires(uint64_t key, hs_wires **wires, hs_seat *seat, int *launched, hs_error *error) {
    int threading = 0;
    MPI(Init_thread, NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI(Comm_set_errhandler, MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (threading < MPI_THREAD_FUNNELED) return HS_FAIL(error, "this MPI library does not allow threads");
    *wires = calloc(1, sizeof **wires);
    if (!*wires) return HS_OUT_OF_MEMORY(error);
    MPI(Comm_size, MPI_COMM_WORLD, launched);
    HS_TRY(split_by(MPI_COMM_WORLD, key, &(*wires)->ranks, error));
    return find_seat((*wires)->ranks, seat, error);
}

static void close_wires(hs_wires *wires) {
    MPI(Comm_free, &wires->ranks);
    check(MPI_Finalize(), "MPI_Finalize");
    free(wires);
}

static void send_bytes(hs_wires *wires, int rank, int tag, const void *data, int bytes) {
    MPI_Request request;
    MPI(Isend, data, bytes, MPI_BYTE, rank, tag, wires->ranks, &request);
    wait_for_one(&request);
}

static void decline_swap(hs_wires *wires, int tag) {
    int waiting = 0, bytes = 0;
    MPI_Status found;
    MPI(Iprobe, MPI_ANY_SOURCE, tag, wires->ranks, &waiting, &found);
    if (!waiting) return;
    MPI(Get_count, &found, MPI_BYTE, &bytes);
    void *unwanted = malloc((size_t)bytes + 1);
    check(unwanted ? MPI_SUCCESS : MPI_ERR_NO_MEM, "a failed rank");
    MPI(Recv, unwanted, bytes, MPI_BYTE, found.MPI_SOURCE, tag, wires->ranks, MPI_STATUS_IGNORE);
    free(unwanted);
    send_bytes(wires, found.MPI_SOURCE, !tag, NULL, 0);
}

static void meet(hs_wires *wires, const void *own, int bytes, void *all, bool given_up) {
    const double impatient = hs_clock() + PATIENCE_SECONDS;
    MPI_Request request;
    MPI(Iallgather, own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, wires->ranks, &request);
    for (int done = 0;; (void)(hs_clock() < impatient ? sched_yield() : usleep(200))) {
        MPI(Test, &request, &done, MPI_STATUS_IGNORE);
        if (done) return;
        for (int tag = TAG_LOW; given_up && tag <= TAG_HIGH; tag++) decline_swap(wires, tag);
    }
}

static void gather(hs_wires *wires, void *all, const int *counts, const int *offsets) {
    MPI_Request request;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the library's own constant
    MPI(Iallgatherv, MPI_IN_PLACE, 0, MPI_BYTE, all, counts, offsets, MPI_BYTE, wires->ranks, &request);
    wait_for_one(&request);
}

static void broadcast(hs_wires *wires, int from, void *data, int bytes) {
    MPI_Request request;
    MPI(Ibcast, data, bytes, MPI_BYTE, from, wires->ranks, &request);
    wait_for_one(&request);
}

static void send_plain(hs_wires *wires, int rank, const void *data, int bytes) {
    send_bytes(wires, rank, TAG_PLAIN, data, bytes);
}

static void receive_plain(hs_wires *wires, int rank, void *data, int bytes) {
    MPI_Request request;
    MPI(Irecv, data, bytes, MPI_BYTE, rank, TAG_PLAIN, wires->ranks, &request);
    wait_for_one(&request);
}

static void start_swap(hs_wires *wires, const int neighbours[2], const hs_mailbox *mail, int bytes) {
    for (int side = 0; side < 2; side++) {
        wires->expected[side] = neighbours[side] != HS_NO_RANK;
        const int rank = wires->expected[side] ? neighbours[side] : MPI_PROC_NULL;
        const int count = wires->expected[side] ? bytes : 0;
        MPI(Irecv, mail->in[side], count, MPI_BYTE, rank, !side, wires->ranks, &wires->swap[side]);
        MPI(Isend, mail->out[side], count, MPI_BYTE, rank, side, wires->ranks, &wires->swap[2 + side]);
    }
}

static bool finish_swap(hs_wires *wires) {
    MPI_Status statuses[4];
    wait_for(4, wires->swap, statuses);
    for (int side = 0; side < 2; side++) {
        int bytes = 0;
        MPI(Get_count, &statuses[side], MPI_BYTE, &bytes);
        if (wires->expected[side] && !bytes) return false;
    }
    return true;
}

const hs_transport *const hs_mpi_transport = &(const hs_transport){
    open_wires, close_wires, meet, gather, broadcast, send_plain, receive_plain, start_swap, finish_swap};
