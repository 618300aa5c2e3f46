#include "model/exchange.h"

bool hs_boundary_of_time(const hs_boundary *boundary) {
    return boundary->temperature.of_time || boundary->flux.of_time || boundary->convection.of_time ||
           boundary->ambient.of_time;
}

bool hs_boundary_of_position(const hs_boundary *boundary) {
    return boundary->temperature.of_position || boundary->flux.of_position || boundary->convection.of_position ||
           boundary->ambient.of_position;
}

static hs_status mean(const hs_value *value, const double position[3], double from, double to, double *number,
                      hs_error *error) {
    *number = 0;
    if (value->kind == HS_VALUE_ABSENT) return HS_OK;
    *number =
        from < to && value->of_time ? hs_value_mean(value, position, from, to) : hs_value_at(value, position, from);
    return hs_value_check(value, *number, position, from, error);
}

hs_status hs_exchange_between(const hs_problem *problem, const hs_condition *condition, double from, double to,
                              hs_exchange *exchange, hs_error *error) {
    const hs_boundary *boundary = &problem->boundaries[condition->boundary];
    const double *position = condition->position;
    if (boundary->temperature.kind != HS_VALUE_ABSENT) {
        *exchange = (hs_exchange){.conductance = 1 / condition->resistance};
        return mean(&boundary->temperature, position, from, to, &exchange->far, error);
    }
    double flux = 0, convection = 0;
    HS_TRY(mean(&boundary->flux, position, from, to, &flux, error));
    HS_TRY(mean(&boundary->convection, position, from, to, &convection, error));
    exchange->conductance = hs_film_conductance(convection, condition->resistance);
    exchange->gain = flux / (1 + convection * condition->resistance);
    return mean(&boundary->ambient, position, from, to, &exchange->far, error);
}

hs_status hs_exchanges_update(const hs_model *model, hs_snapshot *snapshot, hs_error *error) {
    const double time = snapshot->state.time;
    for (int64_t channel = 0; channel < model->varying.count; channel++) {
        const hs_condition *condition = &model->conditions.items[model->varying.items[channel]];
        HS_TRY(hs_exchange_between(model->problem, condition, time, time, &snapshot->exchanges[channel], error));
    }
    return HS_OK;
}
