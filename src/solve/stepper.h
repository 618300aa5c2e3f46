// A stepper advances a model in time on a device. Each kind is one file that fills in an hs_stepper_table, and
// stepper.c says which kind a scheme takes.
#pragma once

#include "physics/snapshot.h"
#include "solve/workspace.h"

struct hs_schedule; // of solve/schedule.h

// Starts zeroed; the owner frees the list.
typedef struct {
    HS_LIST(int64_t) cells; // their numbers, rising
    double offset;          // the temperature, less the reference
} hs_held_cells;

// `self` is the stepper's own data. A function that is marked optional is null if the stepper has nothing to do in it.
typedef struct {
    hs_state_layout layout;
    // Whether it subdivides steps to meet a tolerance. If not, it takes exactly the steps of the schedule.
    bool controls_error;

    // Sets *self, and starts from the snapshot's arrays. The schedule and the warnings must outlive the stepper.
    hs_status (*create)(const struct hs_schedule *schedule, const hs_placement *placement, const hs_warnings *warnings,
                        const hs_snapshot *start, void **self, hs_error *error);
    void (*destroy)(void *self); // accepts one that is half built
    // Resets the arrays to those of a snapshot, which must have the same reference temperature.
    hs_status (*restore)(void *self, const hs_snapshot *start, hs_error *error);
    // Optional. Describes the kernel.
    hs_engine_info (*describe)(const void *self);

    // Optional. Sets the coefficients for steps of this length, unless they are set already.
    hs_status (*prepare)(void *self, double step_size, hs_error *error);
    // Takes up to `steps` steps of the state's stretch, for whose step size it must be prepared. Under error control it
    // may return early, even between the substeps of one step, and it always returns at the end of the stretch and on
    // reaching the time `until`.
    hs_status (*advance)(void *self, hs_state *state, int64_t steps, double until, hs_error *error);

    // Dense output. `interpolate` takes a snapshot that holds the current state, moves it back to a time within the
    // latest step, and fills all its arrays except the peak. The interpolation is linear or quadratic in the enthalpy,
    // and its error is within the step's tolerance. Under error control the latest step may be a substep. Any other
    // stepper needs a call of `keep` before the step, to save the field. No read of a snapshot may be under way.
    hs_status (*keep)(void *self, const hs_state *state, hs_error *error);
    hs_status (*interpolate)(void *self, double time, hs_snapshot *snapshot, hs_error *error);

    // Start and finish copying the arrays into a snapshot. end_read may run on another thread, during later steps. It
    // is optional, since begin_read may do the whole copy.
    hs_status (*begin_read)(void *self, hs_snapshot *snapshot, hs_error *error);
    hs_status (*end_read)(void *self, hs_error *error);
    // Optional. Copies the records of melting, freezing and cooling (solve/crossings.h) into a snapshot.
    hs_status (*read_crossings)(void *self, hs_snapshot *snapshot, hs_error *error);
    // Copies the stored temperature offsets of boxes of this rank's cells into `values`, one box after another. With
    // several ranks, each box must lie in one layer.
    hs_status (*read_boxes)(void *self, const hs_box *boxes, int64_t count, void *values, hs_error *error);

    // Returns the state of the couplers that goes with those temperatures.
    const hs_coupler_state *(*couplers)(const void *self);

    // ---- The rest serve the window, and work only in a run with one rank.

    // Calls the back end's `extremes`. The blocks are given in the grid's cell indices, without halos.
    hs_status (*extremes)(void *self, const hs_blocks *blocks, const hs_extremes_target *target, hs_error *error);
    // Writes the stored temperature offsets of a box of cells. No read of a snapshot may be under way.
    hs_status (*write_box)(void *self, hs_box box, const void *values, hs_error *error);
    // Optional. Holds cells at the temperatures that the caller has just written, for one advance by one step, so that
    // they act on the other cells as fixed temperatures. If steps are subdivided, that advance returns after one
    // substep. The caller must then release the cells by passing null, even after a failure.
    hs_status (*hold)(void *self, const hs_held_cells *held, hs_error *error);
} hs_stepper_table;

extern const hs_stepper_table hs_linear_explicit, hs_rkl2, hs_sdirk;

hs_scheme hs_scheme_of(const hs_problem *problem, hs_method method, bool linear_explicit);
bool hs_controls_error(hs_scheme scheme);

// It must start zeroed, and must be freed even after a failure.
typedef struct {
    const hs_stepper_table *table;
    void *self;
} hs_stepper;

// Creates the stepper that the snapshot's scheme takes.
hs_status hs_stepper_create(const struct hs_schedule *schedule, const hs_placement *placement,
                            const hs_warnings *warnings, const hs_snapshot *start, hs_stepper *stepper,
                            hs_error *error);
void hs_stepper_free(hs_stepper *stepper);

// These two call the optional functions of the same names, where the stepper has them.
hs_status hs_stepper_prepare(const hs_stepper *stepper, const hs_state *state, hs_error *error);
hs_status hs_stepper_end_read(const hs_stepper *stepper, hs_error *error);
// Brings a snapshot's `crossings` and `freezings` up to the stepper's state.
hs_status hs_stepper_read_crossings(const hs_stepper *stepper, hs_snapshot *snapshot, hs_error *error);

// Returns the size of the next batch of steps, given that the last took `seconds` for `steps` steps. It aims at
// `wanted` seconds, in whole kernel passes. A batch may last up to `longest` seconds to complete a single pass.
int64_t hs_batch_after(const hs_stepper *stepper, int64_t steps, double seconds, double wanted, double longest);
