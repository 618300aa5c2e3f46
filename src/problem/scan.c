// Looks over an expression of time at a million or two even samples, and leaves knots wherever a mean must be cut.
//
// Jumps and kinks lie where the expression changes branch, and are found by bisection. Narrow smooth pulses are found
// by pairing blocks of samples into ever larger ones: a block is rough if five even samples of it are far from a cubic,
// or if either half is rough, and a rough block is cut in the middle. The spacing is a power of two, so that a longer
// run has the same knots wherever it can see the same features.
#include "problem/expression.h"

#include <math.h>
#include <stdlib.h>

enum { LEVELS = 19 }; // of pairing, above blocks of four intervals

typedef struct {
    hs_value *value;
    hs_error *error;
    double end;
    double time, number; // of the latest sample
    uint64_t branch;
    int64_t switches;
} scan;

typedef struct {
    double samples[5];
    bool rough;
    bool broken; // by a switch or by the end of the run, so that its samples say nothing of smoothness
} block;

static hs_status take_sample(scan *state, double time) {
    hs_value *value = state->value;
    state->time = time;
    state->number = hs_expression_at(value->expression, time);
    state->branch = value->expression->branch;
    if (state->number < value->lowest) value->lowest = state->number;
    if (state->number > value->highest) value->highest = state->number;
    if (value->of_temperature) return HS_OK; // which only the run can judge
    return hs_value_check(value, state->number, NULL, time, state->error);
}

static hs_status reject_switching(const scan *state) {
    return HS_REJECT(state->error, &state->value->origin,
                     "the expression switches more than %d times in the run, which is the limit; "
                     "give its mean over the pulses instead",
                     HS_MAX_SWITCHES);
}

// Windows are spread over the run by the golden ratio, so that they keep in step with no period.
static double window_start(int index, double width, double end) {
    return fmod(index * (sqrt(5) - 1) / 2, 1) * (end - width);
}

bool hs_expression_is_restless(hs_expression *expression, double end) {
    enum { WINDOWS = 16, MOST_IN_WINDOW = 4000 };
    const double width = ldexp(end, -LEVELS);
    const int64_t before = expression->evaluations;
    for (int i = 1; i <= WINDOWS; i++) {
        const double from = window_start(i, width, end);
        hs_expression_smooth_mean(expression, from, from + width);
    }
    return expression->evaluations - before > WINDOWS * MOST_IN_WINDOW;
}

// Finding every switch up to the limit takes seconds. A few short windows show at once an expression that switches
// several times too often.
static bool switches_far_too_often(hs_expression *expression, double end) {
    enum { WINDOWS = 200, MOST_COUNTED = 8, TOO_MANY = 2 * WINDOWS };
    const double width = end / HS_MAX_SWITCHES;
    int total = 0;
    for (int i = 1; i <= WINDOWS; i++) {
        double from = window_start(i, width, end);
        const double to = from + width;
        hs_expression_at(expression, to);
        const uint64_t last_branch = expression->branch;
        for (int count = 0; count < MOST_COUNTED; count++, total++) {
            hs_expression_at(expression, from);
            if (expression->branch == last_branch) break;
            from = hs_expression_find_switch(expression, from, expression->branch, to);
        }
    }
    return total > TOO_MANY;
}

// Moves on to `time`, by way of both sides of each switch.
static hs_status advance(scan *state, double time) {
    hs_expression *expression = state->value->expression;
    double from = state->time;
    uint64_t branch = state->branch;
    HS_TRY(take_sample(state, time));
    const scan arrived = *state;
    while (branch != arrived.branch) {
        if (++state->switches > HS_MAX_SWITCHES) return reject_switching(state);
        from = hs_expression_find_switch(expression, from, branch, time);
        HS_LIST_PUSH(expression->knots, from, state->error);
        HS_TRY(take_sample(state, nextafter(from, 0)));
        HS_TRY(take_sample(state, from));
        branch = state->branch;
    }
    state->time = time;
    state->number = arrived.number;
    return HS_OK;
}

static bool is_far_from_cubic(const double samples[5]) {
    double low = samples[0], high = samples[0];
    for (int i = 1; i < 5; i++) {
        if (samples[i] < low) low = samples[i];
        if (samples[i] > high) high = samples[i];
    }
    const double fourth_difference = samples[0] - 4 * samples[1] + 6 * samples[2] - 4 * samples[3] + samples[4];
    const double rounding = 1e-12 * (fabs(low) + fabs(high));
    return fabs(fourth_difference) > 0.01 * (high - low) + rounding;
}

static hs_status scan_block(scan *state, double from, double width, int level, block *result) {
    *result = (block){.samples = {state->number}, .broken = from + width > state->end};
    if (from >= state->end) return HS_OK;
    const int64_t switches_before = state->switches;
    if (level == 0) {
        for (int i = 1; i < 5; i++) {
            HS_TRY(advance(state, fmin(from + i * width / 4, state->end)));
            result->samples[i] = state->number;
        }
    }
    for (int side = 0; level > 0 && side < 2; side++) {
        block half;
        HS_TRY(scan_block(state, from + side * width / 2, width / 2, level - 1, &half));
        result->samples[2 * side + 1] = half.samples[2];
        result->samples[2 * side + 2] = half.samples[4];
        result->rough |= half.rough;
    }
    result->broken |= state->switches > switches_before;
    result->rough |= !result->broken && is_far_from_cubic(result->samples);
    if (result->rough) HS_LIST_PUSH(state->value->expression->knots, from + width / 2, state->error);
    return HS_OK;
}

static int compare_times(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

hs_status hs_value_scan(hs_value *value, double end, hs_error *error) {
    scan state = {.value = value, .error = error, .end = end};
    value->lowest = INFINITY;
    value->highest = -INFINITY;
    HS_TRY(take_sample(&state, 0));
    if (switches_far_too_often(value->expression, end)) return reject_switching(&state);
    block whole;
    HS_TRY(scan_block(&state, 0, ldexp(2, ilogb(end)), LEVELS, &whole));
    hs_expression *expression = value->expression;
    if (expression->knots.count)
        qsort(expression->knots.items, (size_t)expression->knots.count, sizeof(double), compare_times);
    return HS_OK;
}
