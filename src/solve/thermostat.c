#include "solve/thermostat.h"

#include "physics/boundary_values.h"
#include "problem/curves.h"
#include "problem/expression.h"
#include "solve/newton_limiter.h"

// Returns the largest -d(power)/dT, in W/K or W/(m³ K). It is infinite for a jump in a table.
static double steepest_fall(const hs_problem *problem, hs_curve curve) {
    const hs_knot *knots = problem->knots.items + curve.first;
    double steepest = 0;
    for (int32_t i = 0; i + 1 < curve.count && knots[i].at < HS_RUNAWAY_TEMPERATURE; i++)
        steepest = fmax(steepest, (knots[i].value - knots[i + 1].value) / (knots[i + 1].at - knots[i].at));
    return steepest;
}

// Whether the power's slope gives its cells a time constant shorter than an explicit step at the bounded limit, or than
// a hundredth of the run if that is less.
static bool is_stiff(const hs_model *model, const hs_term *source) {
    const hs_problem *problem = model->problem;
    if (!source->cells) return true;
    double capacity = INFINITY;
    for (int i = 0; i < problem->material_count; i++) capacity = fmin(capacity, model->laws[i].capacity);
    const double fall = steepest_fall(problem, source->coefficient->curve) * source->magnitude;
    return fall * fmin(model->limits.bounded, problem->time.end / 100) > capacity * source->cells->volume;
}

static bool can_jump(const hs_value *value) {
    if (!value->of_temperature) return false;
    return value->kind == HS_VALUE_EXPRESSION ? hs_expression_can_jump(value->expression, HS_VARIABLE_TEMPERATURE)
                                              : value->table.hold;
}

const hs_value *hs_thermostat_find(const hs_model *model) {
    HS_EACH_TERM(model, term) {
        const hs_value *value = term->coefficient;
        if (term->boundary || hs_value_is_mixed(value)
                ? can_jump(value)
                : hs_power_is_steep_sink(model->problem, value) && is_stiff(model, term))
            return value;
    }
    return NULL;
}
