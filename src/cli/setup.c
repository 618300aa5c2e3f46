#include "cli/setup.h"

#include "cli/auto_device.h"
#include "cli/memory_estimate.h"
#include "cli/ranks.h"
#include "config/config.h"
#include "io/readers.h"
#include "io/store.h"
#include "mesh/grid_lines.h"
#include "physics/assembly.h"
#include "post/diagnostics.h"
#include "post/outputs.h"
#include "solve/linear_explicit.h"

#include <inttypes.h>

// Beyond this many steps, single precision gets a warning. Each step can lose 3e-8 of the temperature's offset from the
// reference temperature to rounding.
enum { MAX_SINGLE_STEPS = 300000 };

static const hs_warnings IGNORED_WARNINGS = {hs_ignore_warning, NULL};

hs_watched hs_setup_watched(const hs_setup *setup, const hs_warning_log *log) {
    return (hs_watched){setup->model, hs_device_is_gpu(&setup->device) ? setup->device.placement.device : -1,
                        setup->plan.steps, log->text};
}

// A resumed run keeps its original method and stepper, even if its new end time would favour others.
static hs_status choose_method(const hs_options *options, hs_setup *setup, hs_error *error) {
    const hs_problem *problem = setup->problem;
    hs_choice *choice = &setup->choice;
    *choice = hs_method_choose(setup->model);
    setup->earlier =
        options->resume && hs_comm_is_first(options->comm) ? hs_store_checkpoint_header(setup->file) : HS_NO_CHECKPOINT;
    HS_TRY(hs_comm_broadcast(options->comm, &setup->earlier, sizeof setup->earlier, error));
    const hs_method earlier = setup->earlier.method;
    if (earlier != HS_METHOD_AUTO && earlier != choice->scheme.method && problem->method == HS_METHOD_AUTO &&
        problem->time.step == 0)
        *choice = (hs_choice){hs_method_scheme(setup->model, earlier), "the run began with it"};
    if (earlier == choice->scheme.method && problem->nonlinear && !problem->of_temperature)
        choice->scheme = hs_scheme_of(problem, earlier, setup->earlier.linear_explicit);
    return HS_OK;
}

static hs_status decompose_grid(hs_comm *comm, hs_setup *setup, int64_t cells[3], hs_error *error) {
    const hs_domain *domain = &setup->problem->domain;
    HS_TRY(hs_mesh_count(setup->problem, cells, error));
    int deepest = 0;
    HS_TRY(hs_linear_explicit_halo_depth(setup->problem, cells, hs_comm_rank_info(comm).ranks, &setup->device.placement,
                                         &deepest, error));
    return hs_slab_cut(comm, domain->dimensions, cells, domain->periodic, deepest, &domain->origin, &setup->slab,
                       error);
}

// Refuses a model that is too large, before it is built. For `check`, or if the model may still move to a GPU, the host
// only needs enough memory to build it.
static hs_status check_size(bool may_move, const int64_t cells[3], hs_setup *setup, hs_error *error) {
    const hs_problem *problem = setup->problem;
    const hs_method method = problem->method == HS_METHOD_AUTO ? HS_METHOD_EXPLICIT : problem->method;
    const hs_scheme leanest = hs_scheme_of(problem, method, method == HS_METHOD_EXPLICIT && !problem->of_temperature);
    bool buildable = false;
    HS_TRY(hs_memory_estimate(setup, leanest, cells, &buildable, error));
    if (hs_memory_fits(setup)) return HS_OK;
    if (buildable && (setup->only_checking || (may_move && hs_cuda_count(&(hs_error){""}) > 0))) return HS_OK;
    return hs_memory_check(setup, cells, error);
}

static hs_status build_model(const hs_options *options, const hs_warnings *warnings, hs_setup *setup, hs_error *error) {
    HS_TRY(hs_model_create(setup->problem, hs_io_readers(), &setup->slab, &setup->model, error));
    HS_TRY(choose_method(options, setup, error));
    HS_TRY(hs_memory_estimate_built(setup, error));
    HS_TRY(hs_diagnose_model(setup->model, setup->choice.scheme.method, warnings, error));
    HS_TRY(hs_schedule_create(setup->model, setup->choice.scheme, warnings, &setup->schedule, error));
    return hs_schedule_plan(&setup->schedule, NULL, &setup->plan, error);
}

// The halo depth depends on the device, so a model that has moved to GPUs is cut into slabs again, and rebuilt if the
// depth has changed.
static hs_status decompose_for_gpu(const hs_options *options, hs_setup *setup, hs_error *error) {
    int64_t cells[3];
    HS_TRY(decompose_grid(options->comm, setup, cells, error));
    if (setup->slab.depth == setup->model->mesh->slab.depth) return HS_OK;
    hs_schedule_free(&setup->schedule);
    hs_model_destroy(setup->model);
    setup->schedule = (hs_schedule){0};
    setup->model = NULL;
    return build_model(options, &IGNORED_WARNINGS, setup, error);
}

// With "auto" the set-up starts on the CPU, since the choice needs the model and its plan.
static hs_status start_device(const hs_options *options, hs_device_choice choice, const hs_warnings *warnings,
                              hs_setup *setup, hs_error *error) {
    const hs_precision precision = setup->problem->precision;
    HS_TRY(hs_device_init(options->threads, precision, hs_comm_rank_info(options->comm), &setup->device, error));
    if (choice.kind == HS_DEVICE_CUDA && options->no_driver)
        hs_device_postpone(choice, &setup->device);
    else if (choice.kind == HS_DEVICE_CUDA)
        HS_TRY(hs_device_take_gpu(choice.index, precision, warnings, &setup->device, error));
    return hs_device_count_sharers(options->comm, &setup->device, error);
}

static hs_status place_model(const hs_options *options, const hs_warnings *warnings, hs_setup *setup, hs_error *error) {
    const hs_device_choice choice = options->has_device ? options->device : setup->problem->device;
    const bool is_auto = choice.kind == HS_DEVICE_AUTO;
    int64_t cells[3];
    HS_TRY(start_device(options, choice, warnings, setup, error));
    HS_TRY(decompose_grid(options->comm, setup, cells, error));
    HS_TRY(check_size(is_auto, cells, setup, error));
    HS_TRY(build_model(options, warnings, setup, error));
    if (is_auto || setup->only_checking) HS_TRY(hs_auto_device_estimate(options, setup, error));
    if (is_auto) HS_TRY(hs_auto_device_choose(options, options->device.index, warnings, setup, error));
    if (is_auto && hs_device_is_gpu(&setup->device)) HS_TRY(decompose_for_gpu(options, setup, error));

    const hs_status fit = setup->device.is_postponed ? HS_OK : hs_memory_check(setup, cells, error);
    if (fit == HS_OK || !setup->only_checking) return fit;
    hs_warn(warnings, NULL, "%s", error->message);
    return HS_OK;
}

hs_status hs_setup_load(const hs_options *options, const hs_warnings *warnings, hs_setup *setup, hs_error *error) {
    if (!hs_comm_is_first(options->comm)) warnings = &IGNORED_WARNINGS;
    HS_TRY(hs_config_load(options->config, options->overrides, options->override_count, hs_output_choices(), warnings,
                          &setup->problem, error));
    const hs_problem *problem = setup->problem;
    HS_TRY(hs_ranks_check_same_input(options->comm, problem, error));
    setup->file = options->output ? options->output : problem->output.file;
    setup->only_checking = options->command == HS_CHECK;
    HS_TRY(place_model(options, warnings, setup, error));
    if (setup->choice.scheme.precision == HS_SINGLE && setup->plan.steps > MAX_SINGLE_STEPS)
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
