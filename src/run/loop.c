// The time loop of a run with files. It steps to the next output event and hands a snapshot to a worker thread, which
// measures and records it while stepping continues. With several ranks, they measure and record together between steps
// instead.
#include "run/simulation.h"

#include "base/clock.h"
#include "base/worker.h"
#include "io/gather.h"
#include "physics/exchange.h"

#include <string.h>

// Steps are taken in batches, between which the loop reports progress and checks for a stop or a checkpoint. Batches
// are sized by the wall clock, which changes no result.
static const double BATCH_SECONDS = 0.25;
static const double LONGEST_BATCH_SECONDS = 1;

typedef struct {
    bool sample, frame, checkpoint;
} due_outputs;

typedef struct {
    hs_simulation *simulation;
    const hs_model *model;
    hs_observer observer;
    hs_worker *worker;
    due_outputs due;  // the outputs due for the worker's snapshot
    bool reading;     // that snapshot's fields are still being copied from the engine
    bool probes_only; // that snapshot has no fields, because its sample holds only the probes
    int64_t batch;
    double last_checkpoint; // wall-clock time, s
} loop_state;

// A job for the first rank.
static hs_status add_to_files(void *context, hs_error *error) {
    const loop_state *run = context;
    hs_store *store = run->simulation->store;
    hs_snapshot *snapshot = &run->simulation->snapshot;
    HS_TRY(hs_store_freezings(store, &snapshot->freezings, &snapshot->solidification, error));
    snapshot->freezings.count = 0;
    HS_TRY(hs_store_reserve(store, &snapshot->state, run->due.frame, run->due.sample, error));
    if (run->due.sample) HS_TRY(hs_store_sample(store, &snapshot->state, &run->simulation->measures, error));
    if (run->due.frame) HS_TRY(hs_store_frame(store, snapshot, error));
    return run->due.checkpoint ? hs_store_checkpoint(store, snapshot, error) : HS_OK;
}

static hs_status record(void *context, hs_error *error) {
    const loop_state *run = context;
    hs_simulation *simulation = run->simulation;
    if (run->reading) HS_TRY(hs_stepper_end_read(&simulation->stepper, error));
    if (!run->probes_only) HS_TRY(hs_measures_take(run->model, &simulation->snapshot, &simulation->measures, error));
    if (!run->probes_only && run->due.sample)
        hs_energy_add_sample(&simulation->ledger, &simulation->snapshot.state, &simulation->measures);
    return hs_gather_run(run->model, &simulation->snapshot, add_to_files, context, error);
}

static hs_status update_exchanges(const loop_state *run, hs_error *error) {
    return run->probes_only ? HS_OK : hs_exchanges_update(run->model, &run->simulation->snapshot, error);
}

// Only the main thread may communicate with other ranks, so stepping waits until the snapshot is recorded.
static hs_status record_collectively(loop_state *run, hs_error *error) {
    if (run->reading) HS_TRY(hs_stepper_end_read(&run->simulation->stepper, error));
    run->reading = false;
    HS_TRY(update_exchanges(run, error));
    if (run->model->problem->output.solidification)
        HS_TRY(hs_gather_freezings(run->model->mesh->slab.comm, &run->simulation->snapshot.freezings, error));
    return record(run, error);
}

static hs_status record_in_background(loop_state *run, hs_error *error) {
    if (run->reading && hs_exchanges_need_field(run->model)) {
        run->reading = false;
        HS_TRY(hs_stepper_end_read(&run->simulation->stepper, error));
    }
    const hs_status status = update_exchanges(run, error);
    if (status == HS_OK)
        hs_worker_start(run->worker);
    else if (run->reading)
        (void)hs_stepper_end_read(&run->simulation->stepper, &(hs_error){""});
    return status;
}

static hs_status fill_snapshot(loop_state *run, const hs_sample *sample, hs_error *error) {
    hs_simulation *simulation = run->simulation;
    const hs_stepper *stepper = &simulation->stepper;
    hs_snapshot *snapshot = &simulation->snapshot;
    snapshot->state = simulation->state;
    snapshot->step_start = snapshot->step_end = 0;
    run->probes_only = sample->probes != NULL;
    run->reading = !sample->probes && !sample->interpolated && simulation->state.time > 0;
    if (sample->interpolated && !sample->probes)
        return stepper->table->interpolate(stepper->self, sample->time, snapshot, error);
    snapshot->state.time = sample->time;
    if (sample->probes) hs_measures_of_probes(run->model, sample->probes, &simulation->measures);
    if (run->due.checkpoint && snapshot->probe_log)
        memcpy(snapshot->probe_log, hs_sampling_log(simulation->sampling),
               hs_probe_log_bytes(run->model->problem->probe_count));
    if (run->reading && (run->due.frame || run->due.checkpoint))
        HS_TRY(hs_stepper_read_crossings(stepper, snapshot, error));
    return run->reading ? stepper->table->begin_read(stepper->self, snapshot, error) : HS_OK;
}

static hs_status emit(loop_state *run, due_outputs due, const hs_sample *sample, hs_error *error) {
    hs_state *state = &run->simulation->state;
    HS_TRY(hs_worker_wait(run->worker, error));
    state->frames += due.frame;
    state->samples += due.sample;
    run->due = due;
    HS_TRY(hs_schedule_check(&run->simulation->setup.schedule, (double)state->frames, (double)state->samples, error));
    HS_TRY(fill_snapshot(run, sample, error));
    HS_TRY((run->model->mesh->slab.comm ? record_collectively : record_in_background)(run, error));
    if (due.checkpoint) run->last_checkpoint = hs_clock();
    return HS_OK;
}

static hs_status emit_current(loop_state *run, due_outputs due, hs_error *error) {
    return emit(run, due, &(hs_sample){.time = run->simulation->state.time}, error);
}

static hs_status take_sample(void *context, const hs_sample *sample, hs_error *error) {
    return emit(context, (due_outputs){.sample = true}, sample, error);
}

static hs_status finish_reading(void *context, hs_error *error) {
    return hs_worker_wait(((loop_state *)context)->worker, error);
}

static hs_status take_batch(loop_state *run, int64_t until, hs_error *error) {
    hs_simulation *simulation = run->simulation;
    int64_t steps = hs_min(until - simulation->state.step, run->batch);
    HS_TRY(hs_stepper_prepare(&simulation->stepper, &simulation->state, error));
    if (run->observer.allow) steps = hs_min(steps, run->observer.allow(run->observer.context, &simulation->state));
    const double start = hs_clock();
    const int64_t first = simulation->state.step;
    HS_TRY(hs_sampling_advance(simulation->sampling, &simulation->state, steps, error));
    steps = hs_max(simulation->state.step - first, 1);
    double seconds = hs_clock() - start;
    HS_TRY(hs_comm_max(run->model->mesh->slab.comm, &seconds, 1, error));
    simulation->solve_seconds += seconds;
    const bool cut_short = steps < run->batch && seconds < BATCH_SECONDS;
    if (!cut_short)
        run->batch = hs_batch_after(&simulation->stepper, steps, seconds, BATCH_SECONDS, LONGEST_BATCH_SECONDS);
    return hs_worker_poll(run->worker, error);
}

static hs_status step_to_end(loop_state *run, hs_error *error) {
    hs_simulation *simulation = run->simulation;
    const hs_schedule *schedule = &simulation->setup.schedule;
    const hs_checkpointing *every = &run->model->problem->checkpoint;
    hs_state *state = &simulation->state;
    const bool steady = run->model->problem->time.steady;
    const hs_sample_client client = {take_sample, finish_reading, run, simulation->listener};
    HS_TRY(hs_sampling_create(schedule, &simulation->stepper, client, state, simulation->snapshot.probe_log,
                              &simulation->sampling, error));
    if (state->frames == 0)
        HS_TRY(emit_current(run, (due_outputs){.sample = true, .frame = true, .checkpoint = steady}, error));
    for (bool ends = steady; !ends;) {
        const hs_event event = hs_schedule_next(schedule, state);
        const int64_t checkpoint =
            every->every_steps ? (state->step / every->every_steps + 1) * every->every_steps : INT64_MAX;
        HS_TRY(take_batch(run, hs_min(event.step, checkpoint), error));

        // A stop request or an overdue checkpoint on any rank applies to all of them.
        int64_t requests[] = {!run->observer.carry_on(run->observer.context, state),
                              !every->every_steps && hs_clock() - run->last_checkpoint >= every->every_seconds};
        HS_TRY(hs_comm_add(run->model->mesh->slab.comm, requests, 2, error));
        const bool stopped = requests[0], overdue = requests[1];
        if (stopped) run->observer.stop(run->observer.context, state);
        ends = stopped || hs_schedule_is_finished(schedule, state);
        due_outputs due = {.frame = hs_schedule_has_frame(schedule, event, state),
                           .checkpoint = ends || overdue || state->step == checkpoint};
        HS_TRY(hs_sampling_arrive(simulation->sampling, state, due.frame, &due.sample, error));
        if (due.sample || due.frame || due.checkpoint) HS_TRY(emit_current(run, due, error));
    }
    return hs_worker_wait(run->worker, error);
}

static hs_status begin_files(void *context, hs_error *error) {
    const hs_simulation *simulation = context;
    const hs_plan *plan = &simulation->plan;
    return hs_store_begin(simulation->store, plan->frames, plan->samples, simulation->setup.device.id, error);
}

hs_status hs_simulation_run(hs_simulation *simulation, hs_observer observer, hs_error *error) {
    const hs_model *model = simulation->setup.model;
    if (hs_simulation_is_finished(simulation)) {
        HS_TRY(hs_exchanges_update(model, &simulation->snapshot, error));
        return hs_measures_take(model, &simulation->snapshot, &simulation->measures, error);
    }
    HS_TRY(hs_gather_run(model, &simulation->snapshot, begin_files, simulation, error));
    observer.begin(observer.context);
    loop_state run = {simulation, model, observer, .batch = 1, .last_checkpoint = hs_clock()};
    hs_status status = hs_worker_create(record, &run, &run.worker, error);
    if (status == HS_OK) status = step_to_end(&run, error);
    hs_worker_destroy(run.worker);
    hs_sampling_destroy(simulation->sampling);
    simulation->sampling = NULL;
    // Files have been written by now, so any error becomes HS_FAILED. HS_BAD_INPUT promises that nothing was written.
    return status == HS_OK ? HS_OK : HS_FAILED;
}
