#include "solve/start.h"

#include "model/initial.h"
#include "model/offsets.h"
#include "solve/body.h"
#include "solve/restraint.h"
#include "solve/verdicts.h"

#include <stdlib.h>
#include <string.h>

// The middle of the fixed and ambient temperatures. Offsets from it keep their digits however small the drive is.
static hs_status find_middle(const hs_model *model, double *middle, hs_error *error) {
    double lowest = INFINITY, highest = -INFINITY;
    for (int64_t i = 0; i < model->conditions.count; i++) {
        const hs_condition *condition = &model->conditions.items[i];
        const hs_boundary *boundary = &model->problem->boundaries[condition->boundary];
        const hs_value *far =
            boundary->temperature.kind != HS_VALUE_ABSENT ? &boundary->temperature : &boundary->ambient;
        if (far->kind == HS_VALUE_ABSENT) continue;
        const double temperature = hs_value_at(far, condition->position, 0);
        lowest = fmin(lowest, temperature);
        highest = fmax(highest, temperature);
    }
    HS_TRY(hs_comm_range(model->slab.comm, &lowest, &highest, error));
    *middle = lowest <= highest ? lowest / 2 + highest / 2 : model->problem->nominal;
    return HS_OK;
}

static hs_status explain_failure(hs_balance *balance, hs_error *error) {
    const hs_problem *problem = balance->model->problem;
    const hs_findings *found = &balance->found;
    const hs_value *feedback = hs_verdicts_feedback(balance, found->highest);
    if (hs_balance_runs_away(balance) && (feedback || found->verdict <= HS_BEYOND_TABLE))
        return hs_verdicts_runaway(feedback, NULL, error);
    if (!isfinite(found->misfit))
        return HS_FAIL(
            error, "the steady temperature is not finite; look for a power, flux or temperature that is far too large");
    HS_TRY(hs_verdicts_give(balance, error));
    if (feedback && !balance->restraint.needed && found->net > 0) {
        hs_error_set(error, &feedback->origin,
                     "the steady state did not converge, at the edge of thermal runaway: the power rises with "
                     "temperature about as fast as the solid can shed it; lower the power, or cool the solid better");
        return HS_FAILED;
    }
    const bool frozen = balance->task.body.reference + found->lowest - problem->units.absolute_zero < 1e-3;
    return HS_FAIL(
        error,
        "the steady state did not converge: after %lld iterations the cells' heat balances miss by %.2g of the flow. "
        "%s",
        (long long)balance->iterations, found->misfit / found->flow,
        !problem->nonlinear
            ? "Look for extreme contrasts of conductivity or cell size, or a solid that is barely joined"
        : frozen ? "More heat is drawn than can come in above absolute zero; check each negative power and flux"
                 : "Smooth any jump in what depends on T, give `initial` as a first guess, or run a long transient");
}

static hs_status settle(hs_balance *balance, hs_snapshot *steady, hs_error *error) {
    const hs_when now = hs_instant(0);
    bool converged = true;
    HS_TRY(hs_body_upload(&balance->work, balance->model, balance->task.body.temperature, steady->field, error));
    HS_TRY(hs_forcing_set(&balance->forcing, &now, error));
    // Cells that rest on a narrow ramp leave it one layer in each iteration, so it narrows by degrees, from 16 K.
    for (int widening = balance->restraint.jumps ? 1 << 20 : 1; widening > 0 && converged; widening /= 4) {
        if (balance->restraint.jumps) HS_TRY(hs_restraint_ramp(balance, widening, error));
        HS_TRY(hs_balance_solve(balance, 0, &converged, error));
    }
    if (!converged) return explain_failure(balance, error);
    HS_TRY(hs_verdicts_give(balance, error));
    const hs_findings *found = &balance->found;
    steady->state = (hs_state){.reference = steady->state.reference,
                               .iterations = balance->iterations,
                               .power = found->power,
                               .power_in = found->power_in,
                               .least_flow = 4e6 * found->net_noise};
    return hs_body_download(&balance->work, balance->model, steady->field, balance->task.body.temperature, error);
}

// Only a nonlinear answer can depend on a guess. The snapshot is in double precision.
static hs_status find_steady_state(const hs_model *model, const hs_placement *placement, const hs_warnings *warnings,
                                   hs_snapshot *steady, hs_error *error) {
    hs_snapshot middle = {0};
    HS_TRY(find_middle(model, &middle.state.reference, error));
    const bool guessed = model->problem->time.steady && model->problem->nonlinear;
    HS_TRY(hs_initial_fill(model, &middle, guessed ? steady : NULL, error));
    if (!guessed) {
        steady->state = middle.state;
        const hs_range own = hs_slab_cells(&model->slab);
        for (int64_t i = own.low; i < own.high; i++)
            ((double *)steady->field)[hs_place_of(model, i)] =
                hs_material_at(model, i) == HS_VOID ? 0 : hs_bias(HS_DOUBLE);
    }
    hs_balance balance = {0};
    hs_status status =
        hs_balance_create(model, HS_METHOD_STEADY, placement, steady->state.reference, warnings, &balance, error);
    if (status == HS_OK) status = settle(&balance, steady, error);
    hs_balance_free(&balance);
    return status;
}

hs_status hs_start_fill(const hs_model *model, const hs_placement *placement, const hs_warnings *warnings,
                        hs_snapshot *snapshot, hs_error *error) {
    const size_t count = (size_t)hs_slab_held_cells(&model->slab);
    if (model->problem->time.steady) {
        HS_TRY(find_steady_state(model, placement, warnings, snapshot, error));
        if (snapshot->peak) memcpy(snapshot->peak, snapshot->field, count * sizeof(double));
        return HS_OK;
    }
    if (!model->problem->starts_steady) return hs_initial_fill(model, NULL, snapshot, error);
    hs_snapshot steady = {.field = hs_calloc_large(count, sizeof(double))};
    hs_status status =
        steady.field ? find_steady_state(model, placement, warnings, &steady, error) : HS_OUT_OF_MEMORY(error);
    if (status == HS_OK) status = hs_initial_fill(model, &steady, snapshot, error);
    snapshot->state.iterations = steady.state.iterations;
    free(steady.field);
    return status;
}
