// Integrates dH/dt = F(t, H), where H is the enthalpy and F the heat flow into a unit volume (numerics/balance.h), by
// one of two second-order Runge-Kutta methods with two stages:
//   implicit (SDIRK, L-stable, g = 1 - 1/√2):  H1 = H + g dt F(H1),  H2 = H + (1 - g) dt F(H1) + g dt F(H2);
//   explicit (Heun, bounded as Euler is):      H1 = H + dt F(H),     H2 = H + dt (F(H) + F(H1)) / 2.
// The first is from Alexander, "Diagonally implicit Runge-Kutta methods for stiff O.D.E.'s", SIAM J. Numer. Anal.,
// 1977.
//
// The error estimate is the difference from an embedded solution that keeps the first stage's slope for the whole step.
// That solution is of first order, so the error of the whole run is proportional to the tolerance. A step depends on
// the state alone, and on no earlier iterate, which is why a resumed run has the same bits.
#include "base/clock.h"
#include "physics/initial.h"
#include "physics/terms.h"
#include "solve/averaging_error.h"
#include "solve/bands.h"
#include "solve/device_state.h"
#include "solve/hold.h"
#include "solve/method.h"
#include "solve/newton.h"
#include "solve/range_check.h"
#include "solve/schedule.h"
#include "solve/thermostat.h"

#include <stdio.h>
#include <stdlib.h>

static const double TOLERANCE = 4e-4;    // of the temperature range so far
static const double RAMP_WIDTHS = 8;     // the least tolerance with a thermostat, in widths of its ramp
static const double FIRST_STEP = 0.01;   // of the run, as a first try
static const double SHORTEST = 1e-13;    // of the time reached; so short a step is accepted whatever its error
static const double CALL_SECONDS = 0.04; // of wall-clock time, after which `advance` returns
enum { MOST_FORCED = 200 };

typedef struct {
    hs_newton newton;
    const hs_schedule *schedule;
    bool has_thermostat;
    bool properties_current; // the properties and conductances are those of the accepted state
    int forced;              // consecutive steps of the shortest length
    hs_state earlier;        // before the latest step; the device's `base` holds its enthalpy until the next step
    bool holding;            // the caller resets held cells after every substep
    hs_hold hold;
    hs_bands bands;
    hs_averaging averaging;
} adaptive_rk;

typedef struct {
    bool done;    // the stages were completed
    double error; // K
    hs_band_error of_bands;
    double energy, highest, lowest;
    double longest; // the longest explicit step that stays bounded
} step_attempt;

static hs_status restore(void *self, const hs_snapshot *start, hs_error *error) {
    adaptive_rk *stepper = self;
    hs_newton *newton = &stepper->newton;
    const hs_device_state *cells = &newton->task.state;
    const hs_stage_times now = hs_instant(start->state.time);
    const void *const sources[] = {start->field, start->enthalpy, start->enthalpy, start->peak};
    double *const arrays[] = {cells->temperature, cells->enthalpy, cells->old_enthalpy, cells->peak};
    for (int i = 0; i < 4; i++)
        if (arrays[i]) HS_TRY(hs_device_state_upload(&newton->work, newton->model, arrays[i], sources[i], error));
    if (!cells->enthalpy) return HS_OK;
    HS_TRY(hs_stage_loads_set(&newton->stage_loads, &now, error));
    HS_TRY(hs_newton_update_properties(newton, 0, error));
    HS_TRY(hs_newton_evaluate(newton, 0, false, error));
    stepper->properties_current = true;
    return hs_range_check_report(newton, error);
}

// For a steady model the stepper takes no steps, and only holds the field for the window.
static hs_status create(const hs_schedule *schedule, const hs_placement *placement, const hs_warnings *warnings,
                        const hs_snapshot *start, void **self, hs_error *error) {
    adaptive_rk *stepper = *self = calloc(1, sizeof *stepper);
    if (!stepper) return HS_OUT_OF_MEMORY(error);
    const hs_model *model = schedule->model;
    stepper->schedule = schedule;
    stepper->has_thermostat = hs_thermostat_find(model) != NULL;
    HS_TRY(hs_newton_create(model, schedule->scheme.method, placement, start, warnings, &stepper->newton, error));
    HS_TRY(hs_bands_prepare(&stepper->newton, &stepper->bands, error));
    HS_TRY(hs_averaging_prepare(model, &stepper->averaging, error));
    return restore(stepper, start, error);
}

static void destroy(void *self) {
    adaptive_rk *stepper = self;
    hs_newton_free(&stepper->newton);
    free(stepper->averaging.watched.items);
    free(stepper);
}

// Stage i is at the time t + c[i] dt, with the enthalpy H + dt sum_j a[i][j] F_j.
// The step ends at H + dt sum_j b[j] F_j.
typedef struct {
    double c[2], a[2][2], b[2];
} butcher_tableau;

#define GAMMA (1 - M_SQRT1_2)
static const butcher_tableau SDIRK = {.c = {GAMMA, 1}, .a = {{GAMMA, 0}, {1 - GAMMA, GAMMA}}, .b = {1 - GAMMA, GAMMA}};
static const butcher_tableau HEUN = {.c = {0, 1}, .a = {{0, 0}, {1, 0}}, .b = {0.5, 0.5}};

// Puts the enthalpy and `base` back to the start of the step.
static const hs_balance_arguments START_OF_STEP = {.stage = {.base_multiple = 0, .enthalpy_multiple = 0}};

// A load may jump at either end of a step, so a stage with c = 0 or c = 1 is moved just inside the step.
static hs_stage_times stages_of(bool implicit, double from, double to) {
    const butcher_tableau *tableau = implicit ? &SDIRK : &HEUN;
    const double length = to - from, inset = fmin(fmax(1e-9 * length, 4 * HS_SAME * to), length / 8);
    return (hs_stage_times){
        from, to, {from + (implicit ? tableau->c[0] * length : inset), to - inset}, {tableau->b[0], tableau->b[1]}, 0};
}

// No slope is stored. The first stage gains a[0][0] dt F_0, from which the second finds its `base`, H + a[1][0] dt F_0.
// The last row of `a` equals `b`, so the second stage is the result.
static hs_status take_implicit_stages(hs_newton *newton, hs_stage_times when, step_attempt *result, hs_error *error) {
    const double length = when.to - when.from;
    // The second stage starts from a linear extrapolation of the first, unless melting makes that a poor guess.
    const double guess = hs_problem_melts(newton->model->problem) ? 1 : SDIRK.c[1] / SDIRK.c[0];
    const hs_balance_arguments stages[2] = {
        START_OF_STEP, {.stage = {.base_multiple = SDIRK.a[1][0] / SDIRK.a[0][0], .enthalpy_multiple = guess}}};
    for (result->done = true; when.stage < 2 && result->done; when.stage++) {
        HS_TRY(hs_newton_run(newton, HS_STAGE, stages[when.stage], NULL, error));
        HS_TRY(hs_stage_loads_set(&newton->stage_loads, &when, error));
        HS_TRY(hs_newton_solve(newton, 1 / (SDIRK.a[when.stage][when.stage] * length), &result->done, error));
        // A thermostat's steep ramp magnifies round-off in its power. Subtracting the net residual removes that error.
        const double power = newton->found.power - (newton->limiter.needed ? newton->found.net : 0);
        result->energy += when.weights[when.stage] * length * power;
    }
    return HS_OK;
}

// The first stage gains dt F_0, which `base` keeps for the error estimate. The second adds dt F_1 to that gain, and the
// two weights are equal, so one of them scales the sum.
static hs_status take_explicit_stages(adaptive_rk *stepper, hs_stage_times when, step_attempt *result,
                                      hs_error *error) {
    hs_newton *newton = &stepper->newton;
    const double length = when.to - when.from;
    const hs_balance_arguments stages[2] = {
        {.stage = {.euler_length = length, .base_multiple = HEUN.a[1][0], .enthalpy_multiple = HEUN.a[1][0]}},
        {.stage = {.euler_length = length, .enthalpy_multiple = HEUN.b[1], .keeps_base = true}}};
    for (; when.stage < 2; when.stage++) {
        if (!stepper->properties_current) HS_TRY(hs_newton_update_properties(newton, 0, error));
        HS_TRY(hs_stage_loads_set(&newton->stage_loads, &when, error));
        HS_TRY(hs_newton_evaluate(newton, 0, when.stage == 0, error));
        result->longest = 1 / newton->found.fastest;
        if (length > result->longest * (1 + 1e-9)) return HS_OK;
        result->energy += HEUN.b[when.stage] * length * newton->found.power;
        HS_TRY(hs_newton_run(newton, HS_STAGE, stages[when.stage], NULL, error));
        stepper->properties_current = false;
    }
    result->done = true;
    return HS_OK;
}

// Round-off in the temperatures sets the least range that it makes sense to resolve.
static double range_of(const hs_state *state, double lowest, double highest) {
    return fmax(fmax(state->highest, highest) - fmin(state->lowest, lowest), 1e-8 * (1 + fabs(state->reference)));
}

static hs_status try_step(adaptive_rk *stepper, const hs_state *state, double to, step_attempt *result,
                          hs_error *error) {
    hs_newton *newton = &stepper->newton;
    const bool implicit = newton->method == HS_METHOD_IMPLICIT;
    const hs_stage_times when = stages_of(implicit, state->time, to);
    *result = (step_attempt){.longest = INFINITY};
    HS_TRY(implicit ? take_implicit_stages(newton, when, result, error)
                    : take_explicit_stages(stepper, when, result, error));
    if (!result->done) return HS_OK;
    hs_totals totals;
    const double range = range_of(state, newton->found.lowest, newton->found.highest);
    const hs_balance_arguments estimate = {
        .estimate = {.base_multiple = 1 / (implicit ? &SDIRK : &HEUN)->a[1][0], .melting_range = range}};
    HS_TRY(hs_newton_run(newton, HS_ERROR_ESTIMATE, estimate, &totals, error));
    result->done = isfinite(totals.sums[0]);
    result->error = totals.maxima[0];
    result->highest = totals.maxima[HS_HIGHEST];
    result->lowest = -totals.maxima[HS_LOWEST];
    if (!result->done) return HS_OK;
    const hs_interval reached = {state->reference + fmin(fmin(state->lowest, result->lowest), newton->found.lowest),
                                 state->reference + fmax(fmax(state->highest, result->highest), newton->found.highest)};
    HS_TRY(hs_bands_estimate(&stepper->bands, &when, reached, &result->of_bands, error));
    const double middle = (state->time + to) / 2;
    const hs_stage_times steps[] = {when, stages_of(implicit, state->time, middle), stages_of(implicit, middle, to)};
    const hs_interval cells = {state->reference + result->lowest, state->reference + result->highest};
    double lasting = 0;
    if (!hs_step_is_prescribed(newton))
        HS_TRY(hs_averaging_estimate(&stepper->averaging, steps, cells, range, &lasting, error));
    result->error = fmax(hs_step_is_prescribed(newton) ? 0 : fmax(result->error, lasting), result->of_bands.error);
    result->done = !result->of_bands.passes_barrier || to - state->time <= 2 * SHORTEST * to;
    return HS_OK;
}

static hs_status report_failure(adaptive_rk *stepper, const hs_state *state, hs_error *error) {
    hs_newton *newton = &stepper->newton;
    const hs_problem *problem = newton->model->problem;
    char when[64];
    snprintf(when, sizeof when, "at t = %.6g %s", state->time / problem->units.time, problem->units.time_name);
    const hs_value *feedback = hs_runaway_find_power(newton, state->highest);
    if (feedback || hs_newton_runs_away(newton)) return hs_runaway_report(feedback, when, error);
    HS_TRY(hs_range_check_report(newton, error));
    return HS_FAIL(error,
                   "%s no step is short enough to converge; look for a value that is far too large, or for a jump in "
                   "what depends on T",
                   when);
}

static hs_status accept(adaptive_rk *stepper, hs_state *state, const step_attempt *step, hs_error *error) {
    hs_newton *newton = &stepper->newton;
    const hs_range_status of_loads = newton->found.range_status;
    if (newton->method == HS_METHOD_EXPLICIT) HS_TRY(hs_newton_update_properties(newton, 0, error));
    if (of_loads > newton->found.range_status) newton->found.range_status = of_loads;
    stepper->properties_current = true;
    state->source_energy += step->energy;
    state->highest = fmax(state->highest, step->highest);
    state->lowest = fmin(state->lowest, step->lowest);
    state->iterations += newton->iterations;
    newton->iterations = 0;
    if (hs_newton_runs_away(newton) || stepper->forced > MOST_FORCED) return report_failure(stepper, state, error);
    HS_TRY(hs_range_check_report(newton, error));
    hs_device_state *cells = &newton->task.state;
    double *const unused = cells->base;
    cells->base = cells->old_enthalpy;
    cells->old_enthalpy = unused;
    return hs_newton_run(newton, HS_ACCEPT, (hs_balance_arguments){0}, NULL, error);
}

// Divides the time up to `limit` into equal steps no longer than `wanted`, and returns the end of the first.
static double end_of_step(double time, double wanted, double limit) {
    const double steps = ceil((limit - time) / wanted * (1 - 1e-9));
    return steps <= 1 ? limit : time + (limit - time) / steps;
}

// Returns the tolerance in kelvin. A run that starts from rest has no temperature range yet, so a hundredth of the
// range of its first attempt serves as a floor. A thermostat's set point is known only to the width of its ramp, so no
// step can be much more accurate than that.
static double tolerance_of(const adaptive_rk *stepper, const hs_state *state, const step_attempt *step,
                           double *least_range) {
    const hs_model *model = stepper->newton.model;
    const hs_problem *problem = model->problem;
    const double least = stepper->has_thermostat ? RAMP_WIDTHS * hs_ramp_width(state->reference + step->highest) : 0;
    if (problem->tolerance > 0) return fmax(problem->tolerance, least);
    const double range = range_of(state, step->lowest, step->highest);
    if (*least_range == 0) *least_range = range / 100;
    return fmax(TOLERANCE * fmax(range, *least_range), least);
}

// Takes one step towards `limit`, shortening it until its error estimate is within the tolerance.
static hs_status take_step(adaptive_rk *stepper, hs_state *state, double limit, hs_error *error) {
    const hs_model *model = stepper->newton.model;
    const hs_time *time = &model->problem->time;
    const double breakpoint = fmin(hs_breakpoint_after(model, state->time * (1 + HS_SAME)),
                                   hs_pulses_deadline(&stepper->schedule->pulses, state->time));
    const double shortest = SHORTEST * fmax(state->time, 1e-12 * limit);
    if (breakpoint < limit * (1 - HS_SAME)) limit = breakpoint;
    double wanted = state->next_step > 0 ? state->next_step : time->step > 0 ? time->step : FIRST_STEP * time->end;
    for (double least_range = 0;;) {
        const double to = end_of_step(state->time, fmax(wanted, shortest), limit), length = to - state->time;
        const bool forced = wanted <= shortest;
        step_attempt step;
        HS_TRY(try_step(stepper, state, to, &step, error));
        if (!step.done && forced) return report_failure(stepper, state, error);
        const double tolerance = step.done ? tolerance_of(stepper, state, &step, &least_range) : 0;
        const double factor = step.done ? fmin(fmax(0.9 * sqrt(tolerance / step.error), 0.1), 4) : 0.25;
        const bool bounded = time->step > 0 && hs_given_step(model->problem) <= step.longest * (1 + 1e-9);
        const double longest = bounded ? INFINITY : HS_SAFETY * step.longest;
        if (step.done && (step.error <= tolerance || forced)) {
            stepper->forced = forced ? stepper->forced + 1 : 0;
            state->next_step = fmin(factor >= 1 ? fmax(factor * length, wanted) : factor * length, longest);
            state->time = to;
            return accept(stepper, state, &step, error);
        }
        wanted = length > step.longest && isnormal(longest) ? longest : factor * length;
        HS_TRY(hs_newton_run(&stepper->newton, HS_STAGE, START_OF_STEP, NULL, error));
        stepper->properties_current = false;
    }
}

static hs_status advance(void *self, hs_state *state, int64_t steps, double until, hs_error *error) {
    adaptive_rk *stepper = self;
    const hs_problem *problem = stepper->newton.model->problem;
    const bool adaptive = hs_steps_adapt(stepper->schedule);
    const double deadline = hs_clock() + CALL_SECONDS;
    for (const int64_t first = state->step; state->step - first < steps;) {
        const double before = state->time;
        double limit = adaptive ? state->stretch_end : hs_schedule_time(state, state->step + 1);
        if (limit <= before) limit = before + FIRST_STEP * problem->time.end; // the window plays on past the end
        stepper->earlier = *state;
        HS_TRY(take_step(stepper, state, limit, error));
        state->step += adaptive || state->time == limit;
        if (adaptive) state->step_size = fmin(state->next_step, FIRST_STEP * problem->time.end);
        if (adaptive && state->time == state->stretch_end) state->stretch_last_step = state->step;
        bool late = stepper->holding || hs_clock() > deadline;
        HS_TRY(hs_comm_any(stepper->newton.model->mesh->slab.comm, &late, error));
        if (state->step == state->stretch_last_step || state->time >= until || late) break;
    }
    return HS_OK;
}

// Only implicit steps use the penalty of solve/hold.h. It would make an explicit substep unstable, and such a substep
// is too short for held cells to drift far.
static hs_status hold(void *self, const hs_held_cells *held, hs_error *error) {
    adaptive_rk *stepper = self;
    stepper->holding = held != NULL;
    if (stepper->newton.method != HS_METHOD_IMPLICIT) return HS_OK;
    return held ? hs_hold_begin(&stepper->newton, held, &stepper->hold, error)
                : hs_hold_end(&stepper->newton, &stepper->hold, error);
}

static hs_status begin_read(void *self, hs_snapshot *snapshot, hs_error *error) {
    const hs_newton *newton = &((adaptive_rk *)self)->newton;
    const hs_device_state *cells = &newton->task.state;
    const double *const arrays[HS_RAW_ARRAYS] = {cells->temperature, cells->peak, cells->enthalpy};
    for (int i = 0; i < HS_RAW_ARRAYS; i++)
        if (arrays[i])
            HS_TRY(hs_device_state_download(&newton->work, newton->model, snapshot->arrays[i], arrays[i], error));
    return HS_OK;
}

static hs_status interpolate(void *self, double time, hs_snapshot *snapshot, hs_error *error) {
    const adaptive_rk *stepper = self;
    const hs_newton *newton = &stepper->newton;
    const hs_model *model = newton->model;
    const hs_device_state *cells = &newton->task.state;
    if (newton->method == HS_METHOD_IMPLICIT) {
        snapshot->step_start = stepper->earlier.time;
        snapshot->step_end = snapshot->state.time;
    }
    const double share = hs_state_interpolate(&snapshot->state, &stepper->earlier, time);
    double *field = snapshot->field; // used first as room for the earlier enthalpy
    HS_TRY(hs_device_state_download(&newton->work, model, field, cells->base, error));
    HS_TRY(hs_device_state_download(&newton->work, model, snapshot->enthalpy, cells->enthalpy, error));
    const hs_range own = hs_slab_cells(&model->mesh->slab);
    int32_t hint = -1;
    for (int64_t cell = own.low, place = hs_place_of(model->mesh, cell); cell < own.high; cell++, place++) {
        const int material = hs_material_at(model->mesh, cell);
        if (material == HS_VOID) continue;
        const hs_material_law *material_law = &newton->materials.laws[material];
        snapshot->enthalpy[place] = field[place] + share * (snapshot->enthalpy[place] - field[place]);
        field[place] = hs_thermal_state_at(material_law, newton->materials.knots, cells->reference,
                                           snapshot->enthalpy[place], &hint)
                           .offset;
    }
    return HS_OK;
}

static hs_status extremes(void *self, const hs_blocks *blocks, const hs_extremes_target *target, hs_error *error) {
    const hs_newton *newton = &((adaptive_rk *)self)->newton;
    return newton->work.algebra->extremes(newton->work.space, newton->task.state.temperature, &newton->task.lattice,
                                          blocks, target, error);
}

static int64_t rows_of(hs_box box) {
    return (box.high[1] - box.low[1]) * (box.high[2] - box.low[2]);
}

// The first cell of one of a box's rows.
static int64_t row_start(const hs_newton *newton, hs_box box, int64_t row) {
    const int64_t height = box.high[1] - box.low[1];
    return hs_cell_number(&newton->model->mesh->grid,
                          (hs_index){{box.low[0], box.low[1] + row % height, box.low[2] + row / height}});
}

static hs_status read_boxes(void *self, const hs_box *boxes, int64_t count, void *values, hs_error *error) {
    const hs_newton *newton = &((adaptive_rk *)self)->newton;
    double *next = values;
    for (const hs_box *box = boxes; box < boxes + count; box++) {
        const int64_t width = box->high[0] - box->low[0];
        for (int64_t row = 0; row < rows_of(*box); row++, next += width) {
            const int64_t first = hs_device_state_cell(newton->model, row_start(newton, *box, row));
            HS_TRY(hs_download(&newton->work, next, newton->task.state.temperature + first,
                               (size_t)width * sizeof *next, error));
        }
    }
    return HS_OK;
}

// A cell whose temperature is unchanged keeps its enthalpy, since it may be partly melted.
static hs_status write_piece(const hs_newton *newton, int64_t first, int64_t count, const double *field,
                             hs_error *error) {
    const hs_device_state *cells = &newton->task.state;
    const size_t bytes = (size_t)count * sizeof(double);
    double old[HS_PIECE], enthalpy[HS_PIECE];
    HS_TRY(hs_download(&newton->work, old, cells->temperature + first, bytes, error));
    HS_TRY(hs_download(&newton->work, enthalpy, cells->enthalpy + first, bytes, error));
    for (int64_t i = 0; i < count; i++)
        if (field[i] != old[i])
            enthalpy[i] = hs_initial_enthalpy(&newton->materials, hs_material_at(newton->model->mesh, first + i),
                                              cells->reference, field[i]);
    HS_TRY(hs_upload(&newton->work, cells->temperature + first, field, bytes, error));
    HS_TRY(hs_upload(&newton->work, cells->enthalpy + first, enthalpy, bytes, error));
    return hs_upload(&newton->work, cells->old_enthalpy + first, enthalpy, bytes, error);
}

static hs_status write_box(void *self, hs_box box, const void *values, hs_error *error) {
    adaptive_rk *stepper = self;
    const int64_t width = box.high[0] - box.low[0];
    stepper->properties_current = false;
    for (int64_t row = 0; row < rows_of(box); row++)
        for (int64_t x = 0; x < width; x += HS_PIECE)
            HS_TRY(write_piece(&stepper->newton, row_start(&stepper->newton, box, row) + x, hs_min(HS_PIECE, width - x),
                               (const double *)values + row * width + x, error));
    return HS_OK;
}

const hs_stepper_table hs_adaptive_rk = {
    .layout = {{[HS_RAW_FIELD] = "field", [HS_RAW_PEAK] = "peak", [HS_RAW_ENTHALPY] = "heat"}, HS_ALL_SCALARS},
    .controls_error = true,
    .create = create,
    .destroy = destroy,
    .restore = restore,
    .advance = advance,
    .interpolate = interpolate,
    .begin_read = begin_read,
    .read_boxes = read_boxes,
    .extremes = extremes,
    .write_box = write_box,
    .hold = hold,
};
