// Reads expressions and parameters. Parameters are replaced by their values here, so that the parser sees only numbers,
// x, y, z, t, T, pi and functions, and never an assignment. The resulting text also stands for the expression in the
// record of the physics.
#include "config/reader.h"
#include "problem/parser.h"

#include <ctype.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LENGTH = 4000, MAX_PARAMETER_DEPTH = 100 };

typedef struct {
    hs_reader *reader;
    const hs_node *node;
    unsigned may_depend, depends;
    const char *in;
    GString *out;
    bool after_value; // the last token was a value, so another value needs a space before it
} name_resolver;

static hs_status evaluate_parameter(hs_reader *reader, hs_parameter *parameter) {
    if (parameter->is_known) return HS_OK;
    if (parameter->is_pending) return HS_REFUSE(reader, parameter->node, "is defined in terms of itself");
    if (reader->parameter_depth++ > MAX_PARAMETER_DEPTH)
        return HS_REFUSE(reader, parameter->node,
                         "more than %d parameters each wait for a later one; define them in order",
                         MAX_PARAMETER_DEPTH);
    parameter->is_pending = true;
    HS_TRY(hs_read_number(reader, parameter->node, HS_ANY_SIGN, 1, &parameter->value));
    parameter->is_known = true;
    reader->parameter_depth--;
    return HS_OK;
}

hs_status hs_read_parameters(hs_reader *reader, hs_node *group) {
    if (!group) return HS_OK;
    HS_TRY(hs_read_any_group(reader, group));
    hs_read_omit_from_physics(group); // their values appear wherever they are used
    HS_POOL_NEW(&reader->scratch, reader->parameters, group->count, reader->error);
    HS_EACH_CHILD(node, group) {
        HS_TRY(hs_name_check(node->key, &node->origin, reader->error));
        reader->parameters[reader->parameter_count++].node = node;
    }
    for (int i = 0; i < reader->parameter_count; i++) HS_TRY(evaluate_parameter(reader, &reader->parameters[i]));
    return HS_OK;
}

hs_status hs_read_warn_of_parameters(hs_reader *reader) {
    const char **used = NULL;
    HS_POOL_NEW(&reader->scratch, used, reader->parameter_count + 1, reader->error);
    for (int i = 0, count = 0; i < reader->parameter_count; i++)
        if (reader->parameters[i].is_used) used[count++] = reader->parameters[i].node->key;
    for (int i = 0; i < reader->parameter_count; i++) {
        const hs_node *node = reader->parameters[i].node;
        if (node->from_override && !reader->parameters[i].is_used)
            hs_warn(reader->warnings, &node->origin, "this changes nothing, since no expression uses the parameter%s",
                    *used ? hs_names_suggest(used, node->key).text : "");
    }
    return HS_OK;
}

static hs_status reject_variable(const name_resolver *state, const char *name) {
    hs_reader *reader = state->reader;
    const char **names = NULL;
    HS_POOL_NEW(&reader->scratch, names, reader->parameter_count + 7, reader->error);
    int count = 0;
    for (int axis = 0; (state->may_depend & HS_OF_POSITION) && axis < reader->problem->domain.dimensions; axis++)
        names[count++] = HS_NAMES("x", "y", "z")[axis];
    if (state->may_depend & HS_OF_TIME) names[count++] = "t";
    if (state->may_depend & HS_OF_TEMPERATURE) names[count++] = "T";
    names[count++] = "pi";
    for (int i = 0; i < reader->parameter_count; i++) names[count++] = reader->parameters[i].node->key;
    const char *hint = hs_names_find_any_case(HS_NAMES("and", "or"), name) >= 0 ? ". Conditions join with && and ||"
                       : state->after_value ? ". Numbers carry no unit, and a product needs its *"
                                            : "";
    return HS_REFUSE(reader, state->node, "unknown name \"%s\" in \"%.200s\"%s%s", name, state->node->text,
                     hs_names_suggest(names, name).text, hint);
}

static hs_status check_function(const name_resolver *state, const char *name) {
    const char *names[64] = {NULL};
    for (int i = 0; i + 1 < (int)G_N_ELEMENTS(names) && hs_function_numbered(i); i++)
        names[i] = hs_function_numbered(i)->name;
    if (hs_names_find(names, name) >= 0) return HS_OK;
    return HS_REJECT_UNKNOWN(state->reader->error, &state->node->origin, "function", name, names);
}

static hs_status check_variable(name_resolver *state, const char *name) {
    hs_reader *reader = state->reader;
    const unsigned dependence = *name == 'T' ? HS_OF_TEMPERATURE : *name == 't' ? HS_OF_TIME : HS_OF_POSITION;
    if (!(state->may_depend & dependence)) {
        static const char *const allowed[] = {"parameters", "position and parameters", "time (t) and parameters",
                                              "position, time (t) and parameters"};
        const unsigned may = state->may_depend & (HS_OF_POSITION | HS_OF_TIME);
        return HS_REFUSE(
            reader, state->node, "cannot depend on %s; it may depend on %s%s%s", name,
            state->may_depend & HS_OF_TEMPERATURE ? (may ? "temperature (T), " : "temperature (T) and ") : "",
            allowed[may], may == HS_OF_TIME && dependence == HS_OF_POSITION ? ". Position goes in `profile`" : "");
    }
    if (*name == 'z' && reader->problem->domain.dimensions == 2)
        return HS_REFUSE(reader, state->node, "cannot depend on z, since a 2D model has only x and y");
    state->depends |= dependence;
    return HS_OK;
}

static hs_status copy_parameter(name_resolver *state, const char *name) {
    hs_reader *reader = state->reader;
    for (int i = 0; i < reader->parameter_count; i++) {
        hs_parameter *parameter = &reader->parameters[i];
        if (strcmp(parameter->node->key, name) != 0) continue;
        HS_TRY(evaluate_parameter(reader, parameter));
        parameter->is_used = true;
        g_string_append_printf(state->out, parameter->value < 0 ? "(%s)" : "%s", hs_digits_of(parameter->value).text);
        return HS_OK;
    }
    return reject_variable(state, name);
}

static hs_status copy_name(name_resolver *state) {
    char name[HS_MAX_NAME + 2];
    const size_t length = hs_name_length(state->in);
    snprintf(name, sizeof name, "%.*s", (int)length, state->in);
    state->in += length;
    while (isspace((unsigned char)*state->in)) state->in++;
    if (*state->in == '(')
        HS_TRY(check_function(state, name));
    else if (length == 1 && strchr("xyztT", *name))
        HS_TRY(check_variable(state, name));
    else if (strcmp(name, "pi") != 0)
        return copy_parameter(state, name);
    g_string_append(state->out, name);
    return HS_OK;
}

static hs_status reject_formula(const name_resolver *state, const char *fault) {
    return HS_REFUSE(state->reader, state->node, "cannot read the expression \"%.300s\": %s", state->node->text, fault);
}

static hs_status copy_number(name_resolver *state) {
    char *stop = NULL;
    const double number = strtod(state->in, &stop);
    if (stop == state->in) return reject_formula(state, "a point stands alone");
    if (!isfinite(number)) return reject_formula(state, "a number is too large");
    state->in = stop;
    g_string_append(state->out, hs_digits_of(number).text);
    return HS_OK;
}

static hs_status copy_operator(name_resolver *state) {
    if (strncmp(state->in, "**", 2) == 0) return reject_formula(state, "a power is written with ^");
    const char *const *operators =
        HS_NAMES("<=", ">=", "==", "!=", "&&", "||", "<", ">", "+", "-", "*", "/", "^", "(", ")", ",", "?", ":");
    for (; *operators; operators++) {
        if (strncmp(state->in, *operators, strlen(*operators)) != 0) continue;
        state->in += strlen(*operators);
        g_string_append(state->out, *operators);
        return HS_OK;
    }
    if (*state->in == '=') return reject_formula(state, "= would assign; compare with ==");
    if (*state->in == '%') return reject_formula(state, "a remainder is written mod(a, b)");
    return reject_formula(state, "the operators are + - * / ^ < <= > >= == != && || ?: and round brackets");
}

static hs_status copy_tokens(name_resolver *state) {
    while (*state->in) {
        const unsigned char first = (unsigned char)*state->in;
        if (isspace(first)) {
            state->in++;
            continue;
        }
        const bool is_value = isalnum(first) || first == '.';
        if (is_value && state->after_value) g_string_append_c(state->out, ' ');
        HS_TRY(isalpha(first) ? copy_name(state) : is_value ? copy_number(state) : copy_operator(state));
        state->after_value = is_value;
    }
    return HS_OK;
}

hs_status hs_read_formula(hs_reader *reader, hs_node *node, unsigned may_depend, hs_value *value) {
    hs_problem *problem = reader->problem;
    if (strlen(node->text) > MAX_LENGTH)
        return HS_REFUSE(reader, node, "an expression may have %d characters at most; a table can be longer",
                         MAX_LENGTH);
    g_autoptr(GString) resolved = g_string_new(NULL);
    name_resolver state = {.reader = reader, .node = node, .may_depend = may_depend, .in = node->text, .out = resolved};
    HS_TRY(copy_tokens(&state));
    value->of_position = state.depends & HS_OF_POSITION;
    value->of_time = state.depends & HS_OF_TIME;
    value->of_temperature = state.depends & HS_OF_TEMPERATURE;
    value->kind = state.depends ? HS_VALUE_EXPRESSION : HS_VALUE_CONSTANT;

    hs_expression *temporary = NULL, **chain = state.depends ? &problem->expressions : &temporary;
    const hs_status status =
        hs_expression_create(resolved->str, node->text, &problem->units, &node->origin, chain, reader->error);
    if (status == HS_OK && temporary) value->constant = hs_expression_at(temporary, 0) + 0.0;
    hs_expression_destroy(temporary);
    HS_TRY(status);
    if (state.depends) {
        value->expression = problem->expressions;
        hs_expression_set(value->expression, HS_VARIABLE_TEMPERATURE, problem->nominal);
    } else if (!isfinite(value->constant)) {
        return HS_REFUSE(reader, node, "\"%.300s\" does not give a finite number", node->text);
    }
    node->meaning =
        hs_pool_print(&reader->scratch, "%s", state.depends ? resolved->str : hs_digits_of(value->constant).text);
    return node->meaning ? HS_OK : HS_OUT_OF_MEMORY(reader->error);
}
