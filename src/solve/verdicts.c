// The device says only that some value has a verdict. The host then looks for it, which is slow but rare.
#include "solve/verdicts.h"

#include "problem/curves.h"
#include "solve/body.h"

static double power_at(const hs_balance *balance, const hs_value *power, double offset) {
    const double temperature = balance->task.body.reference + offset;
    return hs_value_is_mixed(power) ? hs_value_when(power, NULL, balance->forcing.time, temperature)
                                    : hs_curve_at(balance->model->problem, power->curve, temperature);
}

const hs_value *hs_verdicts_feedback(const hs_balance *balance, double highest) {
    const hs_problem *problem = balance->model->problem;
    for (int i = 0; i < problem->source_count; i++) {
        const hs_value *power = &problem->sources[i].power;
        if (power->of_temperature &&
            !(power_at(balance, power, fmin(highest, HS_SENSELESS)) <= power_at(balance, power, 0)))
            return power;
    }
    return NULL;
}

hs_status hs_verdicts_runaway(const hs_value *feedback, const char *when, hs_error *error) {
    const char *outcome = when ? when : "so there is no steady state";
    if (feedback) {
        hs_error_set(error, &feedback->origin,
                     "thermal runaway, %s: the power rises with temperature faster than the solid can shed it; lower "
                     "the power, or cool the solid better",
                     outcome);
        return HS_FAILED;
    }
    return HS_FAIL(error,
                   "thermal runaway, %s: the temperature grows without bound; check each power and flux, and "
                   "that the conductivity and the convection do not fade as the solid warms",
                   outcome);
}

static void acquit(hs_balance *balance, hs_curve curve) {
    for (hs_knot *knot = balance->knots + curve.first; knot < balance->knots + curve.first + curve.count; knot++)
        if (knot->verdict == HS_BEYOND_TABLE) knot->verdict = HS_SOUND;
}

// `derived` is a curve that was made from the value's.
static hs_status judge(hs_balance *balance, const hs_value *value, hs_curve derived, double temperature,
                       hs_error *error) {
    if (!value->curve.count) return HS_OK;
    const char *degrees = balance->model->problem->units.temperature_name;
    const hs_verdict verdict =
        (hs_verdict)hs_knot_below(balance->knots, value->curve, false, temperature, &(int32_t){-1})->verdict;
    if (verdict == HS_SOUND) return HS_OK;
    if (verdict == HS_BEYOND_TABLE) {
        hs_warn(
            balance->warnings, &value->origin,
            "the run reaches T = %.6g %s, beyond this table's range of %.6g to %.6g, where its nearest row's value is "
            "used; extend the table",
            temperature, degrees, value->table.times[0], value->table.times[value->table.rows - 1]);
        acquit(balance, value->curve);
        acquit(balance, derived);
        return HS_OK;
    }
    if (hs_value_check_warm(value, hs_value_when(value, NULL, 0, temperature), NULL, 0, temperature, error) != HS_OK)
        return HS_REJECT(error, NULL, "%s, and the run reaches that temperature", error->message);
    return HS_REJECT(error, &value->origin,
                     "the run reaches T = %.6g %s, where this is too large, or varies too quickly, to follow",
                     temperature, degrees);
}

static hs_status judge_cells(hs_balance *balance, hs_error *error) {
    const hs_model *model = balance->model;
    const hs_range own = hs_slab_cells(&model->slab);
    for (int64_t i = own.low; i < own.high; i++) {
        if (hs_material_at(model, i) == HS_VOID) continue;
        const hs_material *material = &model->problem->materials[hs_material_at(model, i)];
        const double temperature = balance->task.body.reference + balance->offsets[hs_body_cell(model, i)];
        for (int axis = 0; axis < 3; axis++)
            HS_TRY(judge(balance, &material->varying[axis], (hs_curve){0}, temperature, error));
        if (balance->task.body.heat)
            HS_TRY(judge(balance, &material->specific_heat, material->substance.storage, temperature, error));
    }
    return HS_OK;
}

static hs_status judge_loads(hs_balance *balance, hs_error *error) {
    const hs_model *model = balance->model;
    const hs_problem *problem = model->problem;
    const hs_forcing *forcing = &balance->forcing;
    const double reference = balance->task.body.reference;
    for (int i = 0; i < problem->source_count; i++) {
        for (int64_t k = 0; k < forcing->sources[i].entries.count; k++) {
            const double temperature = reference + balance->offsets[forcing->sources[i].entries.items[k].cell];
            HS_TRY(judge(balance, &problem->sources[i].power, (hs_curve){0}, temperature, error));
        }
    }
    for (int64_t channel = 0; channel < model->varying.count; channel++) {
        const hs_condition *condition = hs_varying_condition(model, channel);
        if (condition->turn < 0) continue;
        const double cell = reference + balance->offsets[hs_body_cell(model, condition->cell)];
        const hs_crossing crossing =
            hs_condition_cross(problem, condition, &forcing->loads.items[forcing->load_of[channel]], cell);
        HS_TRY(judge(balance, &problem->boundaries[condition->boundary].convection, (hs_curve){0}, crossing.surface,
                     error));
    }
    return HS_OK;
}

typedef struct {
    hs_balance *balance;
    hs_status status;
    hs_error *error;
} hearing;

// The ranks pass the knots on, so that only the first to leave a table warns of it.
static void judge_in_turn(void *context, void *knots) {
    (void)knots;
    hearing *own = context;
    own->status = judge_cells(own->balance, own->error);
    if (own->status == HS_OK) own->status = judge_loads(own->balance, own->error);
}

hs_status hs_verdicts_give(hs_balance *balance, hs_error *error) {
    if (balance->found.verdict == HS_SOUND) return HS_OK;
    if (balance->fault.message[0])
        return HS_REJECT(error, NULL, "%s, and the run reaches that temperature", balance->fault.message);
    HS_TRY(hs_balance_fetch(balance, error));
    hs_comm *comm = balance->model->slab.comm;
    const size_t bytes = (size_t)balance->model->problem->knots.count * sizeof(hs_knot);
    hearing own = {balance, HS_OK, error};
    HS_TRY(hs_comm_relay(comm, balance->knots, bytes, judge_in_turn, &own, error));
    HS_TRY(hs_comm_agree(comm, own.status, error));
    balance->settled.maxima[HS_VERDICT] = HS_SOUND;
    return hs_upload(&balance->work, balance->task.body.knots, balance->knots, bytes, error);
}
