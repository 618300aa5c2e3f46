#include "cli/setup.h"

#include "cli/fit.h"
#include "cli/ranks.h"
#include "config/config.h"
#include "io/readers.h"
#include "io/store.h"
#include "model/mesh.h"
#include "model/review.h"
#include "solve/explicit.h"

#include <inttypes.h>

// Each step may round away 3e-8 of the temperature's offset.
enum { MOST_SINGLE_STEPS = 300000 };

static bool is_on_cpu(const hs_setup *setup) {
    return setup->device.placement.backend == hs_cpu_backend(setup->problem->precision);
}

hs_watched hs_setup_watched(const hs_setup *setup, const hs_warning_log *log) {
    return (hs_watched){setup->model, is_on_cpu(setup) ? -1 : setup->device.placement.device, setup->plan.steps,
                        log->text};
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
    int deepest = 0;
    HS_TRY(hs_explicit_halo_depth(setup->problem, cells, hs_comm_seat(comm).ranks, &setup->device.placement, &deepest,
                                  error));
    return hs_slab_cut(comm, domain->dimensions, cells, domain->periodic, deepest, &domain->origin, &setup->slab,
                       error);
}

static hs_status build_model(const hs_options *options, const hs_warnings *warnings, hs_setup *setup, hs_error *error) {
    const hs_problem *problem = setup->problem;
    const bool only_looking = options->command == HS_CHECK;
    int64_t cells[3];
    bool buildable = false;
    HS_TRY(cut_grid(options->comm, setup, cells, error));
    HS_TRY(hs_fit_count(setup, problem->method == HS_METHOD_AUTO ? HS_METHOD_EXPLICIT : problem->method, cells,
                        &buildable, error));
    if (!only_looking || !buildable) HS_TRY(hs_fit_check(setup, cells, error));

    HS_TRY(hs_model_create(problem, hs_io_readers(), &setup->slab, &setup->model, error));
    HS_TRY(choose_method(options, setup, error));
    HS_TRY(hs_fit_count(setup, setup->choice.method, cells, &buildable, error));
    const hs_status fit = hs_fit_check(setup, cells, error);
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
