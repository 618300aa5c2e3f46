// One subdomain of the linear explicit stepper: an engine that steps a window of the grid, with its coefficients and
// loads.
#pragma once

#include "physics/snapshot.h"
#include "solve/load_batch.h"
#include "solve/workspace.h"

// It must start zeroed, must not move in memory, and must be closed even after a failure.
typedef struct {
    const hs_backend *backend;
    hs_engine *engine;
    bool uniform;
    hs_lowering lowering;
    hs_channels channels;
    hs_load_batch *load_batch;
    hs_range kept; // the layers whose results it provides; any others are its halo
} hs_subdomain;

hs_engine_spec hs_subdomain_spec(const hs_problem *problem, const hs_window *window, const hs_placement *placement);

// The kept layers start from the snapshot's fields.
hs_status hs_subdomain_open(const hs_model *model, const hs_placement *placement, const hs_window *window,
                            hs_range kept, const hs_snapshot *start, hs_subdomain *subdomain, hs_error *error);
void hs_subdomain_close(hs_subdomain *subdomain);

// Converts a range of the grid's layers to a box in the window's indices. The box excludes the periodic halos.
hs_box hs_subdomain_layers(const hs_subdomain *subdomain, hs_range layers);

// Sets the coefficients for steps of this length, unless they are set already.
hs_status hs_subdomain_prepare(hs_subdomain *subdomain, double step_size, hs_error *error);
// Takes steps starting from the state's step, and adds to *energy the heat that the sources give the whole solid during
// them. The device may still be working when it returns.
hs_status hs_subdomain_advance(hs_subdomain *subdomain, const hs_state *state, int64_t steps, double *energy,
                               hs_error *error);
// Sets the kept layers from the snapshot.
hs_status hs_subdomain_write(hs_subdomain *subdomain, const hs_snapshot *start, hs_error *error);
// Starts copying the kept layers into the snapshot. The back end's end_read finishes the copy.
hs_status hs_subdomain_begin_read(hs_subdomain *subdomain, hs_snapshot *snapshot, hs_error *error);
