// Evaluates an expression at one point.
#include "problem/expression.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Mixes the outcome of one switching operation into the hash of the branches taken, and returns that outcome.
static double hash_branch(uint64_t *branch, double outcome) {
    const double plain = outcome + 0.0; // turns minus zero into zero, so that both hash alike
    uint64_t bits;
    memcpy(&bits, &plain, sizeof bits);
    const uint64_t mixed = (*branch ^ bits) * 0x9e3779b97f4a7c15U + 1;
    *branch = mixed ^ (mixed >> 32U);
    return outcome;
}

static double apply_switching(const hs_formula_term *term, double a, double b, uint64_t *branch) {
    double cycle = 0;
    switch (term->operation) {
    case HS_OP_STAIRCASE:
        return hash_branch(branch, term->function->at(a));
    case HS_OP_ABS:
        hash_branch(branch, a < 0);
        return fabs(a);
    case HS_OP_MOD:
        a = hs_modulo(a, b, &cycle);
        hash_branch(branch, cycle);
        return a;
    case HS_OP_MIN:
        return hash_branch(branch, isnan(b) || b < a) != 0 ? b : a;
    case HS_OP_MAX:
        return hash_branch(branch, isnan(b) || b > a) != 0 ? b : a;
    case HS_OP_LESS:
        return hash_branch(branch, a < b);
    case HS_OP_LESS_OR_EQUAL:
        return hash_branch(branch, a <= b);
    case HS_OP_EQUAL:
        return hash_branch(branch, a == b);
    case HS_OP_UNEQUAL:
        return hash_branch(branch, a != b);
    case HS_OP_AND:
        return hash_branch(branch, a != 0 && b != 0);
    default:
        return hash_branch(branch, a != 0 || b != 0);
    }
}

static inline double apply(const hs_formula_term *term, double a, double b, uint64_t *branch) {
    switch (term->operation) {
    case HS_OP_NEGATE:
        return -a;
    case HS_OP_ADD:
        return a + b;
    case HS_OP_SUBTRACT:
        return a - b;
    case HS_OP_MULTIPLY:
        return a * b;
    case HS_OP_DIVIDE:
        return a / b;
    case HS_OP_SQUARE:
        return a * a;
    case HS_OP_POWER:
        return pow(a, b);
    case HS_OP_SMOOTH:
        return term->function->at(a);
    case HS_OP_HYPOT:
        return hypot(a, b);
    case HS_OP_ATAN2:
        return atan2(a, b);
    default:
        return apply_switching(term, a, b, branch);
    }
}

double hs_term_apply(const hs_formula_term *term, double first, double second) {
    return apply(term, first, second, &(uint64_t){0});
}

static double evaluate_operation(hs_expression *expression, const hs_formula_term *term);

static inline double evaluate(hs_expression *expression, int index) {
    const hs_formula_term *term = &expression->terms.items[index];
    if (term->operation == HS_OP_NUMBER) return term->number;
    if (term->operation == HS_OP_VARIABLE) return expression->variables[term->operands[0]];
    return evaluate_operation(expression, term);
}

static double evaluate_operation(hs_expression *expression, const hs_formula_term *term) {
    const double first = evaluate(expression, term->operands[0]);
    if (term->operation == HS_OP_CHOICE)
        return evaluate(expression, term->operands[hash_branch(&expression->branch, first != 0) != 0 ? 1 : 2]);
    const double second = term->operand_count > 1 ? evaluate(expression, term->operands[1]) : 0;
    return apply(term, first, second, &expression->branch);
}

double hs_expression_term(hs_expression *expression, int term) {
    expression->branch = 0;
    return evaluate(expression, term);
}

void hs_expression_set(hs_expression *expression, hs_variable variable, double number) {
    expression->variables[variable] =
        variable == HS_VARIABLE_TIME ? hs_units_to_user(number, expression->time_unit) : number;
}

void hs_expression_set_position(hs_expression *expression, const double position[3]) {
    for (int axis = 0; axis < 3; axis++)
        expression->variables[axis] = hs_units_to_user(position[axis], expression->length_unit);
}

double hs_expression_at(hs_expression *expression, double time) {
    hs_expression_set(expression, HS_VARIABLE_TIME, time);
    return hs_expression_term(expression, expression->root);
}

double hs_expression_limit_at(hs_expression *expression, double time) {
    const double number = hs_expression_at(expression, time);
    if (!isnan(number)) return number;
    const double nudge = 4 * DBL_EPSILON * time; // enough to change the time in any unit
    return (hs_expression_at(expression, time - nudge) + hs_expression_at(expression, time + nudge)) / 2;
}

bool hs_expression_can_jump(const hs_expression *expression, hs_variable variable) {
    const hs_formula_term *terms = expression->terms.items;
    for (const hs_formula_term *term = terms; term < terms + expression->terms.count; term++) {
        const hs_formula_term *cause = term->operation == HS_OP_CHOICE ? &terms[term->operands[0]] : term;
        if (term->operation >= HS_OP_FIRST_JUMPING && hs_term_depends_on(cause, variable)) return true;
    }
    return false;
}

void hs_expression_destroy(hs_expression *chain) {
    while (chain) {
        hs_expression *next = chain->next;
        free(chain->terms.items);
        free(chain);
        chain = next;
    }
}
