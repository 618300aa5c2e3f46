#include "run/bridge.h"

#include "physics/assembly.h"
#include "physics/exchange.h"
#include "post/measures.h"
#include "problem/bridge.h"
#include "solve/start.h"

// The model with the inner surface resistance of fRsi. Its problem is a shallow copy.
typedef struct {
    hs_problem problem;
    hs_model *model;
    hs_snapshot snapshot;
    hs_pool pool;
} second_solve;

static void release(second_solve *second) {
    hs_snapshot_free(&second->snapshot);
    hs_model_destroy(second->model);
    hs_pool_free(&second->pool);
}

static hs_status measure(const hs_model *model, hs_snapshot *snapshot, hs_pool *pool, hs_measures *measures,
                         hs_error *error) {
    HS_TRY(hs_measures_create(model, pool, measures, error));
    HS_TRY(hs_exchanges_update(model, snapshot, error));
    return hs_measures_take(model, snapshot, measures, error);
}

static void read_conductances(const hs_problem *problem, const hs_measures *measures, double *readings) {
    const hs_bridge *bridge = problem->bridge;
    double flow = 0;
    for (int i = 0; i < problem->boundary_count; i++)
        if (bridge->faces[i] == HS_INSIDE_FACE) flow += measures->heat_flows[i];
    double excess = readings[bridge->readings.conductance] = flow / hs_bridge_unit_flow(problem);
    for (int i = 0; i < bridge->flanking_count; i++) {
        const double transmittance = hs_flanking_transmittance(problem, &bridge->flanking[i]);
        readings[bridge->readings.u + i] = bridge->flanking[i].is_line ? NAN : transmittance;
        excess -= transmittance * bridge->flanking[i].size;
    }
    if (bridge->flanking_count) readings[bridge->readings.excess] = excess;
    if (bridge->frame_width > 0) readings[bridge->readings.uf] = excess / bridge->frame_width;
}

// If the inside is the colder side, as in a cold store, the point nearest to the outside's temperature is the warmest.
static void read_frsi(const hs_problem *problem, const hs_measures *measures, double *readings) {
    const hs_bridge *bridge = problem->bridge;
    const double outside = hs_bridge_temperature(problem, HS_OUTSIDE_FACE), difference = hs_bridge_difference(problem);
    double *least = &readings[bridge->readings.frsi];
    *least = INFINITY;
    for (int i = 0; i < problem->boundary_count; i++) {
        const hs_statistics *surface = &measures->surfaces[i];
        const double factor = ((difference > 0 ? surface->min : surface->max) - outside) / difference;
        if (bridge->faces[i] != HS_INSIDE_FACE || !(factor < *least)) continue;
        *least = factor;
        for (int axis = 0; axis < problem->domain.dimensions; axis++)
            readings[bridge->readings.coldest_at + axis] =
                hs_units_from_si((difference > 0 ? surface->min_at : surface->max_at)[axis], problem->units.length);
    }
}

// Sets *differs to whether that changes any boundary.
static hs_status set_inner_resistance(const hs_problem *problem, second_solve *second, bool *differs, hs_error *error) {
    const double film = 1 / problem->bridge->frsi_resistance;
    second->problem = *problem;
    HS_POOL_NEW(&second->pool, second->problem.boundaries, problem->boundary_count + 1, error);
    memcpy(second->problem.boundaries, problem->boundaries,
           (size_t)(problem->boundary_count + 1) * sizeof(hs_boundary));
    for (int i = 0; i < problem->boundary_count; i++) {
        hs_boundary *boundary = &second->problem.boundaries[i];
        hs_value *convection = &boundary->values[HS_LAW_convection];
        if (problem->bridge->faces[i] != HS_INSIDE_FACE) continue;
        *differs |= convection->kind != HS_VALUE_CONSTANT || convection->constant != film;
        *convection = (hs_value){HS_VALUE_CONSTANT, boundary->origin, .lowest = film,
                                 .highest = film,   .constant = film, .units = &problem->units};
        boundary->held = boundary->of_position = false;
    }
    return HS_OK;
}

hs_status hs_bridge_solve(const hs_setup *setup, hs_snapshot *steady, hs_error *error) {
    const hs_problem *problem = setup->problem;
    if (!problem->bridge) return HS_OK;
    HS_TRY(hs_bridge_check(problem, error)); // the library may have set other values
    HS_SCOPED(release) second_solve second = {0};
    hs_measures measures = {0};
    HS_TRY(measure(setup->model, steady, &second.pool, &measures, error));
    read_conductances(problem, &measures, steady->couplers.readings);
    bool differs = false;
    HS_TRY(set_inner_resistance(problem, &second, &differs, error));
    if (differs) {
        HS_TRY(hs_model_create(&second.problem, setup->model->mesh->readers, &setup->slab, &second.model, error));
        HS_TRY(hs_snapshot_allocate(second.model, setup->choice.scheme, &second.snapshot, error));
        HS_TRY(
            hs_start_fill(second.model, &setup->device.placement, &setup->request.warnings, &second.snapshot, error));
        HS_TRY(measure(second.model, &second.snapshot, &second.pool, &measures, error));
    }
    read_frsi(problem, &measures, steady->couplers.readings);
    return HS_OK;
}
