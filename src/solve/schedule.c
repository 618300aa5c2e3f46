#include "solve/schedule.h"

#include <stdlib.h>

// At the bounded limit itself, a chequerboard pattern would flip at each step and hardly fade.
static const double SAFETY = 0.9;
// Times, and steps, that differ by less than this part of themselves are the same.
static const double SAME = 1e-12;
static const double MOST_STEPS = 1e15;
enum { MOST_FRAMES = 1000000, MOST_SAMPLES = 10000000 };

// A limit as the user may type it back: in the user's unit, and rounded down to six digits.
static double shown(const hs_problem *problem, double limit) {
    const double value = limit / problem->units.time * (1 + SAME / 2), digit = pow(10, floor(log10(value)) - 5);
    return floor(value / digit) * digit;
}

// The given step, which is only an upper bound: no step is longer than the run, or than the time between frames.
static double given_step(const hs_problem *problem) {
    return fmin(fmin(problem->time.step, problem->time.end),
                problem->output.every > 0 ? problem->output.every : INFINITY);
}

static hs_status check_explicit_step(const hs_model *model, const hs_warnings *warnings, hs_error *error) {
    const hs_problem *problem = model->problem;
    const hs_limits *limits = &model->limits;
    const char *unit = problem->units.time_name;
    const double step = problem->time.step / problem->units.time;
    if (given_step(problem) > limits->stable * (1 + SAME))
        return HS_REJECT(error, &problem->time.origin,
                         "%g %s is beyond the explicit method's stable limit of %g %s, set by the cell at %s%s; use at "
                         "most the bounded limit of %g %s, "
                         "or give time.end alone for an automatic step",
                         step, unit, shown(problem, limits->stable), unit,
                         hs_cell_format(model, limits->stable_at).text,
                         problem->method == HS_METHOD_AUTO ? ", and the implicit method is not yet available" : "",
                         shown(problem, limits->bounded), unit);
    if (problem->method == HS_METHOD_AUTO)
        return HS_REJECT(
            error, &problem->time.origin,
            "%g %s is beyond the bounded limit of %g %s, set by the cell at %s, and the implicit method is not "
            "yet available; use at most that, or accept overshoots up to the stable limit of %g %s with "
            "solver.method = \"explicit\"",
            step, unit, shown(problem, limits->bounded), unit, hs_cell_format(model, limits->bounded_at).text,
            shown(problem, limits->stable), unit);
    hs_warn(
        warnings, &problem->time.origin,
        "%g %s is stable, but beyond the bounded limit of %g %s, set by the cell at %s, so temperatures may overshoot "
        "and ring; use at most that to avoid it",
        step, unit, shown(problem, limits->bounded), unit, hs_cell_format(model, limits->bounded_at).text);
    return HS_OK;
}

hs_status hs_schedule_create(const hs_model *model, const hs_warnings *warnings, hs_schedule *schedule,
                             hs_error *error) {
    const hs_problem *problem = model->problem;
    const hs_time *time = &problem->time;
    const double bounded = model->limits.bounded;
    const bool beyond = given_step(problem) > bounded * (1 + SAME);
    const bool shortened = beyond && problem->method == HS_METHOD_AUTO && !time->steps;
    if (beyond && !shortened) HS_TRY(check_explicit_step(model, warnings, error));
    if (shortened)
        hs_warn(warnings, &time->origin,
                "%g %s is beyond the bounded limit of %g %s, so the step is chosen automatically; the setting can go",
                time->step / problem->units.time, problem->units.time_name, shown(problem, bounded),
                problem->units.time_name);

    const bool automatic = shortened || time->step == 0;
    *schedule = (hs_schedule){model, automatic ? fmin(SAFETY * bounded, time->end) : time->step, {0}};
    if (time->end / schedule->longest > MOST_STEPS)
        return HS_REJECT(error, &time->origin, "the run needs %.3g steps of %.3g %s, and at most %g are allowed",
                         time->end / schedule->longest, schedule->longest / problem->units.time,
                         problem->units.time_name, MOST_STEPS);
    return automatic ? hs_accuracy_paces(model, schedule->longest, warnings, &schedule->paces, error) : HS_OK;
}

void hs_schedule_free(hs_schedule *schedule) {
    free(schedule->paces.items);
}

// The longest step from a time on, and until when. A change of pace within a hair of the time counts as past.
static double longest_step(const hs_schedule *schedule, double time, double *until) {
    const hs_pace *paces = schedule->paces.items;
    int64_t low = 0, high = schedule->paces.count;
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        *(paces[middle].from <= time * (1 + 8 * SAME) ? &low : &high) = middle;
    }
    *until = high < schedule->paces.count ? paces[high].from : INFINITY;
    return schedule->paces.count ? ldexp(schedule->longest, -paces[low].halvings) : schedule->longest;
}

// How many whole intervals have passed by a time.
static double intervals_by(double time, double interval) {
    return floor(time / interval * (1 + SAME));
}

static void start_stretch(const hs_schedule *schedule, hs_state *state, int64_t first_step, double start) {
    const hs_problem *problem = schedule->model->problem;
    const double every = problem->output.every, end = problem->time.end;
    double finish = end, length = end - start;
    if (every > 0) {
        const double passed = intervals_by(start, every), next = (passed + 1) * every;
        if (next < end * (1 - SAME)) finish = next;
        // Whole intervals all get the same length, and so the same step, to the bit.
        const bool whole = next <= end * (1 + SAME) && fabs(start - passed * every) <= SAME * start;
        length = whole ? every : finish - start;
    }
    double until = 0;
    const double longest = longest_step(schedule, start, &until);
    if (until < finish * (1 - 4 * SAME)) {
        finish = until;
        length = until - start;
    }
    const double slack = fmin(SAME * finish, longest / 4);
    const double steps = fmax(ceil((length - slack) / longest), 1);
    state->stretch_first_step = first_step;
    state->stretch_last_step = first_step + (int64_t)steps;
    state->stretch_start = start;
    state->stretch_end = finish;
    state->step_size = fabs(length - steps * longest) <= slack ? longest : length / steps;
}

hs_status hs_schedule_resume(const hs_schedule *schedule, hs_state *state, hs_error *error) {
    const hs_problem *problem = schedule->model->problem;
    const bool has_last_frame = state->step == state->stretch_last_step;
    if (state->time > problem->time.end * (1 + SAME) ||
        (!has_last_frame && state->time >= problem->time.end * (1 - SAME)))
        return HS_REJECT(
            error, &problem->time.origin,
            "the run would end at %g %s, but its checkpoint has already got to %g %s; give an end after that, or start "
            "afresh with --force",
            problem->time.end / problem->units.time, problem->units.time_name, state->time / problem->units.time,
            problem->units.time_name);
    if (hs_schedule_is_finished(schedule, state)) return HS_OK;
    // Keeping the stretch, where its steps still fit, gives the bits of a run that had this end from the start.
    hs_state kept = *state;
    start_stretch(schedule, &kept, state->stretch_first_step, state->stretch_start);
    if (kept.step_size == state->step_size && kept.stretch_last_step > state->step)
        *state = kept;
    else
        start_stretch(schedule, state, state->step, state->time);
    return HS_OK;
}

double hs_schedule_time(const hs_state *state, int64_t step) {
    if (step == state->stretch_last_step) return state->stretch_end;
    return state->stretch_start + (double)(step - state->stretch_first_step) * state->step_size;
}

bool hs_schedule_is_finished(const hs_schedule *schedule, const hs_state *state) {
    return state->step == state->stretch_last_step && state->time >= schedule->model->problem->time.end * (1 - SAME);
}

// The first step of the stretch to end at or after the next multiple of the interval, or one past its last.
static int64_t next_sample(const hs_state *state, double interval) {
    const double passed = intervals_by(state->time, interval);
    const double estimate = ((passed + 1) * interval * (1 - 2 * SAME) - state->stretch_start) / state->step_size;
    const double most = (double)(state->stretch_last_step - state->stretch_first_step);
    int64_t step = hs_max(state->stretch_first_step + (int64_t)fmin(estimate, most), state->step + 1);
    while (step <= state->stretch_last_step && intervals_by(hs_schedule_time(state, step), interval) == passed) step++;
    return step;
}

hs_event hs_schedule_next(const hs_schedule *schedule, hs_state *state) {
    const hs_problem *problem = schedule->model->problem;
    const hs_output *output = &problem->output;
    if (state->step == state->stretch_last_step) start_stretch(schedule, state, state->step, state->time);
    const int64_t last = state->stretch_last_step;
    const bool ends_run = state->stretch_end == problem->time.end;
    const bool ends_interval = output->every > 0 && intervals_by(state->stretch_end, output->every) >
                                                        intervals_by(state->stretch_start, output->every);
    int64_t frame = ends_run || ends_interval ? last : INT64_MAX;
    if (output->every_steps) frame = hs_min(frame, (state->step / output->every_steps + 1) * output->every_steps);
    int64_t sample = output->sample_every > 0 ? next_sample(state, output->sample_every) : frame;
    if (ends_run) sample = hs_min(sample, last);
    const int64_t step = hs_min(hs_min(frame, sample), last);
    return (hs_event){step, step == frame, step == sample};
}

hs_status hs_schedule_plan(const hs_schedule *schedule, const hs_state *state, hs_plan *plan, hs_error *error) {
    const hs_problem *problem = schedule->model->problem;
    const hs_output *output = &problem->output;
    hs_state ahead = state ? *state : (hs_state){.frames = 1, .samples = 1};
    const bool too_many = output->every > 0 && problem->time.end / output->every > MOST_FRAMES;
    *plan = (hs_plan){.shortest = INFINITY};
    while (!hs_schedule_is_finished(schedule, &ahead)) {
        const hs_event event = hs_schedule_next(schedule, &ahead);
        ahead.step = event.step;
        ahead.time = hs_schedule_time(&ahead, event.step);
        ahead.frames += event.frame;
        ahead.samples += event.sample;
        plan->shortest = fmin(plan->shortest, ahead.step_size);
        plan->longest = fmax(plan->longest, ahead.step_size);
        if (too_many || ahead.frames > MOST_FRAMES + 1)
            return HS_REJECT(
                error, &output->origin,
                "more than %d frames, of %s each on disk, are asked for; lengthen `every` or `every_steps`",
                MOST_FRAMES,
                hs_size_format((double)hs_grid_count(&schedule->model->grid) *
                               (double)hs_precision_size(problem->precision))
                    .text);
        if (ahead.samples > MOST_SAMPLES + 1)
            return HS_REJECT(error, &output->origin, "more than %d samples are asked for; lengthen `sample_every`",
                             MOST_SAMPLES);
    }
    plan->steps = ahead.step;
    plan->frames = ahead.frames;
    plan->samples = ahead.samples;
    return HS_OK;
}
