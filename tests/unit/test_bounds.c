// Bounds must hold whatever the formula, and the curves that are built on them must follow it.
#include "loading.h"
#include "numerics/kirchhoff.h"
#include "problem/bounds.h"
#include "problem/curves.h"
#include "problem/parser.h"
#include "problem/time_course.h"

#include <glib.h>

static void append_formula(GString *text, GRand *random, int depth) {
    static const char *const operators[] = {"+", "-", "*", "/", "^", "<", ">=", "==", "&&", "||", "+", "*", "-"};
    const int kind = depth ? g_rand_int_range(random, 0, 10) : g_rand_int_range(random, 0, 2);
    if (kind < 2) {
        g_string_append_printf(text, kind ? "t" : "(%g)", g_rand_int_range(random, -6, 9) / 2.0);
        return;
    }
    int functions = 0;
    while (hs_function_numbered(functions)) functions++;
    const hs_function *function = kind >= 6 ? hs_function_numbered(g_rand_int_range(random, 0, functions)) : NULL;
    g_string_append_printf(text, "%s(", function ? function->name : "");
    append_formula(text, random, depth - 1);
    if (!function || function->arguments != 1) {
        const bool is_choice = kind == 2;
        g_string_append(text, function    ? ","
                              : is_choice ? "?"
                                          : operators[g_rand_int_range(random, 0, COUNT(operators))]);
        append_formula(text, random, depth - 1);
        if (is_choice) append_formula(g_string_append(text, ":"), random, depth - 1);
    }
    g_string_append(text, ")");
}

static bool holds(hs_interval interval, double number, double rounding) {
    return !(number < interval.low - rounding || number > interval.high + rounding);
}

// By the mean value theorem, each difference quotient is the derivative somewhere in the interval.
static void check_bounds(hs_expression *expression, const char *formula, double from, double to) {
    enum { PARTS = 12 };
    const hs_term_bounds bounds = hs_term_bounds_over(expression, expression->root, HS_VARIABLE_TIME, from, to);
    const double step = (to - from) / PARTS;
    double f[PARTS + 1];
    for (int i = 0; i <= PARTS; i++) {
        f[i] = hs_expression_at(expression, i == PARTS ? to : from + i * step);
        if (!isfinite(f[i])) continue;
        const double rounding = 1e-9 * (1 + fabs(f[i]) + (i ? fabs(f[i - 1]) : 0));
        const bool is_right = bounds.regularity != HS_UNDEFINED && holds(bounds.value, f[i], rounding) &&
                              (i < 1 || holds(bounds.slope, (f[i] - f[i - 1]) / step, rounding / step)) &&
                              (i < 2 || holds(bounds.curvature, (f[i] - 2 * f[i - 1] + f[i - 2]) / (step * step),
                                              rounding / (step * step)));
        if (!is_right) fail_msg("%s leaves its bounds from %.17g to %.17g, at sample %d", formula, from, to, i);
    }
}

static void random_formulas_keep_within_their_bounds(void **state) {
    (void)state;
    GRand *random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        GString *text = g_string_new("");
        hs_expression *expression = NULL;
        hs_error error;
        append_formula(text, random, 1 + i % 3);
        if (hs_expression_create(text->str, text->str, &(hs_units){.length = 1, .time = 1}, NULL, &expression, &error))
            fail_msg("%s", error.message);
        for (int k = 0; k < 6; k++) {
            const double from = g_rand_double_range(random, -4, 4);
            check_bounds(expression, text->str, from, from + pow(10, g_rand_double_range(random, -2, 1)));
        }
        hs_expression_destroy(expression);
        g_string_free(text, true);
    }
    g_rand_free(random);
}

// Each breakpoint costs an implicit run a step.
static void formulas_that_hide_nothing_are_cut_little(void **state) {
    static const struct {
        const char *formula;
        int most;
    } cases[] = {
        {"\"t - t\"", 0},
        {"\"5 + 3*t - 0.2*t*t\"", 0},
        {"\"t*(t - 3)*(t - 7)*(t - 9)\"", 0},
        {"\"min(100*t, 250)\"", 1},
        {"\"t*exp(-t)\"", 10},
        {"\"sin(t)^2 + cos(t)^2\"", 16},
        {"\"max(sin(t), min(sin(t), 0.5))\"", 30},
        {"\"sin(t) > 0.5\"", 4},
        {"\"exp(-((t - 3.3)/1e-8)^2)\"", 70},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const int64_t count = hs_value_breakpoints(flux_of(*state, cases[i].formula, 10)).rows;
        if (count > cases[i].most) fail_msg("%s has %d breakpoints", cases[i].formula, (int)count);
    }
}

static void extremes_are_found_within_pieces(void **state) {
    const hs_value *value = flux_of(*state, "\"t*exp(-t/1.7) - 5*exp(-((t - 777.7)/1e-6)^2)\"", 1000);
    expect_near("highest", value->highest, 1.7 / M_E, 1e-5);
    expect_near("lowest", value->lowest, -5, 1e-5);
}

static void curves_follow_their_formulas(void **state) {
    static const struct {
        const char *formula;
        double from, to, accuracy; // K, K, and as a part of the value
    } cases[] = {
        {"40*(300/T)^3", 2, 3000, 1e-6},
        {"40*(300/T)^3", 0.01, 2, 1e-4},
        {"1e-6*exp(6000/T)", 200, 2000, 1e-6},
        {"exp(500/(T - 150))", 200, 2000, 1e-6},
        {"2 + sin(1000/T)", 100, 2000, 1e-6},
        {"10 + tan(T/100)", 3000, 3200, 1e-6},
        {"(300/T)^2*exp(300/T)/(exp(300/T) - 1)^2", 20, 2000, 1e-6},
        {"500 + T + 1e8/cosh((T - 321.987)/1e-4)^2", 321.98, 321.99, 1e-4},
        {"500 + 1e8*exp(-((T - 54321.987)/1e-3)^2)", 54321.98, 54321.99, 1e-4},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 "units = { temperature = \"K\"; }; materials = { m = { conductivity = \"%s\"; }; }; time = \"steady\";"
                 "domain = { size = [1, 1]; cells = [2, 2]; material = \"m\"; };",
                 cases[i].formula);
        const hs_problem *problem = must_load(*state, text);
        const hs_value *value = &problem->materials[0].varying[0];
        for (int k = 0; k <= 9973; k++) {
            const double temperature = cases[i].from + (cases[i].to - cases[i].from) * k / 9973;
            expect_near(cases[i].formula, hs_curve_at(problem, value->curve, temperature),
                        hs_value_at_temperature(value, NULL, 0, temperature), 1.01 * cases[i].accuracy);
        }
    }
}

// With k = (300 / T)^8, the integral from absolute zero would be 1e60 times any of these.
static void kirchhoff_integrals_keep_their_digits(void **state) {
    const hs_problem *problem =
        must_load(*state, "units = { temperature = \"K\"; }; materials = { m = { conductivity = \"(300/T)^8\"; }; };"
                          "domain = { size = [1, 1]; cells = [2, 2]; material = \"m\"; }; time = \"steady\";");
    const hs_law *law = &problem->materials[0].material_law.conductivity[0];
    assert_true(law->abrupt);
    GRand *random = g_rand_new_with_seed(2);
    for (int i = 0; i < 2000; i++) {
        const double cell = g_rand_double_range(random, 20, 900);
        const double face = cell * (1 + g_rand_double_range(random, -0.5, 0.5) * pow(10, -(i % 6)));
        const double integral = hs_law_mean(law, problem->knots.items, cell, face) * (face - cell);
        expect_near("integral", integral, 300.0 / 7 * (pow(300 / cell, 7) - pow(300 / face, 7)), 1e-6);
        expect_near("rise", hs_rise_to_face(&(hs_half_cell){law, 1, cell}, problem->knots.items, integral), face - cell,
                    1e-7);
    }
    g_rand_free(random);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_formulas_keep_within_their_bounds),
        cmocka_unit_test(formulas_that_hide_nothing_are_cut_little),
        cmocka_unit_test(extremes_are_found_within_pieces),
        cmocka_unit_test(curves_follow_their_formulas),
        cmocka_unit_test(kirchhoff_integrals_keep_their_digits),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
