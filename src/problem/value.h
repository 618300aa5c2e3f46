// A quantity that may vary with position, time or temperature. Positions, times and values are in SI, except that
// temperatures stay on the user's scale. Expressions hold state, so only one thread at a time may evaluate a problem's
// values.
#pragma once

#include "base/curve.h"
#include "base/error.h"
#include "problem/table.h"
#include "problem/units.h"

typedef struct hs_expression hs_expression;

typedef enum {
    HS_VALUE_ABSENT, // evaluates to zero
    HS_VALUE_CONSTANT,
    HS_VALUE_EXPRESSION,
    HS_VALUE_TABLE,   // of time, or of temperature
    HS_VALUE_DATASET, // these two have a value for each cell, which the model reads from `file`
    HS_VALUE_IMAGE,
} hs_value_kind;

typedef struct {
    hs_value_kind kind;
    hs_origin origin;
    bool of_position, of_time, of_temperature;
    double least;            // lower values are bad input; minus infinity if there is no such limit
    bool positive, fraction; // `positive` also forbids zero, and `fraction` forbids values above one
    // The range over the whole run, for a value of time alone. It is exact for a table, and within a millionth of the
    // range for an expression.
    double lowest, highest;

    double constant; // for a value with a curve, its value at the problem's nominal temperature
    hs_curve curve;  // set if the value depends on temperature alone
    hs_expression *expression;
    // The user's table. For an expression of time that does not depend on position, it has the breakpoints as its
    // times, and no values, unless there are too many to list.
    hs_table table;
    bool has_unlisted_breakpoints;
    const char *file, *dataset;
    const struct hs_input_field *field; // what the config knows of that file
    double black, white;

    const hs_units *units; // these three are for messages
    int dimensions;
    bool is_temperature;
} hs_value;

// Whether it is absent, or the number zero.
static inline bool hs_value_is_zero(const hs_value *value) {
    return value->kind == HS_VALUE_ABSENT || (value->kind == HS_VALUE_CONSTANT && value->constant == 0);
}

// Evaluates any value but a dataset or an image. `position` may be null unless the value depends on position.
double hs_value_at(const hs_value *value, const double position[3], double time);
// Evaluates an expression that depends on temperature.
double hs_value_at_temperature(const hs_value *value, const double position[3], double time, double temperature);
// Rejects a number that the value gave, if it is not finite or is out of range. The message gives the position and the
// time, where they matter, in the user's units. The second function gives the temperature too.
hs_status hs_value_check(const hs_value *value, double number, const double position[3], double time, hs_error *error);
hs_status hs_value_check_at_temperature(const hs_value *value, double number, const double position[3], double time,
                                        double temperature, hs_error *error);
bool hs_value_allows(const hs_value *value, double number);
