// A back end's algebra, opened on a device.
#pragma once

#include "backend.h"

// Where and how to run: the back end, and the parts of hs_engine_spec that do not come from the problem.
typedef struct {
    const hs_backend *backend;
    int device, threads;
    hs_isa isa;
    bool reference;
} hs_placement;

typedef struct {
    const hs_algebra *algebra;
    hs_space *space;
} hs_workspace;

// Points `pointer` at `count` items on the device, zeroed or copied from the host, or returns from the calling
// function.
#define HS_DEVICE_COPY(work, pointer, from, count, error)                                                              \
    do {                                                                                                               \
        void *made_ = NULL;                                                                                            \
        HS_TRY(hs_device_array(work, from, (size_t)(count) * sizeof *(pointer), &made_, error));                       \
        (pointer) = made_;                                                                                             \
    } while (0)
#define HS_DEVICE_NEW(work, pointer, count, error) HS_DEVICE_COPY(work, pointer, NULL, count, error)

static inline hs_status hs_upload(const hs_workspace *work, void *to, const void *from, size_t bytes, hs_error *error) {
    return work->algebra->upload(work->space, to, from, bytes, error);
}

static inline hs_status hs_download(const hs_workspace *work, void *to, const void *from, size_t bytes,
                                    hs_error *error) {
    return work->algebra->download(work->space, to, from, bytes, error);
}

static inline hs_status hs_device_array(const hs_workspace *work, const void *from, size_t bytes, void **array,
                                        hs_error *error) {
    HS_TRY(work->algebra->allocate(work->space, bytes, array, error));
    return from ? hs_upload(work, *array, from, bytes, error) : HS_OK;
}

// With `totals` not null, also waits for what this and the tasks before it have gathered.
static inline hs_status hs_run(const hs_workspace *work, const hs_task *task, hs_totals *totals, hs_error *error) {
    HS_TRY(work->algebra->run(work->space, task, error));
    return totals ? work->algebra->collect(work->space, totals, error) : HS_OK;
}
