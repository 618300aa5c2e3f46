#include "solve/schedule.h"

#include "physics/couplers/controllers.h"
#include "physics/terms.h"
#include "problem/time_course.h"
#include "solve/method.h"
#include "solve/step_counts.h"
#include "solve/stepper.h"
#include "solve/thermostat.h"

#include <stdlib.h>

enum { MAX_FRAMES = 1000000, MAX_SAMPLES = 10000000 };

// Converts a step limit to the user's unit and rounds it down to six digits, so that it is accepted if typed back.
static double displayed_limit(const hs_problem *problem, double limit) {
    const double value = limit / problem->units.time * (1 + HS_SAME / 2), digit = pow(10, floor(log10(value)) - 5);
    return floor(value / digit) * digit;
}

// A sample interpolated within a step that contains a load's jump would show the jump too early or too late. So
// automatic explicit steps end on the loads' breakpoints once the ramp has halved them HALVINGS_AT_A_JUMP times. Each
// such stop sets the coefficients again, which costs about STEPS_PER_STOP steps, so a run makes none if they would cost
// more than its steps do.
enum { HALVINGS_AT_A_JUMP = 7, STEPS_PER_STOP = 16 };

static hs_status check_explicit_step(const hs_model *model, const hs_warnings *warnings, hs_error *error) {
    const hs_problem *problem = model->problem;
    const hs_step_limits *limits = &model->limits;
    const char *unit = problem->units.time_name;
    const double step = problem->time.step / problem->units.time;
    if (hs_given_step(problem) > limits->stable * (1 + HS_SAME))
        return HS_REJECT(error, &problem->time.origin,
                         "%g %s is beyond the explicit method's stable limit of %g %s, set by the cell at %s; use at "
                         "most the bounded limit of %g %s, give time.end alone for an automatic step, or use "
                         "solver.method = \"implicit\"",
                         step, unit, displayed_limit(problem, limits->stable), unit,
                         hs_cell_format(model->mesh, limits->stable_at).text, displayed_limit(problem, limits->bounded),
                         unit);
    if (problem->nonlinear) return HS_OK; // its steps are subdivided to stay bounded
    hs_warn(
        warnings, &problem->time.origin,
        "%g %s is stable, but beyond the bounded limit of %g %s, set by the cell at %s, so temperatures may overshoot "
        "and ring; use at most that to avoid it",
        step, unit, displayed_limit(problem, limits->bounded), unit,
        hs_cell_format(model->mesh, limits->bounded_at).text);
    return HS_OK;
}

hs_status hs_schedule_create(const hs_model *model, hs_scheme scheme, const hs_warnings *warnings,
                             hs_schedule *schedule, hs_error *error) {
    const hs_problem *problem = model->problem;
    const hs_time *time = &problem->time;
    const bool is_explicit = scheme.method == HS_METHOD_EXPLICIT, automatic = time->step == 0;
    const double substeps = is_explicit ? hs_substeps_needed(model) : 1;
    if (is_explicit && substeps == 1 && !hs_step_is_bounded(model)) HS_TRY(check_explicit_step(model, warnings, error));
    const hs_value *thermostat = is_explicit && automatic ? hs_thermostat_find(model) : NULL;
    if (thermostat)
        hs_warn(
            warnings, &thermostat->origin,
            "this switches with temperature, so explicit steps may chatter and be very slow; leave solver.method out");
    const double longest = is_explicit ? hs_longest_automatic_step(model) : time->end;
    *schedule = (hs_schedule){model, scheme, .longest = automatic ? longest : time->step};
    const double parts = hs_time_refinement(time), shortest = fmin(schedule->longest, time->end) / substeps / parts;
    if (time->end / shortest > HS_MOST_STEPS)
        return HS_REJECT(error, &time->origin, "the run needs %.3g steps of %.3g %s, and at most %g are allowed",
                         time->end / shortest, shortest / problem->units.time, problem->units.time_name, HS_MOST_STEPS);
    schedule->substeps = scheme.linear_explicit ? (int64_t)substeps : 1;
    if (hs_controls_error(scheme))
        HS_TRY(hs_pulses_find(model, warnings, &schedule->pulses, error));
    else if (automatic)
        HS_TRY(hs_step_ramp_plan(model, schedule->longest, warnings, &schedule->ramp, error));
    if (parts > 1) schedule->longest = fmin(schedule->longest, automatic ? time->end : hs_given_step(problem)) / parts;
    const double steps = hs_step_ramp_steps(&schedule->ramp, schedule->longest, time->end);
    double breakpoints = 0;
    for (int64_t i = 0; i < model->values_of_time.count; i++)
        breakpoints += (double)hs_value_breakpoints(model->values_of_time.items[i].value).rows;
    schedule->stops_at_jumps = schedule->ramp.count && breakpoints * STEPS_PER_STOP <= steps;
    schedule->samples = hs_sample_times_choose(model, scheme, steps);
    return HS_OK;
}

void hs_schedule_free(hs_schedule *schedule) {
    free(schedule->ramp.items);
    free(schedule->pulses.items);
}

// Returns the longest step allowed from `time` on, and sets *until to when that limit ends. A change of step size
// within round-off of `time` counts as already past.
static double longest_step(const hs_schedule *schedule, double time, double *until) {
    const hs_ramp_level *ramp = schedule->ramp.items;
    int64_t next = 1;
    HS_BISECT(next, schedule->ramp.count, i, ramp[i].from <= time * (1 + 8 * HS_SAME));
    *until = next < schedule->ramp.count ? ramp[next].from : INFINITY;
    if (schedule->stops_at_jumps && ramp[next - 1].halvings >= HALVINGS_AT_A_JUMP)
        *until = fmin(*until, hs_breakpoint_after(schedule->model, time * (1 + 8 * HS_SAME)));
    if (schedule->scheme.linear_explicit)
        *until = fmin(*until, hs_tick_after(schedule->model->problem, time * (1 + 8 * HS_SAME)));
    return schedule->ramp.count ? ldexp(schedule->longest, -ramp[next - 1].halvings) : schedule->longest;
}

bool hs_steps_adapt(const hs_schedule *schedule) {
    const hs_time *time = &schedule->model->problem->time;
    return hs_controls_error(schedule->scheme) && !time->steady && time->step == 0;
}

static void divide_stretch(const hs_schedule *schedule, hs_state *state, int64_t first_step, double start,
                           double finish, double length, double most) {
    double until = 0;
    const double longest = fmin(longest_step(schedule, start, &until), most);
    if (until < finish * (1 - 4 * HS_SAME)) {
        finish = until;
        length = until - start;
    }
    const double slack = fmin(HS_SAME * finish, longest / 4);
    const double steps = fmax(ceil((length - slack) / longest), 1);
    state->stretch_first_step = first_step;
    state->stretch_last_step = first_step + (int64_t)steps;
    state->stretch_start = start;
    state->stretch_end = finish;
    state->step_size = fabs(length - steps * longest) <= slack ? longest : length / steps;
    if (!hs_steps_adapt(schedule)) return;
    state->stretch_last_step = INT64_MAX; // until the stepper gets there
    state->step_size = fmin(state->step_size, schedule->model->problem->time.end / 100);
}

static void start_stretch(const hs_schedule *schedule, hs_state *state, int64_t first_step, double start) {
    const hs_problem *problem = schedule->model->problem;
    const double every = problem->output.every, end = problem->time.end;
    double finish = end, length = end - start;
    if (every > 0) {
        const double passed = hs_intervals_by(start, every), next = (passed + 1) * every;
        if (next < end * (1 - HS_SAME)) finish = next;
        // All whole intervals get exactly the same length, so that their step sizes have the same bits.
        const bool whole = next <= end * (1 + HS_SAME) && fabs(start - passed * every) <= HS_SAME * start;
        length = whole ? every : finish - start;
    }
    divide_stretch(schedule, state, first_step, start, finish, length, INFINITY);
}

void hs_schedule_start_stretch(const hs_schedule *schedule, hs_state *state, double finish, double length,
                               double most) {
    divide_stretch(schedule, state, state->step, state->time, finish, length, most);
}

hs_status hs_schedule_resume(const hs_schedule *schedule, hs_state *state, hs_error *error) {
    const hs_problem *problem = schedule->model->problem;
    if (problem->time.steady) return HS_OK;
    const bool has_last_frame = state->step == state->stretch_last_step;
    if (state->time > problem->time.end * (1 + HS_SAME) ||
        (!has_last_frame && state->time >= problem->time.end * (1 - HS_SAME)))
        return HS_REJECT(
            error, &problem->time.origin,
            "the run would end at %g %s, but its checkpoint has already got to %g %s; give an end after that, or start "
            "afresh with --force",
            problem->time.end / problem->units.time, problem->units.time_name, state->time / problem->units.time,
            problem->units.time_name);
    if (hs_schedule_is_finished(schedule, state)) return HS_OK;
    // If the stretch's steps still fit, keep it. The results then have the same bits as a run that had this end time
    // from the start.
    hs_state kept = *state;
    start_stretch(schedule, &kept, state->stretch_first_step, state->stretch_start);
    if (!hs_steps_adapt(schedule) && kept.step_size == state->step_size && kept.stretch_last_step > state->step)
        *state = kept;
    else
        start_stretch(schedule, state, state->step, state->time);
    return HS_OK;
}

double hs_schedule_time(const hs_state *state, int64_t step) {
    if (step == state->stretch_last_step) return state->stretch_end;
    return state->stretch_start + (double)(step - state->stretch_first_step) * state->step_size;
}

hs_state hs_schedule_in_substeps(const hs_schedule *schedule, const hs_state *state) {
    const int64_t parts = schedule->substeps;
    hs_state split = *state;
    split.step *= parts;
    split.stretch_first_step *= parts;
    split.stretch_last_step = hs_min(state->stretch_last_step, INT64_MAX / parts) * parts;
    split.step_size /= (double)parts;
    return split;
}

bool hs_schedule_is_finished(const hs_schedule *schedule, const hs_state *state) {
    if (schedule->scheme.method == HS_METHOD_STEADY) return state->frames > 0;
    return state->step == state->stretch_last_step && state->time >= schedule->model->problem->time.end * (1 - HS_SAME);
}

int64_t hs_schedule_step_reaching(const hs_state *state, double time) {
    const double estimate = (time * (1 - 2 * HS_SAME) - state->stretch_start) / state->step_size;
    const double most = fmin((double)(state->stretch_last_step - state->stretch_first_step), 2 * HS_MOST_STEPS);
    int64_t step = hs_max(state->stretch_first_step + (int64_t)fmin(estimate, most), state->step + 1);
    while (step <= state->stretch_last_step && hs_intervals_by(hs_schedule_time(state, step), time) < 1) step++;
    return step;
}

static bool ends_on_frame(const hs_problem *problem, const hs_state *state) {
    const double every = problem->output.every;
    return state->stretch_end == problem->time.end ||
           (every > 0 && hs_intervals_by(state->stretch_end, every) > hs_intervals_by(state->stretch_start, every));
}

hs_event hs_schedule_next(const hs_schedule *schedule, hs_state *state) {
    const hs_problem *problem = schedule->model->problem;
    const hs_output *output = &problem->output;
    if (state->step == state->stretch_last_step) start_stretch(schedule, state, state->step, state->time);
    const int64_t last = state->stretch_last_step;
    int64_t frame = ends_on_frame(problem, state) ? last : INT64_MAX;
    if (output->every_steps) frame = hs_min(frame, (state->step / output->every_steps + 1) * output->every_steps);
    return (hs_event){hs_min(frame, last), frame <= last};
}

bool hs_schedule_has_frame(const hs_schedule *schedule, hs_event next, const hs_state *state) {
    if (state->step == state->stretch_last_step && ends_on_frame(schedule->model->problem, state)) return true;
    return next.frame && state->step == next.step;
}

static hs_status reject_frames(const hs_model *model, hs_error *error) {
    const double bytes =
        (double)hs_grid_count(&model->mesh->grid) * (double)hs_precision_size(model->problem->precision);
    return HS_REJECT(error, &model->problem->output.origin,
                     "more than %d frames, of %s each on disk, are asked for; lengthen `every` or `every_steps`",
                     MAX_FRAMES, hs_size_format(bytes).text);
}

hs_status hs_schedule_check(const hs_schedule *schedule, double frames, double samples, hs_error *error) {
    if (frames > MAX_FRAMES + 1) return reject_frames(schedule->model, error);
    if (samples <= MAX_SAMPLES + 1) return HS_OK;
    return HS_REJECT(error, &schedule->model->problem->output.origin,
                     "more than %d samples are asked for; lengthen `sample_every`", MAX_SAMPLES);
}

static hs_status estimate_plan(const hs_schedule *schedule, const hs_state *state, hs_plan *plan, hs_error *error) {
    const hs_model *model = schedule->model;
    const hs_problem *problem = model->problem;
    const hs_output *output = &problem->output;
    const double steps = fmin(hs_method_steps(model, schedule->scheme.method).steps, HS_MOST_STEPS);
    double frames = output->every_steps ? ceil(steps / (double)output->every_steps) : 1;
    double samples = schedule->samples.automatic ? frames - 1 : 0;
    for (int64_t i = output->every > 0 ? (int64_t)hs_intervals_by(state->time, output->every) + 1 : 0;
         i > 0 && (double)i * output->every < problem->time.end * (1 - HS_SAME); i++) {
        frames++;
        samples += hs_frame_adds_sample(&schedule->samples, (double)i * output->every);
    }
    HS_TRY(hs_schedule_check(schedule, (double)state->frames + frames, (double)state->samples + samples, error));
    const double longest = schedule->scheme.method == HS_METHOD_EXPLICIT ? schedule->longest : NAN;
    *plan = (hs_plan){(int64_t)steps, state->frames + (int64_t)frames, state->samples + (int64_t)samples, NAN, longest};
    return HS_OK;
}

hs_status hs_schedule_plan(const hs_schedule *schedule, const hs_state *state, hs_plan *plan, hs_error *error) {
    const hs_problem *problem = schedule->model->problem;
    const hs_output *output = &problem->output;
    hs_state ahead = state ? *state : (hs_state){.frames = 1, .samples = 1};
    if (!problem->time.steady) {
        const double samples = (double)ahead.samples + hs_samples_after(&schedule->samples, ahead.time);
        HS_TRY(
            hs_schedule_check(schedule, output->every > 0 ? problem->time.end / output->every + 1 : 0, samples, error));
        ahead.samples = (int64_t)samples;
    }
    if (hs_steps_adapt(schedule)) return estimate_plan(schedule, &ahead, plan, error);
    *plan = (hs_plan){.shortest = problem->time.steady ? NAN : INFINITY, .longest = problem->time.steady ? NAN : 0};
    while (!hs_schedule_is_finished(schedule, &ahead)) {
        const hs_event event = hs_schedule_next(schedule, &ahead);
        ahead.step = event.step;
        ahead.time = hs_schedule_time(&ahead, event.step);
        ahead.frames += event.frame;
        ahead.samples += event.frame && hs_frame_adds_sample(&schedule->samples, ahead.time);
        plan->shortest = fmin(plan->shortest, ahead.step_size);
        plan->longest = fmax(plan->longest, ahead.step_size);
        HS_TRY(hs_schedule_check(schedule, (double)ahead.frames, (double)ahead.samples, error));
    }
    plan->steps = ahead.step;
    plan->frames = ahead.frames;
    plan->samples = ahead.samples;
    return HS_OK;
}
