#include "cli/setup.h"

#include "cli/report.h"
#include "config/config.h"
#include "io/readers.h"
#include "io/store.h"
#include "model/loads.h"
#include "model/mesh.h"
#include "model/review.h"
#include "solve/body.h"

#include <inttypes.h>
#include <string.h>

// Each step may round away 3e-8 of the temperature's offset.
enum { MOST_SINGLE_STEPS = 300000 };
// The program itself, its libraries and its buffers.
static const double OVERHEAD = 50e6;

void hs_print_warning(void *context, const char *message) {
    hs_warning_log *log = context;
    fprintf(stderr, "warning: %s\n", message);
    if (!log) return;
    const size_t used = strlen(log->text);
    snprintf(log->text + used, sizeof log->text - used, "%sWarning: %s", used ? "\n" : "", message);
}

hs_watched hs_setup_watched(const hs_setup *setup, const hs_warning_log *log) {
    const hs_placement *placement = &setup->device.placement;
    const bool on_cpu = placement->backend == hs_cpu_backend(setup->problem->precision);
    return (hs_watched){setup->model, on_cpu ? -1 : placement->device, setup->plan.steps, log->text};
}

static double count_of(const int64_t cells[3]) {
    return (double)cells[0] * (double)cells[1] * (double)cells[2];
}

// What the host needs on any device: the model, and a snapshot.
static double host_bytes(const hs_problem *problem, hs_method method, const int64_t cells[3]) {
    const bool tuned = method == HS_METHOD_EXPLICIT && !problem->nonlinear;
    double arrays = 1 + problem->output.peak_temperature;
    if (!tuned) arrays += (method != HS_METHOD_STEADY) + problem->nonlinear;
    return OVERHEAD + hs_model_bytes(problem, cells) + (problem->starts_steady ? sizeof(double) * count_of(cells) : 0) +
           arrays * count_of(cells) * (double)hs_precision_size(tuned ? problem->precision : HS_DOUBLE);
}

static hs_status check_fit(const hs_setup *setup, const int64_t cells[3], hs_error *error) {
    const hs_memory_need *memory = &setup->memory;
    const bool on_gpu = memory->gpu > memory->gpu_available;
    if (!on_gpu && memory->host <= memory->host_available) return HS_OK;
    return HS_REJECT(
        error, &setup->problem->domain.origin,
        "the model is too large: its %s cells need %s of memory on %s, where %s is available; use fewer cells%s%s",
        hs_cells_format(cells, setup->problem->domain.dimensions).text,
        hs_size_format(on_gpu ? memory->gpu : memory->host).text, on_gpu ? setup->device.id : "the host",
        hs_size_format(on_gpu ? memory->gpu_available : memory->host_available).text,
        setup->choice.reason[0] && setup->choice.method == HS_METHOD_IMPLICIT ? ", or solver.method = \"explicit\""
        : setup->problem->precision == HS_DOUBLE && setup->problem->method <= HS_METHOD_EXPLICIT &&
                !setup->problem->nonlinear
            ? ", or solver.precision = \"single\""
            : "",
        on_gpu ? ", or --device cpu" : "");
}

static void add_device_bytes(hs_memory_need *memory, bool on_host, double bytes) {
    *(on_host ? &memory->host : &memory->gpu) += bytes;
}

// For a method, and with the model's lists if it has been built. *buildable says whether the host can hold the model.
static hs_status count_memory(hs_setup *setup, hs_method method, const int64_t cells[3], bool *buildable,
                              hs_error *error) {
    const hs_problem *problem = setup->problem;
    hs_memory_need *memory = &setup->memory;
    hs_footprint engine;
    HS_TRY(hs_explicit_footprint(problem, cells, &setup->device.placement, &engine, error));
    if (method != HS_METHOD_EXPLICIT || problem->nonlinear)
        engine.needed = hs_body_bytes(problem, method, count_of(cells));
    if (problem->starts_steady)
        engine.needed = fmax(engine.needed, hs_body_bytes(problem, HS_METHOD_STEADY, count_of(cells)));
    const double available = setup->model ? memory->host_available : hs_memory_available();
    *memory = (hs_memory_need){host_bytes(problem, method, cells), available, 0, engine.on_host ? 0 : engine.available};
    *buildable = memory->host <= memory->host_available;
    const double loads = setup->model ? hs_loads_bytes(setup->model) : 0;
    if (setup->model) memory->host += loads + hs_model_list_bytes(setup->model);
    add_device_bytes(memory, engine.on_host, engine.needed + loads);
    return HS_OK;
}

// A resumed run keeps its method, whatever its new end would choose.
static void choose_method(const hs_options *options, hs_setup *setup) {
    setup->choice = hs_method_choose(setup->model);
    const hs_method earlier =
        options->resume && setup->problem->method == HS_METHOD_AUTO ? hs_store_method(setup->file) : HS_METHOD_AUTO;
    if (earlier != HS_METHOD_AUTO && earlier != setup->choice.method && setup->problem->time.step == 0)
        setup->choice = (hs_choice){earlier, "the run began with it"};
    hs_model_set_method(setup->model, setup->choice.method);
}

static hs_status build_model(const hs_options *options, const hs_warnings *warnings, hs_setup *setup, hs_error *error) {
    const hs_problem *problem = setup->problem;
    const bool only_looking = options->command == HS_CHECK;
    int64_t cells[3];
    bool buildable = false;
    HS_TRY(hs_mesh_count(problem, cells, error));
    HS_TRY(count_memory(setup, problem->method == HS_METHOD_AUTO ? HS_METHOD_EXPLICIT : problem->method, cells,
                        &buildable, error));
    if (!only_looking || !buildable) HS_TRY(check_fit(setup, cells, error));

    HS_TRY(hs_model_create(problem, hs_io_readers(), &setup->model, error));
    choose_method(options, setup);
    HS_TRY(count_memory(setup, setup->choice.method, cells, &buildable, error));
    const hs_status fit = check_fit(setup, cells, error);
    if (fit == HS_OK || !only_looking) return fit;
    hs_warn(warnings, NULL, "%s", error->message);
    return HS_OK;
}

hs_status hs_setup_load(const hs_options *options, const hs_warnings *warnings, hs_setup *setup, hs_error *error) {
    HS_TRY(
        hs_config_load(options->config, options->overrides, options->override_count, warnings, &setup->problem, error));
    const hs_problem *problem = setup->problem;
    setup->file = options->output ? options->output : problem->output.file;
    HS_TRY(hs_device_choose(options->has_device ? options->device : problem->device, options->threads,
                            problem->precision, &setup->device, error));
    HS_TRY(build_model(options, warnings, setup, error));
    HS_TRY(hs_review_model(setup->model, warnings, error));
    HS_TRY(hs_schedule_create(setup->model, warnings, &setup->schedule, error));
    HS_TRY(hs_schedule_plan(&setup->schedule, NULL, &setup->plan, error));
    if (setup->model->precision == HS_SINGLE && setup->plan.steps > MOST_SINGLE_STEPS)
        hs_warn(warnings, &problem->time.origin,
                "over %" PRId64 " steps, single precision can lose slow changes and err by a percent or more; compare "
                "with solver.precision = \"double\"",
                setup->plan.steps);
    return HS_OK;
}

void hs_setup_free(hs_setup *setup) {
    hs_schedule_free(&setup->schedule);
    hs_model_destroy(setup->model);
    hs_problem_destroy(setup->problem);
}
