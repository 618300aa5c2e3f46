// Formulas of x, y, z, t and T, as trees of terms.
#pragma once

#include "base/memory.h"
#include "problem/functions.h"
#include "problem/units.h"

// The numbers 0, 1 and 2 stand for x, y and z.
typedef enum { HS_VARIABLE_TIME = 3, HS_VARIABLE_TEMPERATURE = 4, HS_VARIABLES = 5 } hs_variable;

typedef struct {
    hs_operation operation;
    unsigned variables; // a bit for each variable that the term depends on
    int operand_count;
    int operands[3]; // indices of earlier terms; for a variable, the first is its number
    int reciprocal;  // for a division, the index of a term that equals 1 / divisor
    double number;
    const hs_function *function;
} hs_formula_term;

static inline bool hs_term_depends_on(const hs_formula_term *term, hs_variable variable) {
    return term->variables >> (unsigned)variable & 1U;
}

typedef struct hs_expression hs_expression;
struct hs_expression {
    hs_expression *next;
    HS_LIST(hs_formula_term) terms;
    int root;                       // the term that is the whole formula
    double variables[HS_VARIABLES]; // in the user's units
    double length_unit, time_unit;
    // A hash of the branches that comparisons and functions such as floor, mod and abs took in the latest evaluation.
    // If it differs at two times, the formula switches from one branch to another between them.
    uint64_t branch;
};

void hs_expression_destroy(hs_expression *chain); // frees the whole list, and accepts null

// Whether the formula may jump as this variable changes and the others do not: whether the variable enters a condition,
// floor, ceil, round, sign, mod or atan2. The kinks of abs, min and max do not count, and nor do poles.
bool hs_expression_can_jump(const hs_expression *expression, hs_variable variable);

// Positions and times are in SI. Once set, a position applies to all later evaluations.
void hs_expression_set_position(hs_expression *expression, const double position[3]);
double hs_expression_at(hs_expression *expression, double time);
// Like hs_expression_at, but where a formula is 0/0 at a single time, as sin(t - 5)/(t - 5) is, this returns its limit.
double hs_expression_limit_at(hs_expression *expression, double time);

// Sets the time, in SI, or the temperature.
void hs_expression_set(hs_expression *expression, hs_variable variable, double number);
// Evaluates one term with the current values of the variables. This also sets `branch`.
double hs_expression_term(hs_expression *expression, int term);
// Applies a term's operation to the given values of its operands.
double hs_term_apply(const hs_formula_term *term, double first, double second);
