// Implicit steps, by the singly diagonally implicit Runge-Kutta method (SDIRK) with two stages and g = 1 - 1/√2:
//     H1 = H + g dt F(H1),   H2 = H + (1 - g) dt F(H1) + g dt F(H2),
// with H and F as in solve/step_control.h. It is L-stable and of second order (Alexander, "Diagonally implicit
// Runge-Kutta methods for stiff O.D.E.'s", SIAM J. Numer. Anal., 1977).
//
// The error of the run is estimated in two ways, and the smaller estimate counts.
//   - The difference from an embedded solution that keeps the first stage's slope for the whole step. That solution is
//     of first order, so the estimate always holds, but is far too large where the solution is smooth.
//   - The method's own local error, from the second divided difference of three slopes: the two stages', and that with
//     which the last step ended. It is too large where that slope does not apply, as after a load jumps.
// A step that relies on the second is too long for a chord, so its samples follow a parabola. The last slope also gives
// the stages their first guesses. It is part of the state, which is why a resumed run has the same bits.
#include "physics/terms.h"
#include "solve/cell_boxes.h"
#include "solve/coupled_solve.h"
#include "solve/device_state.h"
#include "solve/hold.h"
#include "solve/range_check.h"
#include "solve/schedule.h"
#include "solve/step_control.h"

#include <stdlib.h>

typedef struct {
    hs_step_control control;
    hs_hold hold;
    double *slope; // on the device; see numerics/slopes.h
    // Of the latest attempt:
    double length;
    bool is_curved;      // it relies on the estimate of its own order
    double energy_bulge; // of the energy from the sources that vary; see hs_step_parabola
} sdirk;

// Stage i is at the time t + c[i] dt, with the enthalpy H + dt sum_j a[i][j] F_j.
// The step ends at H + dt sum_j b[j] F_j.
typedef struct {
    double c[2], a[2][2], b[2];
} butcher_tableau;

#define GAMMA (1 - M_SQRT1_2)
static const butcher_tableau SDIRK = {.c = {GAMMA, 1}, .a = {{GAMMA, 0}, {1 - GAMMA, GAMMA}}, .b = {1 - GAMMA, GAMMA}};

// Puts the enthalpy and `base` back to the start of the step.
static const hs_balance_arguments START_OF_STEP = {.stage = {.base_multiple = 0, .enthalpy_multiple = 0}};

static hs_stage_times stages_of(double from, double to) {
    return (hs_stage_times){
        from, to, {from + SDIRK.c[0] * (to - from), to - hs_stage_inset(from, to)}, {SDIRK.b[0], SDIRK.b[1]}, 0};
}

#define TOLERANCE 4e-4 // of the temperature range
// A stage may keep an error of this part of the step's tolerance, and at the default tolerance a residual norm of this
// part of the heat flow into storage.
static const double STAGE_ERROR = 0.03, STAGE_RESIDUAL = 1e-3;
static const double FARTHEST_GUESS = 0.05; // of the temperature range
// In a mode that decays, local errors of e times the range add up to about ACCUMULATION e^(2/3) times the range.
static const double ACCUMULATION = 0.16;
// The estimate of the method's own order vanishes where the third derivative does, so it may undercut the other by a
// limited factor. The limit is lower if a load depends on temperature, since errors may then grow and not decay.
static const double MOST_GAIN = 16, MOST_GAIN_WITH_FEEDBACK = 3;

// The weights of numerics/slopes.h that give dt F of each stage, and the step's bulge.
static const hs_stage_weights FIRST_STAGE = {0, 1 / (1 - GAMMA), 0}, SECOND_STAGE = {0, -1 / GAMMA, 1 / GAMMA},
                              BULGE = {0, -1 / GAMMA, 1 / GAMMA - 1};

// Returns the weights of dt (last F + first F(H1) + second F(H2)).
static hs_stage_weights weights_of(double length, double last, double first, double second) {
    return (hs_stage_weights){last * length, first * FIRST_STAGE.base + second * SECOND_STAGE.base,
                              second * SECOND_STAGE.enthalpy};
}

static hs_status run_on_slopes(const sdirk *stepper, hs_task_kind kind, hs_stage_weights weights, double farthest,
                               hs_totals *totals, hs_error *error) {
    const hs_newton *newton = &stepper->control.newton;
    const hs_device_state *cells = &newton->task.state;
    const hs_task task = {kind, newton->task.lattice,
                          .slopes = {cells->materials, cells->material_laws, cells->old_enthalpy, cells->base,
                                     cells->capacity, cells->enthalpy, stepper->slope, weights, BULGE, farthest}};
    return hs_run(&newton->work, &task, totals, error);
}

// Melting, the Newton limiter's loads and the window's brush put kinks into the cells' histories.
static bool is_smooth(const sdirk *stepper) {
    const hs_newton *newton = &stepper->control.newton;
    return !hs_problem_melts(newton->model->problem) && !newton->limiter.needed && !stepper->control.holding;
}

static hs_stage_tolerance stage_tolerance(const hs_problem *problem, double range) {
    const double given = problem->tolerance > 0 ? fmin(problem->tolerance / (TOLERANCE * range), 1) : 1;
    const double tightening = given * hs_tolerance_share(problem);
    return (hs_stage_tolerance){STAGE_ERROR * TOLERANCE * range * tightening, .share_of_stored = STAGE_RESIDUAL * tightening};
}

// The first stage gains a[0][0] dt F(H1), from which the second finds its `base`, H + a[1][0] dt F(H1). The last row of
// `a` equals `b`, so the second stage is the result.
static hs_status take_stages(sdirk *stepper, const hs_state *state, hs_stage_times when, hs_step_attempt *result,
                             hs_error *error) {
    hs_newton *newton = &stepper->control.newton;
    const hs_problem *problem = newton->model->problem;
    const double length = stepper->length = when.to - when.from;
    const double range = hs_range_so_far(state, state->lowest, state->highest);
    // The second stage starts from a linear extrapolation of the first, unless melting makes that a poor guess.
    const double guess = hs_problem_melts(problem) ? 1 : SDIRK.c[1] / SDIRK.c[0];
    const hs_balance_arguments stages[2] = {
        START_OF_STEP, {.stage = {.base_multiple = SDIRK.a[1][0] / SDIRK.a[0][0], .enthalpy_multiple = guess}}};
    // With the last slope, the first stage's slope is guessed to be the same, and the second's to be in line with both.
    const hs_stage_weights guesses[2] = {weights_of(length, GAMMA, 0, 0), weights_of(length, GAMMA - 1, 1 - GAMMA, 0)};
    for (result->done = true; when.stage < 2 && result->done; when.stage++) {
        HS_TRY(hs_newton_run(newton, HS_STAGE, stages[when.stage], NULL, error));
        if (is_smooth(stepper) && state->next_step > 0)
            HS_TRY(run_on_slopes(stepper, HS_GUESS_STAGE, guesses[when.stage], FARTHEST_GUESS * range, NULL, error));
        const double lag = SDIRK.a[when.stage][when.stage] * length;
        hs_stage_couplers_set_bases(&newton->couplers, when.stage * SDIRK.a[1][0] * length, lag);
        HS_TRY(hs_stage_couplers_set_loads(&newton->couplers, &when, when.stage, error));
        HS_TRY(hs_coupled_solve(newton, 1 / lag, stage_tolerance(problem, range), &result->done, error));
        if (when.stage == 0) hs_stage_couplers_keep_rates(&newton->couplers);
        // A thermostat's steep ramp magnifies round-off in its power. Subtracting the net residual removes that error.
        const double power = newton->found.power - (newton->limiter.needed ? newton->found.net : 0);
        result->energy += when.weights[when.stage] * length * power;
        stepper->energy_bulge = length * power - result->energy;
    }
    hs_stage_couplers_advance(
        &newton->couplers, (hs_energy_weights){.of_first_rate = SDIRK.b[0] * length, .of_rate = SDIRK.b[1] * length});
    return HS_OK;
}

// Lowers the error estimate to that of the method's own order, if that is smaller. For dH/dt = z H / dt, the local
// error is (3g² - 2g³ - 1/6) z³ H, and the divided difference of dt F is g z³ H.
static hs_status refine_estimate(sdirk *stepper, double range, hs_step_attempt *result, hs_error *error) {
    const double constant = (3 * GAMMA * GAMMA - 2 * GAMMA * GAMMA * GAMMA - 1.0 / 6) / GAMMA;
    const double last = constant / GAMMA, first = -constant / (GAMMA * (1 - GAMMA)), second = constant / (1 - GAMMA);
    const double length = stepper->length;
    const hs_stage_weights weights = weights_of(length, last, first, second);
    const hs_energy_weights of_nodes = {0, 0, last * length, first * length, second * length};
    hs_totals totals;
    HS_TRY(run_on_slopes(stepper, HS_LOCAL_ERROR, weights, 0, &totals, error));
    const double local = fmax(totals.maxima[HS_LARGEST_LOCAL_ERROR],
                              hs_stage_couplers_kelvins(&stepper->control.newton.couplers, of_nodes));
    const double accumulated = fmax(ACCUMULATION * range * pow(local / range, 2.0 / 3), local);
    const double own =
        fmax(fmax(accumulated, totals.maxima[HS_MISSED_EXTREME]),
             result->error / (hs_has_feedback(stepper->control.newton.model) ? MOST_GAIN_WITH_FEEDBACK : MOST_GAIN));
    stepper->is_curved = own < result->error;
    result->error = fmin(result->error, own);
    return HS_OK;
}

static hs_status attempt(void *self, const hs_state *state, hs_stage_times when, hs_step_attempt *result,
                         hs_error *error) {
    sdirk *stepper = self;
    hs_newton *newton = &stepper->control.newton;
    stepper->is_curved = false;
    HS_TRY(take_stages(stepper, state, when, result, error));
    if (!result->done) return HS_OK;
    hs_totals totals;
    const double range = hs_range_so_far(state, newton->found.lowest, newton->found.highest);
    const hs_balance_arguments estimate = {.estimate = {.base_multiple = 1 / SDIRK.a[1][0], .melting_range = range}};
    HS_TRY(hs_newton_run(newton, HS_ERROR_ESTIMATE, estimate, &totals, error));
    result->done = isfinite(totals.sums[0]);
    const hs_energy_weights of_nodes = {.of_gain = 1, .of_first_rate = -stepper->length};
    result->error = fmax(totals.maxima[0], hs_stage_couplers_kelvins(&newton->couplers, of_nodes));
    result->highest = totals.maxima[HS_HIGHEST];
    result->lowest = -totals.maxima[HS_LOWEST];
    return result->done && is_smooth(stepper)
               ? refine_estimate(stepper, fmax(range, hs_stage_couplers_swing(&newton->couplers)), result, error)
               : HS_OK;
}

static hs_status reject(void *self, hs_error *error) {
    return hs_newton_run(&((sdirk *)self)->control.newton, HS_STAGE, START_OF_STEP, NULL, error);
}

static hs_status accept(void *self, hs_error *error) {
    sdirk *stepper = self;
    hs_newton *newton = &stepper->control.newton;
    hs_device_state *cells = &newton->task.state;
    HS_TRY(run_on_slopes(stepper, HS_KEEP_SLOPE, weights_of(0, 0, 0, 1 / stepper->length), 0, NULL, error));
    double *const unused = cells->base;
    cells->base = cells->old_enthalpy;
    cells->old_enthalpy = unused;
    return hs_newton_run(newton, HS_ACCEPT, (hs_balance_arguments){0}, NULL, error);
}

static const hs_integrator INTEGRATOR = {TOLERANCE, 2, stages_of, attempt, reject, accept, NULL, 1};

static hs_status restore(void *self, const hs_snapshot *start, hs_error *error) {
    sdirk *stepper = self;
    hs_newton *newton = &stepper->control.newton;
    const hs_device_state *cells = &newton->task.state;
    const hs_stage_times now = hs_instant(start->state.time);
    const void *const sources[] = {start->field, start->enthalpy, start->enthalpy, start->peak, start->slope};
    double *const arrays[] = {cells->temperature, cells->enthalpy, cells->old_enthalpy, cells->peak, stepper->slope};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        if (arrays[i]) HS_TRY(hs_device_state_upload(&newton->work, newton->model, arrays[i], sources[i], error));
    hs_stage_couplers_restore(&newton->couplers, start);
    if (!cells->enthalpy) return HS_OK;
    HS_TRY(hs_stage_couplers_set_loads(&newton->couplers, &now, 0, error));
    HS_TRY(hs_stage_loads_couple(&newton->stage_loads, error));
    HS_TRY(hs_newton_update_properties(newton, 0, error));
    HS_TRY(hs_newton_evaluate(newton, 0, false, error));
    return hs_range_check_report(newton, error);
}

// For a steady model the stepper takes no steps, and only holds the field for the window.
static hs_status create(const hs_schedule *schedule, const hs_placement *placement, const hs_warnings *warnings,
                        const hs_snapshot *start, void **self, hs_error *error) {
    sdirk *stepper = *self = calloc(1, sizeof *stepper);
    if (!stepper) return HS_OUT_OF_MEMORY(error);
    HS_TRY(
        hs_step_control_create(&hs_sdirk, &INTEGRATOR, schedule, placement, warnings, start, &stepper->control, error));
    const hs_newton *newton = &stepper->control.newton;
    if (start->slope) HS_DEVICE_NEW(&newton->work, stepper->slope, hs_lattice_count(&newton->task.lattice), error);
    return restore(stepper, start, error);
}

static void destroy(void *self) {
    sdirk *stepper = self;
    hs_step_control_free(&stepper->control);
    free(stepper);
}

static hs_status hold(void *self, const hs_held_cells *held, hs_error *error) {
    sdirk *stepper = self;
    stepper->control.holding = held != NULL;
    if (stepper->control.newton.method != HS_METHOD_IMPLICIT) return HS_OK;
    return held ? hs_hold_begin(&stepper->control.newton, held, &stepper->hold, error)
                : hs_hold_end(&stepper->control.newton, &stepper->hold, error);
}

static hs_status begin_read(void *self, hs_snapshot *snapshot, hs_error *error) {
    const sdirk *stepper = self;
    const hs_newton *newton = &stepper->control.newton;
    const hs_device_state *cells = &newton->task.state;
    const double *const arrays[HS_RAW_ARRAYS] = {cells->temperature, cells->peak, cells->enthalpy, stepper->slope};
    hs_stage_couplers_read(&newton->couplers, snapshot);
    for (int i = 0; i < HS_RAW_ARRAYS; i++)
        if (arrays[i])
            HS_TRY(hs_device_state_download(&newton->work, newton->model, snapshot->arrays[i], arrays[i], error));
    return HS_OK;
}

static hs_status interpolate(void *self, double time, hs_snapshot *snapshot, hs_error *error) {
    const sdirk *stepper = self;
    const hs_newton *newton = &stepper->control.newton;
    const hs_model *model = newton->model;
    const hs_device_state *cells = &newton->task.state;
    snapshot->step_start = stepper->control.earlier.time;
    snapshot->step_end = snapshot->state.time;
    const double share = hs_state_interpolate(&snapshot->state, &stepper->control.earlier, time);
    hs_stage_couplers_interpolate(&newton->couplers, time, stepper->is_curved, snapshot);
    snapshot->step_stage = stepper->is_curved ? SDIRK.c[0] : 0;
    if (stepper->is_curved) snapshot->state.source_energy += hs_step_parabola(0, 0, stepper->energy_bulge, share);
    HS_TRY(hs_device_state_download(&newton->work, model, snapshot->slope, stepper->slope, error));
    double *field = snapshot->field; // used first as room for the earlier enthalpy
    HS_TRY(hs_device_state_download(&newton->work, model, field, cells->base, error));
    HS_TRY(hs_device_state_download(&newton->work, model, snapshot->enthalpy, cells->enthalpy, error));
    const hs_range own = hs_slab_cells(&model->mesh->slab);
    int32_t hint = -1;
    for (int64_t cell = own.low, place = hs_place_of(model->mesh, cell); cell < own.high; cell++, place++) {
        const int material = hs_material_at(model->mesh, cell);
        if (material == HS_VOID) continue;
        const hs_material_law *material_law = &newton->materials.laws[material];
        const double first = field[place], last = snapshot->enthalpy[place];
        const double bulge = stepper->is_curved ? stepper->length * snapshot->slope[place] - (last - first) : 0;
        snapshot->enthalpy[place] = hs_step_parabola(first, last, bulge, share);
        field[place] = hs_thermal_state_at(material_law, newton->materials.knots, cells->reference,
                                           snapshot->enthalpy[place], &hint)
                           .offset;
    }
    return HS_OK;
}

static hs_status extremes(void *self, const hs_blocks *blocks, const hs_extremes_target *target, hs_error *error) {
    return hs_blocks_find_extremes(&((sdirk *)self)->control.newton, blocks, target, error);
}

static hs_status read_boxes(void *self, const hs_box *boxes, int64_t count, void *values, hs_error *error) {
    const hs_newton *newton = &((sdirk *)self)->control.newton;
    return hs_boxes_read(newton, newton->task.state.temperature, NULL, boxes, count, values, error);
}

static hs_status write_box(void *self, hs_box box, const void *values, hs_error *error) {
    return hs_box_write(&((sdirk *)self)->control.newton, box, values, error);
}

const hs_stepper_table hs_sdirk = {
    .layout = {{[HS_RAW_FIELD] = "field", [HS_RAW_PEAK] = "peak", [HS_RAW_ENTHALPY] = "heat", [HS_RAW_SLOPE] = "slope"},
               HS_ALL_SCALARS},
    .controls_error = true,
    .create = create,
    .destroy = destroy,
    .restore = restore,
    .advance = hs_step_control_advance,
    .interpolate = interpolate,
    .begin_read = begin_read,
    .read_crossings = hs_step_control_read_crossings,
    .read_boxes = read_boxes,
    .couplers = hs_step_control_couplers,
    .extremes = extremes,
    .write_box = write_box,
    .hold = hold,
};
