// Advances a model in time on a device. It uses the linear explicit stepper where that applies, and otherwise the
// adaptive Runge-Kutta stepper, which has error control.
#pragma once

#include "solve/adaptive_rk.h"
#include "solve/linear_explicit.h"

// Only one of the two is set. It must start zeroed, and must be freed even after a failure.
typedef struct {
    hs_linear_explicit *linear_explicit;
    hs_adaptive_rk *adaptive_rk;
    hs_precision precision; // of its fields
} hs_stepper;

// Starts from the snapshot's fields. The schedule and the warnings must outlive the stepper.
hs_status hs_stepper_create(const hs_schedule *schedule, const hs_placement *placement, const hs_warnings *warnings,
                            const hs_snapshot *start, hs_stepper *stepper, hs_error *error);
void hs_stepper_free(hs_stepper *stepper);
// Resets the fields to those of a snapshot, which must have the same reference temperature.
hs_status hs_stepper_restart(const hs_stepper *stepper, const hs_grid *grid, const hs_snapshot *start, hs_error *error);
// Returns the steps in one kernel pass. Advancing is fastest by a multiple of this.
int hs_stepper_pass(const hs_stepper *stepper);

// Prepares the stepper for the step size of the state's stretch.
hs_status hs_stepper_prepare(const hs_stepper *stepper, const hs_state *state, hs_error *error);
// Takes up to `steps` steps of that stretch. Under error control it may return early, even between the substeps of one
// step, and it always returns at the end of the stretch and on reaching the time `until`.
hs_status hs_stepper_advance(const hs_stepper *stepper, hs_state *state, int64_t steps, double until, hs_error *error);

// Dense output. `interpolate` takes a snapshot that holds the current state, moves it back to a time within the latest
// step, and fills all its fields except the peak. The interpolation is linear in the enthalpy, and its error is smaller
// than the step's own. Under error control the latest step may be a substep. A linear explicit stepper needs a call of
// `keep` before the step, to save the field. No read of a snapshot may be under way.
hs_status hs_stepper_keep(const hs_stepper *stepper, const hs_state *state, hs_error *error);
hs_status hs_stepper_interpolate(const hs_stepper *stepper, double time, hs_snapshot *snapshot, hs_error *error);

// Copies the stored temperature offsets of a few spans of this rank's cells into `values`, one span after another.
hs_status hs_stepper_gather(const hs_stepper *stepper, const hs_span *spans, int64_t count, void *values,
                            hs_error *error);

// Holds cells at the temperatures that the caller has just written, for one advance by one step, so that they act on
// the other cells as fixed temperatures. If steps are subdivided, that advance returns after one substep. The caller
// must then release the cells, even after a failure.
hs_status hs_stepper_hold(const hs_stepper *stepper, const hs_held_cells *held, hs_error *error);
hs_status hs_stepper_release(const hs_stepper *stepper, hs_error *error);

// Start and finish copying the fields into a snapshot. end_read may run on another thread, during later steps. Under
// error control, begin_read does the whole copy.
hs_status hs_stepper_begin_read(const hs_stepper *stepper, hs_snapshot *snapshot, hs_error *error);
hs_status hs_stepper_end_read(const hs_stepper *stepper, hs_error *error);

// These serve the viewer; see linear_explicit.h.
hs_status hs_stepper_extremes(const hs_stepper *stepper, const hs_blocks *blocks, const hs_extremes_target *target,
                              hs_error *error);
hs_status hs_stepper_read(const hs_stepper *stepper, hs_box box, void *field, hs_error *error);
hs_status hs_stepper_write(const hs_stepper *stepper, hs_box box, const void *field, hs_error *error);
