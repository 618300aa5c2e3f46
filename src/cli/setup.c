#include "cli/setup.h"

#include "cli/ranks.h"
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

void hs_ignore_warning(void *context, const char *message) {
    (void)context, (void)message;
}

static bool is_on_cpu(const hs_setup *setup) {
    return setup->device.placement.backend == hs_cpu_backend(setup->problem->precision);
}

hs_watched hs_setup_watched(const hs_setup *setup, const hs_warning_log *log) {
    return (hs_watched){setup->model, is_on_cpu(setup) ? -1 : setup->device.placement.device, setup->plan.steps,
                        log->text};
}

static double count_of(const hs_slab *slab) {
    return (double)hs_slab_held_layers(slab) * (double)slab->layer_cells;
}

// What the host needs on any device: the model, and a snapshot.
static double host_bytes(const hs_problem *problem, hs_method method, const int64_t cells[3], const hs_slab *slab) {
    const bool tuned = method == HS_METHOD_EXPLICIT && !problem->nonlinear;
    double arrays = 1 + problem->output.peak_temperature;
    if (!tuned) arrays += (method != HS_METHOD_STEADY) + problem->nonlinear;
    return OVERHEAD + hs_model_bytes(problem, cells, slab) +
           (problem->starts_steady ? sizeof(double) * count_of(slab) : 0) +
           arrays * count_of(slab) * (double)hs_precision_size(tuned ? problem->precision : HS_DOUBLE);
}

static hs_status check_fit(const hs_setup *setup, const int64_t cells[3], hs_error *error) {
    const hs_memory_need *memory = &setup->memory;
    const bool on_gpu = memory->gpu > memory->gpu_available;
    if (!on_gpu && memory->host <= memory->host_available) return HS_OK;
    return HS_REJECT(
        error, &setup->problem->domain.origin,
        "the model is too large: its %s cells need %s of memory on %s, where %s is available%s; use fewer cells%s%s",
        hs_cells_format(cells, setup->problem->domain.dimensions).text,
        hs_size_format(on_gpu ? memory->gpu : memory->host).text, on_gpu ? setup->device.id : "the host",
        hs_size_format(on_gpu ? memory->gpu_available : memory->host_available).text,
        setup->slab.comm ? ", both for each rank" : "",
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
    const hs_slab *slab = &setup->slab;
    hs_memory_need *memory = &setup->memory;
    hs_footprint engine;
    HS_TRY(hs_explicit_footprint(problem, cells, slab, &setup->device.placement, &engine, error));
    if (method != HS_METHOD_EXPLICIT || problem->nonlinear)
        engine.needed = hs_body_bytes(problem, method, count_of(slab));
    if (problem->starts_steady)
        engine.needed = fmax(engine.needed, hs_body_bytes(problem, HS_METHOD_STEADY, count_of(slab)));
    const double available =
        setup->model ? memory->host_available : hs_memory_available() / hs_comm_seat(slab->comm).node_ranks;
    *memory =
        (hs_memory_need){host_bytes(problem, method, cells, slab), available, 0, engine.on_host ? 0 : engine.available};
    *buildable = memory->host <= memory->host_available;
    const double loads = setup->model ? hs_loads_bytes(setup->model) : 0;
    if (setup->model) memory->host += loads + hs_model_list_bytes(setup->model);
    add_device_bytes(memory, engine.on_host, engine.needed + loads);
    return HS_OK;
}

// A resumed run keeps its method, whatever its new end would choose.
static hs_status choose_method(const hs_options *options, hs_setup *setup, hs_error *error) {
    setup->choice = hs_method_choose(setup->model);
    const bool asks = options->resume && setup->problem->method == HS_METHOD_AUTO && hs_comm_is_first(options->comm);
    hs_method earlier = asks ? hs_store_method(setup->file) : HS_METHOD_AUTO;
    HS_TRY(hs_comm_share(options->comm, &earlier, sizeof earlier, error));
    if (earlier != HS_METHOD_AUTO && earlier != setup->choice.method && setup->problem->time.step == 0)
        setup->choice = (hs_choice){earlier, "the run began with it"};
    hs_model_set_method(setup->model, setup->choice.method);
    return HS_OK;
}

static hs_status cut_grid(hs_comm *comm, hs_setup *setup, int64_t cells[3], hs_error *error) {
    const hs_domain *domain = &setup->problem->domain;
    HS_TRY(hs_mesh_count(setup->problem, cells, error));
    const int deepest = setup->device.placement.backend->deepest_pass[domain->dimensions == 3];
    return hs_slab_cut(comm, domain->dimensions, cells, domain->periodic, deepest, &domain->origin, &setup->slab,
                       error);
}

static hs_status build_model(const hs_options *options, const hs_warnings *warnings, hs_setup *setup, hs_error *error) {
    const hs_problem *problem = setup->problem;
    const bool only_looking = options->command == HS_CHECK;
    int64_t cells[3];
    bool buildable = false;
    HS_TRY(cut_grid(options->comm, setup, cells, error));
    HS_TRY(count_memory(setup, problem->method == HS_METHOD_AUTO ? HS_METHOD_EXPLICIT : problem->method, cells,
                        &buildable, error));
    if (!only_looking || !buildable) HS_TRY(check_fit(setup, cells, error));

    HS_TRY(hs_model_create(problem, hs_io_readers(), &setup->slab, &setup->model, error));
    HS_TRY(choose_method(options, setup, error));
    HS_TRY(count_memory(setup, setup->choice.method, cells, &buildable, error));
    const hs_status fit = check_fit(setup, cells, error);
    if (fit == HS_OK || !only_looking) return fit;
    hs_warn(warnings, NULL, "%s", error->message);
    return HS_OK;
}

// The slowest rank sets the pace of all.
static hs_status compare_devices(hs_comm *comm, const hs_setup *setup, const hs_warnings *warnings, hs_error *error) {
    const int ranks = hs_comm_seat(comm).ranks;
    int64_t on_cpu = is_on_cpu(setup);
    HS_TRY(hs_comm_add(comm, &on_cpu, 1, error));
    if (on_cpu > 0 && on_cpu < ranks)
        hs_warn(warnings, NULL,
                "%d of the %d ranks have no usable GPU, and will hold up the others; --device cuda says why",
                (int)on_cpu, ranks);
    return HS_OK;
}

hs_status hs_setup_load(const hs_options *options, const hs_warnings *warnings, hs_setup *setup, hs_error *error) {
    static const hs_warnings unheard = {hs_ignore_warning, NULL};
    if (!hs_comm_is_first(options->comm)) warnings = &unheard;
    HS_TRY(
        hs_config_load(options->config, options->overrides, options->override_count, warnings, &setup->problem, error));
    const hs_problem *problem = setup->problem;
    HS_TRY(hs_ranks_compare(options->comm, problem, error));
    setup->file = options->output ? options->output : problem->output.file;
    HS_TRY(hs_device_choose(options->has_device ? options->device : problem->device, options->threads,
                            problem->precision, hs_comm_seat(options->comm), &setup->device, error));
    HS_TRY(compare_devices(options->comm, setup, warnings, error));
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
