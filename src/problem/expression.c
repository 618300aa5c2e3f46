// The one user of muparser. Its own functions and constants are replaced, since they vary between its versions.
#include "problem/expression.h"

#include <ctype.h>
#include <math.h>
#include <muParserDLL.h>
#include <stdlib.h>
#include <string.h>

static double note_branch(void *context, double way) {
    hs_expression *expression = context;
    const double plain = way + 0.0; // minus zero is the same way as zero
    uint64_t bits;
    memcpy(&bits, &plain, sizeof bits);
    const uint64_t mixed = (expression->branch ^ bits) * 0x9e3779b97f4a7c15U + 1;
    expression->branch = mixed ^ (mixed >> 32U);
    return way;
}

static double noted_truth(void *context, double a) {
    return note_branch(context, a != 0);
}

static double noted_floor(void *context, double a) {
    return note_branch(context, floor(a));
}

static double noted_ceil(void *context, double a) {
    return note_branch(context, ceil(a));
}

static double noted_round(void *context, double a) {
    return note_branch(context, round(a));
}

static double noted_sign(void *context, double a) {
    return note_branch(context, isnan(a) ? a : (a > 0) - (a < 0));
}

static double noted_abs(void *context, double a) {
    note_branch(context, a < 0);
    return fabs(a);
}

// The result has the sign of the period, so that a delayed train of pulses is periodic before the delay too.
static double noted_mod(void *context, double a, double period) {
    double rest = fmod(a, period);
    if (rest != 0 && (rest < 0) != (period < 0)) rest += period;
    note_branch(context, rint((a - rest) / period));
    return rest;
}

static double extreme(void *context, const double *values, int count, double direction) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (isnan(values[i]) || direction * values[i] > direction * values[best]) best = i;
    note_branch(context, best);
    return values[best];
}

static double noted_min(void *context, const double *values, int count) {
    return extreme(context, values, count, -1);
}

static double noted_max(void *context, const double *values, int count) {
    return extreme(context, values, count, 1);
}

// Each has one of the pointers.
static const struct {
    const char *name;
    muFun1_t of_one;
    muFun2_t of_two;
    muFunUserData1_t noted_of_one;
    muFunUserData2_t noted_of_two;
    muMultFunUserData_t noted_of_many;
} functions[] = {
    {"abs", .noted_of_one = noted_abs},
    {"acos", .of_one = acos},
    {"acosh", .of_one = acosh},
    {"asin", .of_one = asin},
    {"asinh", .of_one = asinh},
    {"atan", .of_one = atan},
    {"atan2", .of_two = atan2},
    {"atanh", .of_one = atanh},
    {"ceil", .noted_of_one = noted_ceil},
    {"cos", .of_one = cos},
    {"cosh", .of_one = cosh},
    {"erf", .of_one = erf},
    {"erfc", .of_one = erfc},
    {"exp", .of_one = exp},
    {"floor", .noted_of_one = noted_floor},
    {"hypot", .of_two = hypot},
    {"ln", .of_one = log},
    {"log", .of_one = log},
    {"log10", .of_one = log10},
    {"log2", .of_one = log2},
    {"max", .noted_of_many = noted_max},
    {"min", .noted_of_many = noted_min},
    {"mod", .noted_of_two = noted_mod},
    {"pow", .of_two = pow},
    {"round", .noted_of_one = noted_round},
    {"sign", .noted_of_one = noted_sign},
    {"sin", .of_one = sin},
    {"sinh", .of_one = sinh},
    {"sqrt", .of_one = sqrt},
    {"tan", .of_one = tan},
    {"tanh", .of_one = tanh},
};
enum { FUNCTION_COUNT = sizeof functions / sizeof *functions };

#define NOTE "_note"

// muparser turns (t - 5) / 3 into t * (1 / 3) - 5 / 3, which is below zero at t = 5, and its C interface cannot turn
// that off. This operator follows each variable and hides it from the optimiser.
#define HIDE "'"

static double unchanged(double a) {
    return a;
}

const char *hs_expression_function(int index) {
    return index < FUNCTION_COUNT ? functions[index].name : NULL;
}

static void define_names(hs_expression *expression) {
    static const char *const variables[] = {"x", "y", "z", "t", "T"};
    muParserHandle_t parser = expression->parser;
    mupClearConst(parser);
    mupClearFun(parser);
    mupDefineConst(parser, "pi", M_PI);
    for (int i = 0; i < 5; i++) mupDefineVar(parser, variables[i], &expression->variables[i]);
    mupDefineFunUserData1(parser, NOTE, noted_truth, expression, true);
    mupDefinePostfixOprt(parser, HIDE, unchanged, false);
    for (int i = 0; i < FUNCTION_COUNT; i++) {
        const char *name = functions[i].name;
        if (functions[i].of_one)
            mupDefineFun1(parser, name, functions[i].of_one, true);
        else if (functions[i].of_two)
            mupDefineFun2(parser, name, functions[i].of_two, true);
        else if (functions[i].noted_of_one)
            mupDefineFunUserData1(parser, name, functions[i].noted_of_one, expression, true);
        else if (functions[i].noted_of_two)
            mupDefineFunUserData2(parser, name, functions[i].noted_of_two, expression, true);
        else
            mupDefineMultFunUserData(parser, name, functions[i].noted_of_many, expression, true);
    }
}

enum { MAX_BRACKETS = 100 };

// The text between two of the marks that bind more loosely than a comparison.
typedef struct {
    char *start;
    int comparisons;
    bool follows_logic; // && or ||
} clause;

// Whether this is a variable, but for x^2 to x^4: muparser's products for those are sound, and fast.
static bool must_hide(const char *formula, const char *letter) {
    return strchr("xyztT", *letter) && (letter == formula || !isalpha((unsigned char)letter[-1])) &&
           !isalnum((unsigned char)letter[1]) && !(letter[1] == '^' && letter[2] >= '2' && letter[2] <= '4');
}

// Copies a formula with each condition wrapped in NOTE( ), which also makes it zero or one: muparser truncates the
// constant operands of && and || to integers. Returns what is wrong with the formula, or null.
static const char *wrap_conditions(const char *formula, char *out) {
    static const char opening[] = NOTE "(";
    clause clauses[MAX_BRACKETS + 1] = {{.start = out}};
    int depth = 0;
    for (const char *in = formula;; in++) {
        clause *current = &clauses[depth];
        const bool ends_clause = !*in || strchr("),?:&|", *in);
        if (ends_clause && current->comparisons > 1) return "comparisons do not chain; write a < b && b < c";
        const bool is_logic = *in == '&' || *in == '|';
        const bool is_condition = current->comparisons || current->follows_logic || is_logic || *in == '?';
        if (ends_clause && is_condition && out > current->start) {
            memmove(current->start + sizeof opening - 1, current->start, (size_t)(out - current->start));
            memcpy(current->start, opening, sizeof opening - 1);
            out += sizeof opening - 1;
            *out++ = ')';
        }
        *out++ = *in;
        if (!*in) return depth ? "a ( is never closed" : NULL;
        if (must_hide(formula, in)) *out++ = *HIDE;
        if (ends_clause) *current = (clause){.start = out, .follows_logic = is_logic};
        if (strchr("<>=!", *in) && (in == formula || *in != '=' || !strchr("<>=!", in[-1]))) current->comparisons++;
        if (*in == ')' && --depth < 0) return "a ) has no ( before it";
        if (*in == '(' && ++depth > MAX_BRACKETS) return "brackets may nest 100 deep at most";
        if (*in == '(') clauses[depth] = (clause){.start = out};
    }
}

#define STRAY_COMMA "a comma may only separate a function's arguments; decimals take a point"

// muparser's own messages give positions in the wrapped formula, which the user never saw.
static const char *describe_fault(int code) {
    enum { OPERATOR = 0, END = 2, COMMA = 3, ARGUMENT = 4, NUMBER = 5, VARIABLE = 6, BRACKET = 7, FUNCTION = 12 };
    enum { TOO_MANY = 14, TOO_FEW = 15, EMPTY = 25, CONDITION = 32, NO_ELSE = 33, COLON = 34, TOO_LONG = 37 };
    switch (code) {
    case OPERATOR:
    case END:
        return "an operator lacks a value on one side";
    case COMMA:
    case ARGUMENT:
        return STRAY_COMMA;
    case NUMBER:
    case VARIABLE:
    case FUNCTION:
        return "an operator, such as *, is missing between two values";
    case BRACKET:
        return "a value or an operator is missing beside a bracket";
    case TOO_MANY:
        return "a function has too many arguments; decimals take a point";
    case TOO_FEW:
        return "a function has too few arguments";
    case EMPTY:
        return "it is empty";
    case CONDITION:
    case NO_ELSE:
    case COLON:
        return "a choice is written condition ? value : other";
    case TOO_LONG:
        return "it is too long once its parameters are written out; move parts of it into parameters of their own";
    default:
        return "it is not a valid formula";
    }
}

// Returns what is wrong with the formula, or null.
static const char *compile(hs_expression *expression, const char *wrapped) {
    int results = 0;
    define_names(expression);
    mupSetExpr(expression->parser, wrapped);
    if (mupError(expression->parser)) return describe_fault(mupGetErrorCode(expression->parser));
    mupEvalMulti(expression->parser, &results);
    if (mupError(expression->parser)) return describe_fault(mupGetErrorCode(expression->parser));
    if (results != 1) return STRAY_COMMA;
    hs_expression_at(expression, 0);
    expression->can_switch = expression->branch != 0;
    return NULL;
}

hs_status hs_expression_create(const char *formula, const char *written, const hs_units *units, const hs_origin *origin,
                               hs_expression **chain, hs_error *error) {
    hs_expression *expression = malloc(sizeof *expression);
    if (!expression) return HS_OUT_OF_MEMORY(error);
    *expression = (hs_expression){.next = *chain, .length_unit = units->length, .time_unit = units->time};
    *chain = expression;
    expression->parser = mupCreate(muBASETYPE_FLOAT);
    if (!expression->parser) return HS_OUT_OF_MEMORY(error);

    char *wrapped = calloc(strlen(formula) + 1, sizeof "(" NOTE ")" HIDE);
    if (!wrapped) return HS_OUT_OF_MEMORY(error);
    const char *fault = wrap_conditions(formula, wrapped);
    if (!fault) fault = compile(expression, wrapped);
    free(wrapped);
    return fault ? HS_REJECT(error, origin, "cannot read the expression \"%.300s\": %s", written, fault) : HS_OK;
}

void hs_expression_destroy(hs_expression *chain) {
    while (chain) {
        hs_expression *next = chain->next;
        if (chain->parser) mupRelease(chain->parser);
        free(chain->knots.items);
        free(chain);
        chain = next;
    }
}

void hs_expression_place(hs_expression *expression, const double position[3]) {
    for (int axis = 0; axis < 3; axis++)
        expression->variables[axis] = hs_units_to_user(position[axis], expression->length_unit);
}

double hs_expression_at(hs_expression *expression, double time) {
    expression->variables[3] = hs_units_to_user(time, expression->time_unit);
    expression->branch = 0;
    expression->evaluations++;
    return mupEval(expression->parser);
}

double hs_expression_find_switch(hs_expression *expression, double from, uint64_t branch, double to) {
    for (;;) {
        const double middle = from + (to - from) / 2;
        if (middle <= from || middle >= to) return to;
        hs_expression_at(expression, middle);
        if (expression->branch == branch)
            from = middle;
        else
            to = middle;
    }
}
