#include "solve/pulses.h"

#include "model/history.h"

#include <stdlib.h>

static const double NOTICEABLE = 1e-3; // of the value's range on its face
static const double FINEST = 1e-5;     // of the run

typedef struct {
    double from, mean;
} bin;

typedef struct {
    hs_history history;
    HS_LIST(bin) bins; // of the face in hand
    hs_pulses *pulses;
    hs_status status;
    hs_error *error;
} search;

static hs_status add_bin(search *state, bin added) {
    HS_LIST_PUSH(state->bins, added, state->error);
    return HS_OK;
}

static void keep_bin(void *context, double from, double to, double mean) {
    (void)to;
    search *state = context;
    if (state->status == HS_OK) state->status = add_bin(state, (bin){from, mean});
}

// A step ends a little before the pulse too, or a long one would lose its foot.
static hs_status add_pulse(search *state, double from, double to) {
    const double width = to - from;
    HS_LIST_PUSH(*state->pulses, ((hs_pulse){from - 4 * width, from - 3 * width}), state->error);
    HS_LIST_PUSH(*state->pulses, ((hs_pulse){from, to}), state->error);
    return HS_OK;
}

// A crest rises and then falls by more than `least`. Its pulse lasts from half-way up until that fall. A negative
// `sign` finds the troughs.
static hs_status add_crests(search *state, double sign, double least) {
    const bin *bins = state->bins.items, *foot = bins, *top = bins;
    for (const bin *now = bins; now < bins + state->bins.count; now++) {
        const double rise = sign * (top->mean - foot->mean), fall = sign * (top->mean - now->mean);
        if (rise > least && fall > least) {
            const bin *first = top;
            while (sign * (top->mean - first[-1].mean) < rise / 2) first--;
            HS_TRY(add_pulse(state, first->from, now->from));
            foot = top = now;
        } else if (fall > rise) {
            foot = top = now;
        } else if (fall < 0) {
            top = now;
        }
    }
    return HS_OK;
}

static void search_face(void *context, const hs_condition *condition, hs_extent extent) {
    search *state = context;
    if (!hs_extent_changes(extent)) return;
    state->bins.count = 0;
    state->history.position = condition->position;
    hs_history_scan(&state->history, keep_bin, state);
    for (int sign = -1; sign <= 1 && state->status == HS_OK; sign += 2)
        state->status = add_crests(state, sign, NOTICEABLE * (extent.highest - extent.lowest));
}

static hs_status search_boundary(const hs_model *model, int index, const hs_warnings *warnings, search *state) {
    const hs_problem *problem = model->problem;
    const hs_boundary *b = &problem->boundaries[index];
    const hs_value *const values[] = {&b->temperature, &b->flux, &b->convection, &b->emissivity, &b->ambient};
    for (size_t i = 0; i < sizeof values / sizeof values[0]; i++) {
        if (!values[i]->of_position || !values[i]->of_time) continue;
        // This temperature holds for the scan.
        if (values[i]->of_temperature) (void)hs_value_when(values[i], problem->domain.low, 0, problem->nominal);
        state->history = (hs_history){values[i], NULL, problem->time.end, FINEST * problem->time.end};
        HS_TRY(hs_history_for_steps(model, index, state->history, warnings, search_face, state, state->error));
        HS_TRY(state->status);
    }
    return HS_OK;
}

hs_status hs_pulses_find(const hs_model *model, const hs_warnings *warnings, hs_pulses *pulses, hs_error *error) {
    hs_pulses own = {0};
    search state = {.pulses = &own, .error = error};
    hs_status status = HS_OK;
    for (int i = 0; i < model->problem->boundary_count && status == HS_OK; i++)
        status = search_boundary(model, i, warnings, &state);
    void *all = NULL;
    if (status == HS_OK)
        status = hs_comm_gather(model->slab.comm, own.items, &own.count, sizeof *own.items, &all, error);
    pulses->items = all;
    free(state.bins.items);
    free(own.items);
    HS_TRY(status);

    // Each then ends no later than any that starts after it.
    pulses->count = own.count;
    if (pulses->count) qsort(pulses->items, (size_t)pulses->count, sizeof *pulses->items, hs_compare_numbers);
    for (int64_t i = pulses->count - 2; i >= 0; i--)
        pulses->items[i].to = fmin(pulses->items[i].to, pulses->items[i + 1].to);
    return HS_OK;
}

double hs_pulses_deadline(const hs_pulses *pulses, double time) {
    int64_t low = 0, high = pulses->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (pulses->items[middle].from <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low < pulses->count ? pulses->items[low].to : INFINITY;
}
