// The time loop of a run. It steps to the next output event and hands a snapshot to a worker thread, which measures and
// records it while stepping continues. With several ranks, they measure and record together between steps instead.
#pragma once

#include "run/energy_check.h"
#include "solve/schedule.h"
#include "solve/stepper.h"

typedef struct {
    bool sample, frame, checkpoint;
} hs_due;

typedef struct {
    // Called when the loop's snapshot and measures are ready. With one rank, it runs on the worker thread.
    hs_status (*record)(void *context, hs_due due, hs_error *error);
    // Called on the caller's thread, a few times a second. Returning false ends the run with a checkpoint.
    bool (*carry_on)(void *context, const hs_state *state);
    // Called when carry_on has returned false on this rank or any other.
    void (*stop)(void *context, const hs_state *state);
    // May be null. Called on the caller's thread before each batch. It returns the most steps to take, and may block to
    // pause the run.
    int64_t (*allow)(void *context, const hs_state *state);
    // May be null. Called on the caller's thread; see hs_sample_client in sampling.h.
    void (*show_probes)(void *context, double time, const double *temperatures);
    void *context;
} hs_observer;

typedef struct {
    const hs_schedule *schedule;
    const hs_stepper *stepper;
    hs_observer observer;
    // On entry, the state to start from. On return, the last state and its measures.
    hs_snapshot *snapshot;
    hs_measures *measures;
    hs_energy_ledger ledger; // of the full samples
    double solve_seconds;    // spent on stepping
} hs_loop;

hs_status hs_loop_run(hs_loop *loop, hs_error *error);

// Returns the size of the next batch, given that the last took `seconds` for `steps` steps. It aims at `wanted`
// seconds, in whole kernel passes. A batch may last up to `longest` seconds to complete a single pass.
int64_t hs_batch_after(const hs_stepper *stepper, int64_t steps, double seconds, double wanted, double longest);
