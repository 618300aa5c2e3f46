// heatsim run
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "io/store.h"
#include "model/exchange.h"
#include "model/fields.h"
#include "model/initial.h"
#include "model/measures.h"
#include "solve/loop.h"

#include <inttypes.h>

typedef struct {
    const hs_options *options;
    hs_pool pool;
    hs_setup setup;
    hs_snapshot snapshot;
    hs_measures measures;
    hs_store *store;
    hs_loop loop;
    hs_progress progress;
} run_parts;

static hs_status record(void *context, hs_due due, const hs_snapshot *snapshot, const hs_measures *measures,
                        hs_error *error) {
    hs_store *store = ((run_parts *)context)->store;
    if (due.sample) HS_TRY(hs_store_sample(store, &snapshot->state, measures, error));
    if (due.frame) HS_TRY(hs_store_frame(store, snapshot, error));
    return due.checkpoint ? hs_store_checkpoint(store, snapshot, error) : HS_OK;
}

static bool carry_on(void *context, const hs_state *state) {
    run_parts *run = context;
    if (!run->options->quiet) hs_progress_show(&run->progress, state->step);
    if (!hs_signals_pending()) return true;
    hs_progress_clear(&run->progress);
    fprintf(stderr, "Stopping at step %" PRId64 ", once the checkpoint is safe. Continue with --resume.\n",
            state->step);
    return false;
}

static void announce(const run_parts *run, const hs_plan *plan) {
    const hs_setup *setup = &run->setup;
    const hs_grid *grid = &setup->model->grid;
    if (setup->device.why_not_gpu.message[0])
        fprintf(stderr, "No GPU is used: %s\n", setup->device.why_not_gpu.message);
    fprintf(stderr, "Running %s cells for %" PRId64 " step%s, in %s precision, on %s\n",
            hs_cells_format(grid->cells, grid->dimensions).text, plan->steps, plan->steps == 1 ? "" : "s",
            hs_precision_name(setup->problem->precision), setup->device.description);
    if (run->options->resume)
        fprintf(stderr,
                run->snapshot.state.step ? "Resuming from step %" PRId64 "\n"
                                         : "There is no checkpoint; starting from step %" PRId64 "\n",
                run->snapshot.state.step);
}

static hs_status step_to_end(run_parts *run, bool resumed, hs_error *error) {
    const hs_setup *setup = &run->setup;
    hs_plan plan = setup->plan;
    if (resumed) HS_TRY(hs_schedule_plan(&setup->schedule, &run->snapshot.state, &plan, error));
    run->loop = (hs_loop){.schedule = &setup->schedule,
                          .observer = {record, carry_on, run},
                          .snapshot = &run->snapshot,
                          .measures = &run->measures};
    HS_TRY(hs_explicit_create(setup->model, &setup->device.placement, &run->snapshot, &run->loop.stepper, error));
    hs_state first = run->snapshot.state;
    hs_schedule_next(&setup->schedule, &first);
    HS_TRY(hs_explicit_prepare(run->loop.stepper, first.step_size, error));

    hs_signals_defer();
    HS_TRY(hs_store_begin(run->store, plan.frames, plan.samples, setup->device.id, error));
    if (!run->options->quiet) announce(run, &plan);
    run->progress = hs_progress_start(run->snapshot.state.step, plan.steps, hs_grid_count(&setup->model->grid));
    const hs_status status = hs_loop_run(&run->loop, error);
    hs_progress_clear(&run->progress);
    // Files have been written by now, which bad input promises never to do.
    return status == HS_OK ? HS_OK : HS_FAILED;
}

static hs_status look_at_checkpoint(run_parts *run, hs_error *error) {
    if (!run->options->quiet) fputs("The run is finished already; give a later end to continue it.\n", stderr);
    HS_TRY(hs_exchanges_update(run->setup.model, &run->snapshot, error));
    return hs_measures_take(run->setup.model, &run->snapshot, &run->measures, error);
}

static hs_status conduct(run_parts *run, hs_error *error) {
    const hs_options *options = run->options;
    const hs_setup *setup = &run->setup;
    hs_state *state = &run->snapshot.state;
    const hs_warnings warnings = {hs_print_warning, NULL};
    HS_TRY(hs_setup_load(options, &warnings, &run->setup, error));
    if (options->json) HS_TRY(hs_json_check_path(setup->file, error));
    HS_TRY(hs_snapshot_allocate(setup->model, &run->snapshot, error));
    HS_TRY(hs_measures_create(setup->model, &run->pool, &run->measures, error));

    bool resumed = false;
    const hs_store_mode mode = options->resume ? HS_STORE_RESUME : options->force ? HS_STORE_FORCE : HS_STORE_NEW;
    HS_TRY(hs_store_open(setup->model, setup->file, mode, &run->snapshot, &resumed, &run->store, error));
    HS_TRY(resumed ? hs_schedule_resume(&setup->schedule, state, error)
                   : hs_initial_fill(setup->model, &run->snapshot, error));

    const int64_t first_step = state->step;
    HS_TRY(hs_schedule_is_finished(&setup->schedule, state) ? look_at_checkpoint(run, error)
                                                            : step_to_end(run, resumed, error));
    if (hs_schedule_is_finished(&setup->schedule, state))
        HS_TRY(hs_store_finish(run->store, &run->snapshot, &run->measures, error));
    if (run->measures.solid.min < setup->problem->units.absolute_zero - 1e-3)
        hs_warn(&warnings, NULL,
                "the temperature at %s is below absolute zero; check the sign and the size of each power and flux",
                hs_place_format(setup->problem, run->measures.solid.min_at).text);
    return hs_summary_print(
        &(hs_summary){setup, state, &run->measures, state->step - first_step, run->loop.solve_seconds}, options->json,
        error);
}

hs_status hs_command_run(const hs_options *options, hs_error *error) {
    run_parts run = {.options = options};
    const hs_status status = conduct(&run, error);
    hs_explicit_destroy(run.loop.stepper);
    hs_store_close(run.store);
    hs_snapshot_free(&run.snapshot);
    hs_setup_free(&run.setup);
    hs_pool_free(&run.pool);
    return status;
}
