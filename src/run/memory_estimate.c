#include "run/memory_estimate.h"

#include "comm/halo.h"
#include "mesh/build.h"
#include "physics/assembly.h"
#include "run/format.h"
#include "solve/crossings.h"
#include "solve/device_state.h"
#include "solve/linear_explicit.h"
#include "solve/loads.h"
#include "solve/subdomain.h"

// The bytes taken by the program itself, its libraries and its buffers.
static const double OVERHEAD = 50e6;

static double held_cells(const hs_slab *slab) {
    return (double)hs_slab_held_layers(slab) * (double)slab->layer_cells;
}

// The bytes that the host needs whichever device is used, for the model and one snapshot.
static double host_bytes(const hs_problem *problem, hs_scheme scheme, const int64_t cells[3], const hs_slab *slab) {
    double arrays = 1 + problem->output.peak_temperature + hs_crossing_array_count(&problem->output);
    // A transient run needs one more array: a copy of the field from which a linear explicit run interpolates its
    // samples, or the enthalpy in any other run. Newton's method needs one more again.
    arrays += (scheme.method != HS_METHOD_STEADY) + (problem->nonlinear && !hs_method_is_explicit(scheme.method));
    arrays += hs_state_has_array(problem, scheme, HS_RAW_SLOPE);
    const double models = problem->bridge ? 2 : 1; // fRsi has one of its own
    return OVERHEAD + models * hs_mesh_bytes(problem, cells, slab) +
           (problem->starts_steady ? sizeof(double) * held_cells(slab) : 0) +
           models * arrays * held_cells(slab) * (double)hs_precision_size(scheme.precision);
}

bool hs_memory_fits(const hs_setup *setup) {
    return setup->memory.gpu <= setup->memory.gpu_available && setup->memory.host <= setup->memory.host_available;
}

hs_status hs_memory_check(const hs_setup *setup, const int64_t cells[3], hs_error *error) {
    const hs_memory_need *memory = &setup->memory;
    const bool on_gpu = memory->gpu > memory->gpu_available;
    if (hs_memory_fits(setup)) return HS_OK;
    return HS_REJECT(
        error, &setup->problem->domain.origin,
        "the model is too large: its %s cells need %s of memory on %s, where %s is available%s; use fewer cells%s%s",
        hs_cells_format(cells, setup->problem->domain.dimensions).text,
        hs_size_format(on_gpu ? memory->gpu : memory->host).text, on_gpu ? setup->device.id : "the host",
        hs_size_format(on_gpu ? memory->gpu_available : memory->host_available).text,
        setup->slab.comm ? ", both for each rank" : "",
        setup->choice.reason[0] && setup->choice.scheme.method == HS_METHOD_IMPLICIT
            ? ", or solver.method = \"explicit\""
        : setup->problem->precision == HS_DOUBLE && setup->problem->method <= HS_METHOD_EXPLICIT &&
                (setup->model ? setup->choice.scheme.linear_explicit : !setup->problem->of_temperature)
            ? ", or solver.precision = \"single\""
            : "",
        on_gpu ? ", or --device cpu" : "");
}

// Subtracts the memory that a GPU saves if the model has few distinct cells, which it stores as a table of coefficients
// and a one-byte index for each cell. Until the model is built the saving is assumed, so that no model is refused that
// might fit.
static hs_status subtract_table_saving(const hs_setup *setup, const int64_t cells[3], hs_footprint *engine,
                                       hs_error *error) {
    const hs_problem *problem = setup->problem;
    const hs_placement *placement = &setup->device.placement;
    hs_window window = hs_halo_window(problem->domain.dimensions, cells, problem->domain.periodic);
    if (setup->slab.comm) window = hs_halo_cut(window, setup->slab.axis, setup->slab.own);
    const hs_engine_spec spec = hs_subdomain_spec(problem, &window, placement);
    const double step = setup->model ? fmin(setup->model->limits.bounded, problem->time.end) : 0;
    const hs_lowering lowering = {setup->model, window, problem->nominal, step, NULL};
    const hs_cell_reader reader = hs_lowering_reader(&lowering);
    double saving = 0;
    HS_TRY(placement->backend->table_saving(&spec, setup->model ? &reader : NULL, &saving, error));
    engine->needed -= saving;
    return HS_OK;
}

hs_status hs_memory_estimate(hs_setup *setup, hs_scheme scheme, const int64_t cells[3], bool *buildable,
                             hs_error *error) {
    const hs_problem *problem = setup->problem;
    const hs_slab *slab = &setup->slab;
    hs_memory_need *memory = &setup->memory;
    hs_footprint engine;
    HS_TRY(hs_linear_explicit_footprint(problem, cells, slab, &setup->device.placement, &engine, error));
    engine.available /= setup->device.gpu_sharers;
    const double loads = setup->model ? hs_loads_bytes(setup->model) : 0;
    // Counting the distinct cells takes a pass over the grid, so a run skips it if the model fits without the saving.
    const bool needs_count = setup->request.only_checking || engine.needed + loads > engine.available;
    if (!scheme.linear_explicit)
        engine.needed = hs_device_state_bytes(problem, scheme.method, held_cells(slab));
    else if (setup->device.placement.backend->table_saving && needs_count)
        HS_TRY(subtract_table_saving(setup, cells, &engine, error));
    engine.needed += hs_crossings_bytes(problem, held_cells(slab));
    if (problem->starts_steady)
        engine.needed = fmax(engine.needed, hs_device_state_bytes(problem, HS_METHOD_STEADY, held_cells(slab)));
    const double available =
        setup->model ? memory->host_available : hs_memory_share(setup->device.rank_info.node_ranks);
    *memory =
        (hs_memory_need){host_bytes(problem, scheme, cells, slab), available, 0, engine.on_host ? 0 : engine.available};
    *buildable = memory->host <= memory->host_available;
    if (setup->model) memory->host += loads + hs_model_list_bytes(setup->model);
    *(engine.on_host ? &memory->host : &memory->gpu) += engine.needed + loads;
    return HS_OK;
}

hs_status hs_memory_estimate_built(hs_setup *setup, hs_error *error) {
    return hs_memory_estimate(setup, setup->choice.scheme, setup->model->mesh->grid.cells, &(bool){false}, error);
}

// The method is not known yet, so this takes the one that needs most.
hs_status hs_memory_cell_limit(const hs_setup *setup, hs_cell_limit *limit, hs_error *error) {
    enum { HOST_ARRAYS = 8 }; // of doubles; they include the mesh's lists, and the last level's answer
    const hs_problem *problem = setup->problem;
    const hs_rank_info ranks = hs_comm_rank_info(setup->request.comm);
    const double bytes =
        hs_device_state_bytes(problem, problem->time.steady ? HS_METHOD_STEADY : HS_METHOD_IMPLICIT, 1) +
        hs_crossings_bytes(problem, 1) + HOST_ARRAYS * sizeof(double);
    double fitting = ranks.ranks * fmax(hs_memory_share(ranks.node_ranks) - OVERHEAD, 0) / bytes, most = fitting;
    HS_TRY(hs_comm_range(setup->request.comm, &fitting, &most, error));
    const double given = (double)problem->domain.max_cells;
    *limit = given == 0 ? (hs_cell_limit){fitting / 2, true} : (hs_cell_limit){fmin(given, fitting), fitting < given};
    return HS_OK;
}
