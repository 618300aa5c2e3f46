#include "cli/bench_timing.h"

#include "base/clock.h"
#include "cli/setup.h"
#include "model/fields.h"
#include "solve/start.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { TIMINGS = 5 };
// A timing covers at least a whole pass, and about this many seconds for each million cells, within limits.
static const double SECONDS_PER_MILLION = 0.01, SHORTEST = 0.002, LONGEST = 0.15;

typedef struct {
    hs_setup setup;
    hs_snapshot snapshot;
    hs_explicit *stepper;
    hs_engine *copier;
} bench;

static void ignore_warning(void *context, const char *message) {
    (void)context;
    (void)message;
}

static hs_status load_model(const hs_options *options, hs_bench_case what, hs_setup *setup, hs_error *error) {
    FILE *config = tmpfile();
    if (!config) return HS_FAIL(error, "cannot create a temporary file: %s", strerror(errno));
    what.model(config, what.size);
    char path[64];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(config));
    const char *precision = what.precision == HS_SINGLE ? "solver.precision=single" : "solver.precision=double";
    hs_options own = *options;
    own.config = path;
    own.overrides = &precision;
    own.override_count = 1;
    const hs_status status = fflush(config) == 0
                                 ? hs_setup_load(&own, &(hs_warnings){ignore_warning, NULL}, setup, error)
                                 : HS_FAIL(error, "cannot write a temporary file: %s", strerror(errno));
    fclose(config);
    return status;
}

static hs_status start_stepper(bench *run, bool reference, hs_error *error) {
    hs_placement placement = run->setup.device.placement;
    placement.reference = reference;
    hs_explicit_destroy(run->stepper);
    HS_TRY(hs_explicit_create(run->setup.model, &placement, &run->snapshot, &run->stepper, error));
    hs_schedule_next(&run->setup.schedule, &run->snapshot.state);
    return hs_explicit_prepare(run->stepper, run->snapshot.state.step_size, error);
}

static hs_status set_up(const hs_options *options, hs_bench_case what, bench *run, hs_bench_result *result,
                        hs_error *error) {
    const double start = hs_clock();
    HS_TRY(load_model(options, what, &run->setup, error));
    HS_TRY(hs_snapshot_allocate(run->setup.model, &run->snapshot, error));
    HS_TRY(hs_start_fill(run->setup.model, &run->setup.device.placement, &(hs_warnings){ignore_warning, NULL},
                         &run->snapshot, error));
    if (!run->setup.problem->time.steady) HS_TRY(start_stepper(run, false, error));
    const hs_grid *grid = &run->setup.model->grid;
    *result = (hs_bench_result){grid->dimensions,
                                {grid->cells[0], grid->cells[1], grid->cells[2]},
                                .setup_seconds = hs_clock() - start,
                                .iterations = run->snapshot.state.iterations};
    return HS_OK;
}

static hs_status time_once(bench *run, int64_t count, double *seconds, hs_error *error) {
    const hs_backend *backend = run->setup.device.placement.backend;
    hs_state state = run->snapshot.state;
    const double start = hs_clock();
    if (run->copier) {
        HS_TRY(backend->copy_grid(run->copier, count, error));
        HS_TRY(backend->wait(run->copier, error));
    } else {
        HS_TRY(hs_explicit_advance(run->stepper, &state, count, error));
    }
    *seconds = hs_clock() - start;
    return HS_OK;
}

// The median of several timings, after two that warm up and find how much work a timing needs.
static hs_status measure_rate(bench *run, double *rate, hs_error *error) {
    const double cells = (double)hs_grid_count(&run->setup.model->grid);
    const int64_t pass = run->copier ? 1 : hs_explicit_describe(run->stepper).pass_steps;
    const double wanted = fmin(fmax(SECONDS_PER_MILLION * cells / 1e6, SHORTEST), LONGEST);
    double seconds[TIMINGS];
    HS_TRY(time_once(run, pass, &seconds[0], error));
    HS_TRY(time_once(run, pass, &seconds[0], error));
    const int64_t count = hs_min(pass * (int64_t)ceil(wanted / seconds[0]), run->snapshot.state.stretch_last_step);
    for (int i = 0; i < TIMINGS; i++) HS_TRY(time_once(run, count, &seconds[i], error));
    qsort(seconds, TIMINGS, sizeof *seconds, hs_compare_numbers);
    *rate = cells * (double)count / seconds[TIMINGS / 2];
    return HS_OK;
}

// The copy runs on two bare grids that hold the model's field, since untouched pages would cost nothing to read.
static hs_status start_copier(bench *run, hs_error *error) {
    const hs_placement *placement = &run->setup.device.placement;
    const hs_grid *grid = &run->setup.model->grid;
    const hs_engine_spec spec = {2,
                                 {grid->cells[0], hs_grid_rows(grid), 1},
                                 .uniform = true,
                                 .device = placement->device,
                                 .threads = placement->threads,
                                 .isa = placement->isa};
    hs_explicit_destroy(run->stepper);
    run->stepper = NULL;
    HS_TRY(placement->backend->create(&spec, &run->copier, error));
    return placement->backend->write(run->copier, &(hs_box){{0}, {spec.cells[0], spec.cells[1], 1}},
                                     run->snapshot.field, NULL, error);
}

static hs_status measure_all(bench *run, hs_bench_result *result, hs_error *error) {
    const hs_engine_info tuned = hs_explicit_describe(run->stepper);
    snprintf(result->kernel, sizeof result->kernel, "%s", tuned.kernel);
    HS_TRY(measure_rate(run, &result->rate, error));
    HS_TRY(start_stepper(run, true, error));
    HS_TRY(measure_rate(run, &result->reference_rate, error));
    HS_TRY(start_copier(run, error));
    HS_TRY(measure_rate(run, &result->copy_rate, error));
    const double copied_bytes = 2 * (double)hs_precision_size(run->setup.problem->precision);
    result->bandwidth =
        tuned.bytes_per_update > 0 ? result->rate * tuned.bytes_per_update / (result->copy_rate * copied_bytes) : NAN;
    return HS_OK;
}

static hs_status run_case(const hs_options *options, hs_bench_case what, bool steps, hs_bench_result *result,
                          hs_error *error) {
    bench run = {0};
    hs_status status = set_up(options, what, &run, result, error);
    if (status == HS_OK && steps) status = measure_all(&run, result, error);
    if (run.copier) run.setup.device.placement.backend->destroy(run.copier);
    hs_explicit_destroy(run.stepper);
    hs_snapshot_free(&run.snapshot);
    hs_setup_free(&run.setup);
    return status;
}

hs_status hs_bench_steps(const hs_options *options, hs_bench_case what, hs_bench_result *result, hs_error *error) {
    return run_case(options, what, true, result, error);
}

hs_status hs_bench_setup(const hs_options *options, hs_bench_case what, hs_bench_result *result, hs_error *error) {
    return run_case(options, what, false, result, error);
}
