#include "physics/coupler_state.h"

#include <stdlib.h>
#include <string.h>

hs_status hs_coupler_state_create(const hs_model *model, hs_coupler_state *state, hs_error *error) {
    const hs_problem *problem = model->problem;
    double *controllers = NULL;
    const struct {
        double **array;
        int64_t count;
    } parts[] = {
        {&state->ports, model->coupling.ports},
        {&state->energies, hs_energy_count(problem)},
        {&state->rates, hs_energy_count(problem)},
        {&state->origins, problem->node_count},
        {&state->bases, problem->node_count},
        {&state->lags, problem->node_count},
        {&controllers, problem->controller_count * (int64_t)(sizeof(hs_controller_state) / sizeof(double))},
        {&state->readings, problem->readings.count},
    };
    enum { PARTS = sizeof parts / sizeof *parts };
    state->count = 0;
    for (int i = 0; i < PARTS; i++) state->count += parts[i].count;
    double *next = state->numbers = calloc((size_t)state->count, sizeof(double));
    if (!next) return HS_OUT_OF_MEMORY(error);
    for (int i = 0; i < PARTS; next += parts[i++].count) *parts[i].array = next;
    state->controllers = (hs_controller_state *)controllers;
    return HS_OK;
}

void hs_coupler_state_free(hs_coupler_state *state) {
    free(state->numbers);
    *state = (hs_coupler_state){0};
}

void hs_coupler_state_copy(const hs_coupler_state *from, const hs_coupler_state *to) {
    if (from->numbers && to->numbers) memcpy(to->numbers, from->numbers, (size_t)from->count * sizeof(double));
}

void hs_coupler_state_hold_nodes(const hs_problem *problem, const hs_coupler_state *state) {
    for (int i = 0; i < problem->node_count; i++) {
        state->bases[i] = problem->nodes[i].capacity * (state->ports[i] - state->origins[i]);
        state->lags[i] = 0;
    }
}
