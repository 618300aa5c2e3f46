// The explicit stepper for linear models: forward Euler on a back end's stencil kernels.
#pragma once

#include "physics/snapshot.h"
#include "solve/workspace.h"

typedef struct hs_linear_explicit hs_linear_explicit;

// Chooses the halo depth, in layers, for a grid that is cut into one slab for each of `ranks` ranks.
hs_status hs_linear_explicit_halo_depth(const hs_problem *problem, const int64_t cells[3], int ranks,
                                        const hs_placement *placement, int *depth, hs_error *error);
// Estimates the memory needed. It takes no model, so that a model too large to build can be refused.
hs_status hs_linear_explicit_footprint(const hs_problem *problem, const int64_t cells[3], const hs_slab *slab,
                                       const hs_placement *placement, hs_footprint *footprint, hs_error *error);

// Starts from the snapshot's fields. On failure *stepper is null.
hs_status hs_linear_explicit_create(const hs_model *model, const hs_placement *placement, const hs_snapshot *start,
                                    hs_linear_explicit **stepper, hs_error *error);
void hs_linear_explicit_destroy(hs_linear_explicit *stepper); // accepts null
hs_engine_info hs_linear_explicit_describe(const hs_linear_explicit *stepper);

// Sets the coefficients for steps of this length, unless they are set already.
hs_status hs_linear_explicit_prepare(hs_linear_explicit *stepper, double step_size, hs_error *error);
// Takes steps within the state's stretch, and returns when they are done. The stepper must have been prepared for that
// stretch's step size.
hs_status hs_linear_explicit_advance(hs_linear_explicit *stepper, hs_state *state, int64_t steps, hs_error *error);
// Exchanges the halos of a pass and takes no step, for the benchmarks.
hs_status hs_linear_explicit_exchange(hs_linear_explicit *stepper, hs_error *error);

// Start and finish copying the fields into a snapshot. end_read may run on another thread, during later steps.
hs_status hs_linear_explicit_begin_read(hs_linear_explicit *stepper, hs_snapshot *snapshot, hs_error *error);
hs_status hs_linear_explicit_end_read(hs_linear_explicit *stepper, hs_error *error);

// These implement the functions of the same names in stepper.h.
hs_status hs_linear_explicit_keep(hs_linear_explicit *stepper, const hs_state *state, hs_error *error);
hs_status hs_linear_explicit_interpolate(hs_linear_explicit *stepper, double time, hs_snapshot *snapshot,
                                         hs_error *error);
hs_status hs_linear_explicit_gather(hs_linear_explicit *stepper, const hs_span *spans, int64_t count, void *values,
                                    hs_error *error);

// ---- For the viewer. These work only in a run with one rank.

// Calls the back end's `extremes`. The blocks are given in the grid's cell indices, without halos.
hs_status hs_linear_explicit_extremes(hs_linear_explicit *stepper, const hs_blocks *blocks,
                                      const hs_extremes_target *target, hs_error *error);
// Read and write the stored temperature offsets of a box of cells. No read of a snapshot may be under way.
hs_status hs_linear_explicit_read(hs_linear_explicit *stepper, hs_box box, void *field, hs_error *error);
hs_status hs_linear_explicit_write(hs_linear_explicit *stepper, hs_box box, const void *field, hs_error *error);
