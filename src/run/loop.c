#include "run/loop.h"

#include "base/clock.h"
#include "base/worker.h"
#include "physics/exchange.h"
#include "post/measures.h"
#include "run/sampling.h"

#include <string.h>

// Steps are taken in batches, between which the loop reports progress and checks for a stop or a checkpoint. Batches
// are sized by the wall clock, which changes no result.
static const double BATCH_SECONDS = 0.25;
static const double LONGEST_BATCH_SECONDS = 1;
static const double BATCH_GROWTH = 8;

typedef struct {
    hs_loop *loop;
    const hs_model *model;
    hs_worker *worker;
    hs_sampling *sampling;
    hs_state state;
    hs_due due;       // the outputs due for the worker's snapshot
    bool reading;     // that snapshot's fields are still being copied from the engine
    bool probes_only; // that snapshot has no fields, because its sample holds only the probes
    int64_t batch;
    double last_checkpoint; // wall-clock time, s
} loop_state;

static hs_status observe(void *context, hs_error *error) {
    const loop_state *run = context;
    hs_loop *loop = run->loop;
    if (run->reading) HS_TRY(hs_stepper_end_read(loop->stepper, error));
    if (!run->probes_only) HS_TRY(hs_measures_take(run->model, loop->snapshot, loop->measures, error));
    if (!run->probes_only && run->due.sample)
        hs_energy_add_sample(&loop->ledger, &loop->snapshot->state, loop->measures);
    return loop->observer.record(loop->observer.context, run->due, error);
}

static hs_status update_exchanges(const loop_state *run, hs_error *error) {
    return run->probes_only ? HS_OK : hs_exchanges_update(run->model, run->loop->snapshot, error);
}

// Only the main thread may communicate with other ranks, so stepping waits for the observer.
static hs_status observe_collectively(loop_state *run, hs_error *error) {
    if (run->reading) HS_TRY(hs_stepper_end_read(run->loop->stepper, error));
    run->reading = false;
    HS_TRY(update_exchanges(run, error));
    return observe(run, error);
}

static hs_status observe_in_background(loop_state *run, hs_error *error) {
    const hs_status status = update_exchanges(run, error);
    if (status == HS_OK)
        hs_worker_start(run->worker);
    else if (run->reading)
        (void)hs_stepper_end_read(run->loop->stepper, &(hs_error){""});
    return status;
}

static hs_status fill_snapshot(loop_state *run, const hs_sample *sample, hs_error *error) {
    const hs_loop *loop = run->loop;
    hs_snapshot *snapshot = loop->snapshot;
    snapshot->state = run->state;
    snapshot->step_start = snapshot->step_end = 0;
    run->probes_only = sample->probes != NULL;
    run->reading = !sample->probes && !sample->interpolated && run->state.time > 0;
    if (sample->interpolated && !sample->probes)
        return hs_stepper_interpolate(loop->stepper, sample->time, snapshot, error);
    snapshot->state.time = sample->time;
    if (sample->probes) hs_measures_of_probes(run->model, sample->probes, loop->measures);
    if (run->due.checkpoint && snapshot->probe_log)
        memcpy(snapshot->probe_log, hs_sampling_log(run->sampling),
               hs_probe_log_bytes(run->model->problem->probe_count));
    return run->reading ? hs_stepper_begin_read(loop->stepper, snapshot, error) : HS_OK;
}

static hs_status emit(loop_state *run, hs_due due, const hs_sample *sample, hs_error *error) {
    HS_TRY(hs_worker_wait(run->worker, error));
    run->state.frames += due.frame;
    run->state.samples += due.sample;
    run->due = due;
    HS_TRY(hs_schedule_check(run->loop->schedule, (double)run->state.frames, (double)run->state.samples, error));
    HS_TRY(fill_snapshot(run, sample, error));
    HS_TRY((run->model->mesh->slab.comm ? observe_collectively : observe_in_background)(run, error));
    if (due.checkpoint) run->last_checkpoint = hs_clock();
    return HS_OK;
}

static hs_status emit_current(loop_state *run, hs_due due, hs_error *error) {
    return emit(run, due, &(hs_sample){.time = run->state.time}, error);
}

static hs_status take_sample(void *context, const hs_sample *sample, hs_error *error) {
    return emit(context, (hs_due){.sample = true}, sample, error);
}

static hs_status finish_reading(void *context, hs_error *error) {
    return hs_worker_wait(((loop_state *)context)->worker, error);
}

static void show_probes(void *context, double time, const double *temperatures) {
    const hs_observer *observer = &((loop_state *)context)->loop->observer;
    observer->show_probes(observer->context, time, temperatures);
}

int64_t hs_batch_after(const hs_stepper *stepper, int64_t steps, double seconds, double wanted, double longest) {
    const int pass = hs_stepper_pass(stepper);
    const double rate = (double)steps / fmax(seconds, 1e-9);
    const int64_t batch = (int64_t)fmin(rate * wanted, (double)steps * BATCH_GROWTH);
    return batch >= pass ? batch - batch % pass : (int64_t)fmax(fmin(rate * longest, pass), 1);
}

static hs_status take_batch(loop_state *run, int64_t until, hs_error *error) {
    hs_loop *loop = run->loop;
    int64_t steps = hs_min(until - run->state.step, run->batch);
    HS_TRY(hs_stepper_prepare(loop->stepper, &run->state, error));
    if (loop->observer.allow) steps = hs_min(steps, loop->observer.allow(loop->observer.context, &run->state));
    const double start = hs_clock();
    const int64_t first = run->state.step;
    HS_TRY(hs_sampling_advance(run->sampling, &run->state, steps, error));
    steps = hs_max(run->state.step - first, 1);
    double seconds = hs_clock() - start;
    HS_TRY(hs_comm_max(run->model->mesh->slab.comm, &seconds, 1, error));
    loop->solve_seconds += seconds;
    const bool cut_short = steps < run->batch && seconds < BATCH_SECONDS;
    if (!cut_short) run->batch = hs_batch_after(loop->stepper, steps, seconds, BATCH_SECONDS, LONGEST_BATCH_SECONDS);
    return hs_worker_poll(run->worker, error);
}

static hs_status step_to_end(loop_state *run, hs_error *error) {
    const hs_loop *loop = run->loop;
    const hs_checkpointing *every = &run->model->problem->checkpoint;
    hs_state *state = &run->state;
    const bool steady = run->model->problem->time.steady;
    const hs_sample_client client = {take_sample, finish_reading, loop->observer.show_probes ? show_probes : NULL, run};
    HS_TRY(hs_sampling_create(loop->schedule, loop->stepper, client, state, loop->snapshot->probe_log, &run->sampling,
                              error));
    if (state->frames == 0)
        HS_TRY(emit_current(run, (hs_due){.sample = true, .frame = true, .checkpoint = steady}, error));
    for (bool ends = steady; !ends;) {
        const hs_event event = hs_schedule_next(loop->schedule, state);
        const int64_t checkpoint =
            every->every_steps ? (state->step / every->every_steps + 1) * every->every_steps : INT64_MAX;
        HS_TRY(take_batch(run, hs_min(event.step, checkpoint), error));

        // A stop request or an overdue checkpoint on any rank applies to all of them.
        int64_t requests[] = {!loop->observer.carry_on(loop->observer.context, state),
                              !every->every_steps && hs_clock() - run->last_checkpoint >= every->every_seconds};
        HS_TRY(hs_comm_add(run->model->mesh->slab.comm, requests, 2, error));
        const bool stopped = requests[0], overdue = requests[1];
        if (stopped) loop->observer.stop(loop->observer.context, state);
        ends = stopped || hs_schedule_is_finished(loop->schedule, state);
        hs_due due = {.frame = hs_schedule_has_frame(loop->schedule, event, state),
                      .checkpoint = ends || overdue || state->step == checkpoint};
        HS_TRY(hs_sampling_arrive(run->sampling, state, due.frame, &due.sample, error));
        if (due.sample || due.frame || due.checkpoint) HS_TRY(emit_current(run, due, error));
    }
    return hs_worker_wait(run->worker, error);
}

hs_status hs_loop_run(hs_loop *loop, hs_error *error) {
    loop_state run = {.loop = loop,
                      .model = loop->schedule->model,
                      .state = loop->snapshot->state,
                      .batch = 1,
                      .last_checkpoint = hs_clock()};
    HS_TRY(hs_worker_create(observe, &run, &run.worker, error));
    const hs_status status = step_to_end(&run, error);
    hs_worker_destroy(run.worker);
    hs_sampling_destroy(run.sampling);
    return status;
}
