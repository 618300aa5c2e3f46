// `heatsim run`: sets up a model, steps or solves it, writes its files and prints a summary.
#include "base/clock.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "feed/replay.h"
#include "io/gather.h"
#include "io/store.h"
#include "physics/enthalpy.h"
#include "physics/exchange.h"
#include "post/fields.h"
#include "post/measures.h"
#include "run/loop.h"
#include "solve/start.h"
#include "viewer.h"

#include <inttypes.h>

typedef struct {
    const hs_options *options;
    hs_pool pool;
    hs_setup setup;
    hs_warning_log log;
    hs_warnings warnings;
    double steady_seconds;
    hs_stepper stepper;
    hs_snapshot snapshot;
    hs_measures measures;
    hs_store *store; // null except on the first rank
    bool resumed;
    hs_plan plan;
    hs_due due;
    hs_loop loop;
    hs_progress progress;
    hs_link *link; // to the window, if there is one
    hs_watch *watch;
} run_context;

static bool is_first_rank(const run_context *run) {
    return hs_comm_is_first(run->options->comm);
}

static bool prints_progress(const run_context *run) {
    return is_first_rank(run) && !run->options->quiet;
}

// ---- Jobs on the files, which run on the first rank.

static hs_status run_file_job(run_context *run, hs_job *job, hs_error *error) {
    return hs_gather_run(run->setup.model, &run->snapshot, job, run, error);
}

static hs_status open_files(void *context, hs_error *error) {
    run_context *run = context;
    const hs_options *options = run->options;
    const hs_store_request request = {.path = run->setup.file,
                                      .mode = options->resume      ? HS_STORE_RESUME
                                              : options->set_aside ? HS_STORE_SET_ASIDE
                                              : options->force     ? HS_STORE_FORCE
                                                                   : HS_STORE_NEW,
                                      .warnings = {hs_print_warning, NULL},
                                      .notices = {hs_print_notice, NULL},
                                      .remarks = {options->quiet ? hs_ignore_warning : hs_print_notice, NULL}};
    return hs_store_open(run->setup.model, &request, &run->snapshot, &run->resumed, &run->store, error);
}

static hs_status begin_files(void *context, hs_error *error) {
    const run_context *run = context;
    return hs_store_begin(run->store, run->plan.frames, run->plan.samples, run->setup.device.id, error);
}

static hs_status add_to_files(void *context, hs_error *error) {
    const run_context *run = context;
    const hs_snapshot *snapshot = &run->snapshot;
    HS_TRY(hs_store_reserve(run->store, &snapshot->state, run->due.frame, run->due.sample, error));
    if (run->due.sample) HS_TRY(hs_store_sample(run->store, &snapshot->state, &run->measures, error));
    if (run->due.frame) HS_TRY(hs_store_frame(run->store, snapshot, error));
    return run->due.checkpoint ? hs_store_checkpoint(run->store, snapshot, error) : HS_OK;
}

static hs_status end_files(void *context, hs_error *error) {
    const run_context *run = context;
    if (hs_schedule_is_finished(&run->setup.schedule, &run->snapshot.state))
        return hs_store_finish(run->store, &run->snapshot, &run->measures, error);
    hs_store_update_paraview(run->store);
    return HS_OK;
}

// ---- The time loop's callbacks.

static hs_status record_output(void *context, hs_due due, hs_error *error) {
    run_context *run = context;
    run->due = due;
    return run_file_job(run, add_to_files, error);
}

static bool report_progress(void *context, const hs_state *state) {
    run_context *run = context;
    if (prints_progress(run) || (is_first_rank(run) && run->options->progress)) {
        if (hs_steps_adapt(&run->setup.schedule))
            hs_progress_expect(&run->progress, state->step, state->time / run->setup.problem->time.end,
                               run->setup.plan.steps);
        hs_progress_show(&run->progress, state->step);
    }
    return !hs_signals_pending();
}

static void report_stop(void *context, const hs_state *state) {
    run_context *run = context;
    hs_progress_clear(&run->progress);
    if (is_first_rank(run))
        fprintf(stderr, "Stopping at step %" PRId64 ", once the checkpoint is safe. Continue with --resume.\n",
                state->step);
}

static int64_t allow_steps(void *context, const hs_state *state) {
    return hs_watch_wait_for_steps(((run_context *)context)->watch, state, hs_signals_pending);
}

static void show_probes(void *context, double time, const double *temperatures) {
    hs_watch_plot(((run_context *)context)->watch, time, temperatures);
}

// ---- The run.

static hs_status start_watch(run_context *run, hs_error *error) {
    const hs_watched watched = hs_setup_watched(&run->setup, &run->log);
    HS_TRY(hs_watch_create(HS_SCENE_RUN, &watched, &run->stepper, &run->watch, error));
    hs_watch_begin(run->watch, run->link);
    return HS_OK;
}

static void print_run_header(const run_context *run) {
    const hs_plan *plan = &run->plan;
    const hs_setup *setup = &run->setup;
    const hs_grid *grid = &setup->model->mesh->grid;
    if (run->steady_seconds == 0) hs_device_explain(&setup->device);
    fprintf(stderr, "Running %s cells for %s%" PRId64 " step%s, in %s precision, on %s\n",
            hs_cells_format(grid->cells, grid->dimensions).text, hs_steps_adapt(&setup->schedule) ? "roughly " : "",
            plan->steps, plan->steps == 1 ? "" : "s", hs_precision_name(setup->choice.scheme.precision),
            setup->device.description);
    if (setup->choice.reason[0])
        fprintf(stderr, "The method is %s, since %s\n", hs_method_name(setup->choice.scheme.method),
                setup->choice.reason);
    if (run->options->resume)
        fprintf(stderr,
                run->snapshot.state.step ? "Resuming from step %" PRId64 "\n"
                                         : "There is no checkpoint; starting from step %" PRId64 "\n",
                run->snapshot.state.step);
}

static hs_status step_to_end(run_context *run, hs_error *error) {
    const hs_setup *setup = &run->setup;
    run->plan = setup->plan;
    if (run->resumed) HS_TRY(hs_schedule_plan(&setup->schedule, &run->snapshot.state, &run->plan, error));
    run->loop = (hs_loop){.schedule = &setup->schedule,
                          .stepper = &run->stepper,
                          .observer = {record_output, report_progress, report_stop, run->link ? allow_steps : NULL,
                                       run->link ? show_probes : NULL, run},
                          .snapshot = &run->snapshot,
                          .measures = &run->measures};
    const bool steady = setup->problem->time.steady;
    if (!steady || run->link)
        HS_TRY(hs_stepper_create(&setup->schedule, &setup->device.placement, &run->warnings, &run->snapshot,
                                 &run->stepper, error));
    hs_state first = run->snapshot.state;
    hs_schedule_next(&setup->schedule, &first);
    HS_TRY(hs_stepper_prepare(&run->stepper, &first, error));
    if (run->link) HS_TRY(start_watch(run, error));

    if (run->link) HS_TRY(hs_signals_guard_display(error));
    hs_signals_defer(true);
    HS_TRY(run_file_job(run, begin_files, error));
    if (prints_progress(run) && !steady) print_run_header(run);
    run->progress = hs_progress_start(run->snapshot.state.step, run->plan.steps,
                                      hs_grid_count(&setup->model->mesh->grid), run->options->progress);
    const hs_status status = hs_loop_run(&run->loop, error);
    hs_progress_clear(&run->progress);
    // Files have been written by now, so any error becomes HS_FAILED. HS_BAD_INPUT promises that nothing was written.
    return status == HS_OK ? HS_OK : HS_FAILED;
}

static hs_status measure_finished_run(run_context *run, hs_error *error) {
    if (prints_progress(run))
        fprintf(stderr, "The run is finished already%s.\n",
                run->setup.problem->time.steady ? "" : "; give a later end to continue it");
    HS_TRY(hs_exchanges_update(run->setup.model, &run->snapshot, error));
    return hs_measures_take(run->setup.model, &run->snapshot, &run->measures, error);
}

// Computes the initial field. Nothing has been written yet, so a signal may end a steady solve at once.
static hs_status fill_initial_field(run_context *run, hs_error *error) {
    const hs_setup *setup = &run->setup;
    const hs_grid *grid = &setup->model->mesh->grid;
    const bool solves = hs_needs_steady_state(setup->problem);
    if (solves && prints_progress(run)) {
        hs_device_explain(&setup->device);
        fprintf(stderr, "Finding the steady state of %s cells, on %s\n",
                hs_cells_format(grid->cells, grid->dimensions).text, setup->device.description);
    }
    const double start = hs_clock();
    HS_TRY(hs_start_fill(setup->model, &setup->device.placement, &run->warnings, &run->snapshot, error));
    if (solves) run->steady_seconds = hs_clock() - start;
    return HS_OK;
}

static hs_status prepare(run_context *run, hs_error *error) {
    const hs_options *options = run->options;
    const hs_setup *setup = &run->setup;
    if (options->view && hs_comm_is_parallel(options->comm))
        return HS_REJECT(error, NULL,
                         "--view needs a single rank; to watch this run, open its result with `heatsim view`");
    run->warnings = (hs_warnings){hs_print_warning, &run->log};
    HS_TRY(hs_setup_load(options, &run->warnings, &run->setup, error));
    if (options->json) HS_TRY(hs_json_check_path(setup->file, error));
    HS_TRY(hs_snapshot_allocate(setup->model, setup->choice.scheme, &run->snapshot, error));
    HS_TRY(hs_measures_create(setup->model, &run->pool, &run->measures, error));

    HS_TRY(run_file_job(run, open_files, error));
    HS_TRY(hs_comm_broadcast(options->comm, &run->resumed, sizeof run->resumed, error));
    HS_TRY(hs_comm_broadcast(options->comm, &run->snapshot.state, sizeof run->snapshot.state, error));
    if (run->snapshot.probe_log)
        HS_TRY(hs_comm_broadcast(options->comm, run->snapshot.probe_log,
                                 hs_probe_log_bytes(setup->problem->probe_count), error));
    if (run->resumed) HS_TRY(hs_enthalpy_resume(setup->model, &run->snapshot, error));
    return run->resumed ? hs_schedule_resume(&setup->schedule, &run->snapshot.state, error)
                        : fill_initial_field(run, error);
}

// Checks the energy balance of a finished run. The stepper is freed first, because the check may need its memory.
static hs_status check_energy(run_context *run, hs_error *error) {
    const hs_setup *setup = &run->setup;
    if (!hs_schedule_is_finished(&setup->schedule, &run->snapshot.state)) return HS_OK;
    hs_stepper_free(&run->stepper);
    const hs_status status = hs_energy_check(&setup->schedule, &setup->device.placement, &run->loop.ledger,
                                             &run->snapshot, &run->measures, error);
    return status == HS_OK ? HS_OK : HS_FAILED;
}

static hs_status execute_run(run_context *run, hs_error *error) {
    const hs_setup *setup = &run->setup;
    const hs_state *state = &run->snapshot.state;
    const int64_t first_step = state->step;
    HS_TRY(hs_schedule_is_finished(&setup->schedule, state) ? measure_finished_run(run, error)
                                                            : step_to_end(run, error));
    HS_TRY(run_file_job(run, end_files, error));
    HS_TRY(check_energy(run, error));
    if (run->store && hs_schedule_is_finished(&setup->schedule, state)) hs_store_prune(run->store);
    double memory = hs_memory_peak();
    HS_TRY(hs_comm_max(run->options->comm, &memory, 1, error));
    if (!is_first_rank(run)) return HS_OK;
    if (run->measures.solid.min < setup->problem->units.absolute_zero - 1e-3)
        hs_warn(&(hs_warnings){hs_print_warning, NULL}, NULL,
                "the temperature at %s is below absolute zero; check the sign and the size of each power and flux",
                hs_position_format(setup->problem, run->measures.solid.min_at).text);
    return hs_summary_print(&(hs_summary){setup, state, &run->measures, state->step - first_step,
                                          run->loop.solve_seconds + run->steady_seconds, memory},
                            run->options->json, error);
}

// Frees the watch, the stepper, the store and the snapshot, but not the set-up. It is safe to call twice.
static void release(run_context *run) {
    hs_watch_destroy(run->watch);
    hs_stepper_free(&run->stepper);
    hs_store_close(run->store);
    hs_snapshot_free(&run->snapshot);
    run->watch = NULL;
    run->store = NULL;
    run->snapshot = (hs_snapshot){0};
}

// Runs the model while the window shows it. The run then releases its files and memory, and the window replays the
// result.
static hs_status feed_viewer(void *context, hs_link *link, hs_error *error) {
    run_context *run = context;
    run->link = link;
    hs_device_use_threads(run->options->threads);
    HS_TRY(execute_run(run, error));
    release(run);
    fflush(stdout); // a write error is reported when the program ends
    hs_signals_defer(false);
    if (hs_signals_pending() || hs_link_is_closed(link)) return HS_OK;
    hs_replay *replay = NULL;
    if (hs_replay_create(run->setup.file, true, &replay, error) == HS_OK)
        hs_replay_feed(replay, link);
    else
        hs_print_warning(NULL, error->message);
    hs_replay_destroy(replay);
    return HS_OK;
}

static hs_status execute_in_viewer(run_context *run, hs_error *error) {
    const hs_viewer_options wanted = {run->options->config, run->options->paused, INFINITY};
    hs_viewer *viewer = NULL;
    if (hs_viewer_open(&wanted, &viewer, error) == HS_OK) return hs_viewer_show(viewer, feed_viewer, run, error);
    hs_warn(&(hs_warnings){hs_print_warning, NULL}, NULL, "running without a window: %s", error->message);
    return execute_run(run, error);
}

hs_status hs_command_run(const hs_options *options, hs_error *error) {
    run_context run = {.options = options};
    hs_status status = prepare(&run, error);
    if (status == HS_OK) status = options->view ? execute_in_viewer(&run, error) : execute_run(&run, error);
    release(&run);
    hs_setup_free(&run.setup);
    hs_pool_free(&run.pool);
    return status;
}
