#include "solve/start.h"

#include "physics/initial.h"
#include "physics/offsets.h"
#include "solve/control_loop.h"
#include "solve/coupled_solve.h"
#include "solve/device_state.h"
#include "solve/newton_limiter.h"
#include "solve/range_check.h"
#include "solve/steady_control.h"
#include "solve/stepper.h"

#include <string.h>

// Finds the middle of the range of fixed and ambient temperatures. Offsets from it keep their digits however small the
// temperature differences are.
static hs_status find_middle(const hs_model *model, double *middle, hs_error *error) {
    double lowest = INFINITY, highest = -INFINITY;
    for (int64_t i = 0; i < model->conditions.count; i++) {
        const hs_condition *condition = &model->conditions.items[i];
        const hs_value *far = condition->term->far;
        if (far->kind == HS_VALUE_ABSENT) continue;
        const double temperature = hs_value_at(far, condition->position, 0);
        lowest = fmin(lowest, temperature);
        highest = fmax(highest, temperature);
    }
    HS_TRY(hs_comm_range(model->mesh->slab.comm, &lowest, &highest, error));
    *middle = lowest <= highest ? lowest / 2 + highest / 2 : model->problem->nominal;
    return HS_OK;
}

static hs_status explain_failure(hs_newton *newton, hs_error *error) {
    const hs_problem *problem = newton->model->problem;
    const hs_evaluation *found = &newton->found;
    const hs_value *feedback = hs_runaway_find_power(newton, found->highest);
    if (hs_newton_runs_away(newton) && (feedback || found->range_status <= HS_BEYOND_TABLE))
        return hs_runaway_report(feedback, NULL, error);
    if (!isfinite(found->residual_norm))
        return HS_FAIL(
            error, "the steady temperature is not finite; look for a power, flux or temperature that is far too large");
    HS_TRY(hs_range_check_report(newton, error));
    if (feedback && !newton->limiter.needed && found->net > 0) {
        hs_error_set(error, &feedback->origin,
                     "the steady state did not converge, at the edge of thermal runaway: the power rises with "
                     "temperature about as fast as the solid can shed it; lower the power, or cool the solid better");
        return HS_FAILED;
    }
    const bool frozen = newton->task.state.reference + found->lowest - problem->units.absolute_zero < 1e-3;
    return HS_FAIL(
        error,
        "the steady state did not converge: after %lld iterations the cells' heat balances miss by %.2g of the flow. "
        "%s",
        (long long)newton->iterations, found->residual_norm / found->flow,
        newton->model->coupling.ports && !frozen ? "The couplers return nearly all the heat that they get; look for a "
                                                   "flow that is far too small, or a resistance that is far too large"
        : !problem->nonlinear
            ? "Look for extreme contrasts of conductivity or cell size, or a solid that is barely joined"
        : frozen ? "More heat is drawn than can come in above absolute zero; check each negative power and flux"
                 : "Smooth any jump in what depends on T, give `initial` as a first guess, or run a long transient");
}

typedef struct {
    hs_newton *newton;
    hs_snapshot *steady;
} steady_solve;

// Goes back to the snapshot, which holds the first guess or the last state that was found.
static hs_status load_snapshot(const steady_solve *job, hs_error *error) {
    hs_newton *newton = job->newton;
    hs_stage_couplers_restore(&newton->couplers, job->steady);
    return hs_device_state_upload(&newton->work, newton->model, newton->task.state.temperature, job->steady->field,
                                  error);
}

// Solves for the controllers' present outputs. If that does not converge, `error` says why.
static hs_status solve_plant(const steady_solve *job, bool *converged, hs_error *error) {
    hs_newton *newton = job->newton;
    const hs_stage_times now = hs_instant(0);
    *converged = true;
    HS_TRY(hs_stage_couplers_set_loads(&newton->couplers, &now, 0, error));
    // Only one layer of cells leaves a narrow ramp in each iteration, so the ramp starts 16 K wide and narrows in
    // stages (continuation).
    for (int widening = newton->limiter.jumps ? 1 << 20 : 1; widening > 0 && *converged; widening /= 4) {
        if (newton->limiter.jumps) HS_TRY(hs_newton_limiter_ramp(newton, widening, error));
        HS_TRY(hs_coupled_solve(newton, 0, (hs_stage_tolerance){0}, converged, error));
    }
    if (!*converged) return HS_OK;
    hs_coupler_state_copy(&newton->couplers.now, &job->steady->couplers);
    return hs_device_state_download(&newton->work, newton->model, job->steady->field, newton->task.state.temperature,
                                    error);
}

// A trial's warnings are not those of the answer.
static hs_status solve_with_outputs(void *context, const double *outputs, bool *solved, double *sensed,
                                    hs_error *error) {
    const steady_solve *job = context;
    hs_newton *newton = job->newton;
    for (int i = 0; i < newton->model->problem->controller_count; i++)
        job->steady->couplers.controllers[i].output = outputs[i];
    HS_TRY(load_snapshot(job, error));
    HS_TRY(solve_plant(job, solved, error));
    if (*solved) return hs_sensors_read(newton->model, job->steady, sensed, error);
    newton->found.range_status =
        newton->found.range_status > HS_BEYOND_TABLE ? newton->found.range_status : HS_IN_RANGE;
    (void)explain_failure(newton, error);
    return HS_OK;
}

static hs_status solve_steady(hs_newton *newton, hs_snapshot *steady, hs_error *error) {
    steady_solve job = {newton, steady};
    bool converged = true;
    if (newton->model->problem->controller_count) {
        HS_TRY(hs_steady_control_solve(newton->model, (hs_steady_plant){solve_with_outputs, &job}, error));
    } else {
        HS_TRY(load_snapshot(&job, error));
        HS_TRY(solve_plant(&job, &converged, error));
    }
    if (!converged) return explain_failure(newton, error);
    HS_TRY(hs_range_check_report(newton, error));
    const hs_evaluation *found = &newton->found;
    steady->state = (hs_state){.reference = steady->state.reference,
                               .iterations = newton->iterations,
                               .power = found->power,
                               .power_in = found->power_in,
                               .least_flow = 4e6 * found->net_noise};
    return HS_OK;
}

static void write_guess(const hs_mesh *mesh, const hs_first_guess *guess, hs_snapshot *steady) {
    const hs_range own = HS_OWN_SPANS(mesh, mesh->solid.spans);
#pragma omp parallel for schedule(dynamic, 64)
    for (int64_t i = own.low; i < own.high; i++) {
        const hs_span span = mesh->solid.spans.items[i];
        double *offsets = (double *)steady->field + hs_span_place(mesh, span), centre[3];
        for (hs_index cell = hs_index_of(&mesh->grid, span.row, span.x); cell.at[0] < span.x + span.count;
             cell.at[0]++) {
            hs_cell_centre(&mesh->grid, cell, centre);
            *offsets++ = hs_stored_offset(guess->at(guess->context, centre), steady->state.reference, HS_DOUBLE);
        }
    }
}

// `initial` serves as a first guess only in a nonlinear steady run, since a linear solution cannot depend on it. The
// snapshot is in double precision.
static hs_status find_steady_state(const hs_model *model, const hs_placement *placement, const hs_warnings *warnings,
                                   const hs_first_guess *guess, hs_snapshot *steady, hs_error *error) {
    hs_snapshot middle = {0};
    HS_TRY(find_middle(model, &middle.state.reference, error));
    const bool guessed = model->problem->time.steady && model->problem->nonlinear;
    HS_TRY(hs_initial_fill(model, &middle, guessed ? steady : NULL, error));
    if (!guessed) {
        steady->state = middle.state;
        const hs_range own = hs_slab_cells(&model->mesh->slab);
        for (int64_t i = own.low; i < own.high; i++)
            ((double *)steady->field)[hs_place_of(model->mesh, i)] =
                hs_material_at(model->mesh, i) == HS_VOID ? 0 : hs_bias(HS_DOUBLE);
    }
    if (guess) write_guess(model->mesh, guess, steady);
    hs_coupling_start(model, &steady->couplers);
    HS_SCOPED(hs_newton_free) hs_newton newton = {0};
    HS_TRY(hs_newton_create(model, HS_METHOD_STEADY, placement, steady, warnings, &newton, error));
    return solve_steady(&newton, steady, error);
}

hs_status hs_start_from_guess(const hs_model *model, const hs_placement *placement, const hs_warnings *warnings,
                              const hs_first_guess *guess, hs_snapshot *snapshot, hs_error *error) {
    const size_t count = (size_t)hs_slab_held_cells(&model->mesh->slab);
    HS_TRY(find_steady_state(model, placement, warnings, guess, snapshot, error));
    if (snapshot->peak) memcpy(snapshot->peak, snapshot->field, count * sizeof(double));
    return HS_OK;
}

// The nodes count their heat from the steady state, and each integral action starts where that state has brought it.
static void continue_couplers(const hs_problem *problem, const hs_coupler_state *state) {
    for (int i = 0; i < problem->node_count; i++) state->origins[i] = state->ports[i];
    hs_coupler_state_hold_nodes(problem, state);
    for (int i = 0; i < problem->controller_count; i++)
        if (problem->controllers[i].integral_time > 0) state->controllers[i].integral = state->controllers[i].output;
}

static hs_status fill_from_steady_state(const hs_model *model, const hs_placement *placement,
                                        const hs_warnings *warnings, hs_snapshot *snapshot, hs_error *error) {
    HS_SCOPED(hs_snapshot_free) hs_snapshot steady = {0};
    HS_TRY(hs_snapshot_allocate(model, hs_scheme_of(model->problem, HS_METHOD_STEADY, false), &steady, error));
    HS_TRY(find_steady_state(model, placement, warnings, NULL, &steady, error));
    HS_TRY(hs_initial_fill(model, &steady, snapshot, error));
    snapshot->state.iterations = steady.state.iterations;
    hs_coupler_state_copy(&steady.couplers, &snapshot->couplers);
    continue_couplers(model->problem, &snapshot->couplers);
    return HS_OK;
}

hs_status hs_start_fill(const hs_model *model, const hs_placement *placement, const hs_warnings *warnings,
                        hs_snapshot *snapshot, hs_error *error) {
    if (model->problem->time.steady) return hs_start_from_guess(model, placement, warnings, NULL, snapshot, error);
    hs_coupling_start(model, &snapshot->couplers);
    HS_TRY(model->problem->starts_steady ? fill_from_steady_state(model, placement, warnings, snapshot, error)
                                         : hs_initial_fill(model, NULL, snapshot, error));
    return hs_has_couplers(model->problem) ? hs_control_start(model, snapshot, error) : HS_OK;
}
