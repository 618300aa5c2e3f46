#include "problem/value.h"

#include "base/phrase.h"
#include "problem/expression.h"

#include <math.h>

double hs_value_at(const hs_value *value, const double position[3], double time) {
    if (value->curve.count) return value->constant;
    switch (value->kind) {
    case HS_VALUE_CONSTANT:
        return value->constant;
    case HS_VALUE_TABLE:
        return hs_table_at(&value->table, time);
    case HS_VALUE_EXPRESSION:
        if (value->of_position) hs_expression_set_position(value->expression, position);
        return hs_expression_at(value->expression, time);
    default:
        return 0;
    }
}

double hs_value_at_temperature(const hs_value *value, const double position[3], double time, double temperature) {
    hs_expression *expression = value->expression;
    if (value->of_position) hs_expression_set_position(expression, position);
    expression->variables[HS_VARIABLE_TEMPERATURE] = temperature;
    return hs_expression_at(expression, time);
}

// Writes, say, " at x = 1, y = 2 mm at t = 3 s".
static hs_phrase describe_place(const hs_value *value, const double position[3], double time, double temperature) {
    const hs_units *units = value->units;
    hs_phrase place = {""};
    if (!units) return place;
    if (value->of_position && position) {
        for (int axis = 0; axis < value->dimensions; axis++)
            hs_phrase_append(&place, "%s %c = %.9g", axis ? "," : " at", "xyz"[axis],
                             hs_units_from_si(position[axis], units->length));
        hs_phrase_append(&place, " %s", units->length_name);
    }
    if (!isnan(temperature)) hs_phrase_append(&place, " at T = %.9g %s", temperature, units->temperature_name);
    if (value->of_time)
        hs_phrase_append(&place, " at t = %.9g %s", hs_units_from_si(time, units->time), units->time_name);
    return place;
}

bool hs_value_allows(const hs_value *value, double number) {
    return isfinite(number) && number >= value->least && !(value->positive && number == 0) &&
           !(value->fraction && number > 1);
}

hs_status hs_value_check(const hs_value *value, double number, const double position[3], double time, hs_error *error) {
    return hs_value_check_at_temperature(value, number, position, time, NAN, error);
}

hs_status hs_value_check_at_temperature(const hs_value *value, double number, const double position[3], double time,
                                        double temperature, hs_error *error) {
    if (hs_value_allows(value, number)) return HS_OK;
    const hs_phrase described = describe_place(value, position, time, temperature);
    const char *place = described.text;
    if (isinf(number)) return HS_REJECT(error, &value->origin, "is infinite%s; it must be a finite number", place);
    if (isnan(number)) {
        const bool may_switch = value->of_position && value->of_time;
        return HS_REJECT(error, &value->origin, "is not a number%s; look for 0/0, or the root or log of a negative%s",
                         place, may_switch ? ", or millions of switches or swings in one step" : "");
    }
    if (value->is_temperature && value->units)
        return HS_REJECT(error, &value->origin, "is %.9g%s, which is below absolute zero (%g %s)", number, place,
                         value->least, value->units->temperature_name);
    if (value->positive || value->fraction)
        return HS_REJECT(error, &value->origin, "is %.9g%s; it must be %s", number, place,
                         value->positive ? "above zero" : "from 0 to 1");
    return HS_REJECT(error, &value->origin, "is %.9g%s; it must be at least %g", number, place, value->least);
}
