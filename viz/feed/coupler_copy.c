#include "feed/coupler_copy.h"

#include "physics/network.h"
#include "problem/readings.h"
#include "solve/control_loop.h"

#include <string.h>

// There is one for each reading. That of a node or a controller also holds its state.
typedef struct {
    const char *series;
    double value;
    double capacity, origin, energy;
    double period;
    hs_controller_state controller;
} kept_reading;

struct hs_coupler_copy {
    kept_reading *readings;
    int64_t count;
    double ledger[HS_LEDGER_ENTRIES];
};

hs_status hs_coupler_copy_take(const hs_model *model, const hs_snapshot *snapshot, hs_pool *pool,
                               hs_coupler_copy **copy, hs_error *error) {
    const hs_problem *problem = model->problem;
    const hs_coupler_state *state = &snapshot->settled;
    kept_reading *kept = NULL;
    HS_POOL_NEW(pool, *copy, 1, error);
    HS_POOL_NEW(pool, kept, problem->readings.count, error);
    **copy = (hs_coupler_copy){kept, .count = problem->readings.count};
    for (int64_t i = 0; i < problem->readings.count; i++) {
        kept[i].series = hs_pool_print(pool, "%s", hs_reading_series(&problem->readings.items[i]).text);
        if (!kept[i].series) return HS_OUT_OF_MEMORY(error);
        kept[i].value = state->readings[i];
    }
    for (int i = 0; i < problem->node_count; i++) {
        kept_reading *node = &kept[problem->nodes[i].reading];
        node->capacity = problem->nodes[i].capacity;
        node->origin = state->origins[i];
        node->energy = state->energies[i];
    }
    for (int i = 0; i < problem->controller_count; i++) {
        kept[problem->controllers[i].reading].period = problem->controllers[i].period;
        kept[problem->controllers[i].reading].controller = state->controllers[i];
    }
    memcpy((*copy)->ledger, state->energies + problem->node_count, sizeof(*copy)->ledger);
    return HS_OK;
}

static const kept_reading *find(const hs_coupler_copy *copy, const hs_coupler_reading *reading) {
    const hs_phrase series = hs_reading_series(reading);
    for (int64_t i = 0; i < copy->count; i++)
        if (strcmp(copy->readings[i].series, series.text) == 0) return &copy->readings[i];
    return NULL;
}

double hs_coupler_copy_reading(const hs_coupler_copy *copy, const hs_coupler_reading *reading) {
    const kept_reading *kept = find(copy, reading);
    return kept ? kept->value : NAN;
}

// With another capacity, the heat that a node has stored so far counts from another temperature.
static void restore_nodes(const hs_coupler_copy *copy, const hs_problem *problem, const hs_coupler_state *state) {
    for (int i = 0; i < problem->node_count; i++) {
        const double capacity = problem->nodes[i].capacity;
        const kept_reading *kept = find(copy, &problem->readings.items[problem->nodes[i].reading]);
        if (!kept) continue;
        state->ports[i] = kept->value;
        state->energies[i] = kept->energy;
        if (capacity > 0)
            state->origins[i] = capacity == kept->capacity ? kept->origin : kept->value - kept->energy / capacity;
    }
    hs_coupler_state_hold_nodes(problem, state);
    memcpy(state->energies + problem->node_count, copy->ledger, sizeof copy->ledger);
}

// The sensor's past says nothing of a changed model, so the next step ends on the next tick.
static void restore_controllers(const hs_coupler_copy *copy, const hs_problem *problem, double time,
                                const hs_coupler_state *state) {
    for (int i = 0; i < problem->controller_count; i++) {
        const hs_controller *controller = &problem->controllers[i];
        const kept_reading *kept = find(copy, &problem->readings.items[controller->reading]);
        const hs_controller_state old = kept ? kept->controller : (hs_controller_state){0};
        const bool keeps_period = kept && kept->period == controller->period;
        state->controllers[i] = (hs_controller_state){
            .output = old.output,
            .applied = old.output,
            .ticks = keeps_period ? old.ticks : hs_intervals_by(time, controller->period) + 1,
            .reading = old.reading,
            .integral = controller->integral_time > 0 ? old.integral : 0,
        };
    }
}

hs_status hs_coupler_copy_restore(const hs_coupler_copy *copy, const hs_model *model, hs_snapshot *snapshot,
                                  hs_error *error) {
    const hs_problem *problem = model->problem;
    hs_coupling_start(model, &snapshot->couplers);
    if (!hs_has_couplers(problem)) return HS_OK;
    restore_nodes(copy, problem, &snapshot->couplers);
    restore_controllers(copy, problem, snapshot->state.time, &snapshot->couplers);
    double sensed[HS_MOST_CONTROLLERS];
    HS_TRY(hs_sensors_read(model, snapshot, sensed, error));
    hs_coupler_state_copy(&snapshot->settled, &snapshot->couplers);
    for (int i = 0; i < problem->controller_count; i++) snapshot->couplers.controllers[i].sensed = sensed[i];
    return HS_OK;
}
