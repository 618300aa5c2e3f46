#include "loading.h"
#include "problem/parser.h"
#include "problem/time_course.h"

#define Q(formula) "\"" formula "\""

static void formulas_mean_what_they_do_on_paper(void **state) {
    static const struct {
        const char *formula;
        double value; // at x = 2, y = 3 and t = 5
    } cases[] = {
        {Q("-x^2"), -4},
        {Q("2^3^2"), 512},
        {Q("x^-1"), 0.5},
        {Q("minus^2"), 9},
        {Q("x - minus"), 5},
        {Q("-minus"), 3},
        {Q("1/2 + 010"), 10.5},
        {Q("pi"), M_PI},
        {Q("log(x)"), M_LN2},
        {Q("log10(1000)"), 3},
        {Q("erf(x - 2) + floor(-y/2)"), -2},
        {Q("mod(t, y)"), 2},
        {Q("mod(-t, y)"), 1},
        {Q("mod(7, 4)"), 3},
        {Q("pow(x, y)"), 8},
        {Q("max(x, max, y) + min(4, 1, 2)"), 8},
        {Q("sqrt (x + 2)"), 2},
        {Q("x < y && y <= 3 ? 10 : 20"), 10},
        {Q("x == 2 ? (y != 3 ? 1 : 2) : 3"), 2},
        {Q("x > y || t >= 6"), 0},
        {Q("(x < y) * (1 < 2) * 4"), 4},
        {Q("0.5 && 1"), 1},
        {Q("0 || 0.25"), 1},
        {Q("x +\n\ty"), 5},
        {Q("t < 5 ? 1 : ((t - 5)/3)^1.5"), 0},
        {Q("25*(5 - t^1)/3"), 0},
        {Q("floor((t^1 - 2)/3)"), 1},
        {Q("25*(5 - t)/3"), 0},
        {Q("floor((t - 2)/3)"), 1},
        {Q("2^-x*y"), 0.75},
        {Q("t/-x*y"), -7.5},
        {Q("t - y - x"), 0},
        {Q("x^3 + y^4"), 89},
        {Q("x > y ? 1 : y > t ? 2 : 3"), 3},
        {Q("x || y && 0"), 1},
        {Q("2^x - -x*exp(0)"), 6},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_near(cases[i].formula, hs_value_at(flux_of(*state, cases[i].formula, 10), (double[]){2, 3, 0}, 5),
                    cases[i].value, 2e-16);
}

static void slips_are_named(void **state) {
    static const char *const cases[][2] = {
        {Q("1,5*x"), "decimals take a point"},
        {Q("(1,5)*x"), "decimals take a point"},
        {Q("x=5"), "compare with =="},
        {Q("x+=5"), "compare with =="},
        {Q("0 < x < 1"), "do not chain"},
        {Q("x**2"), "written with ^"},
        {Q("2x"), "operator"},
        {Q("1 2"), "operator"},
        {Q("x y"), "operator"},
        {Q("5 kW"), "carry no unit"},
        {Q("x > 0 and y > 0"), "&&"},
        {Q("sin(x"), "never closed"},
        {Q("x)"), "no ( before"},
        {Q("x +"), "lacks a value"},
        {Q("x > 1 ? 2"), "condition ? value : other"},
        {Q("pow(x)"), "too few"},
        {Q(""), "empty"},
        {Q("rnd()"), "unknown function"},
        {Q("sqr(x)"), "did you mean \"sqrt\""},
        {Q("mnius"), "did you mean \"minus\""},
        {Q("_pi"), "cannot read"},
        {Q("z"), "2D model"},
        {Q("T"), "cannot depend on T"},
        {Q("1/0"), "finite"},
        {Q("1e999"), "too large"},
        {Q("1/t"), "infinite at t = 0 s"},
        {Q("sqrt(5 - t)"), "not a number at t = 5"},
        {Q("sqrt(1 - 2*exp(-((t - 3.3)/1e-9)^2))"), "not a number at t = 3.3"},
        {Q("tan(t)"), "has a pole"},
        {Q("exp(-((t - 3.3)/1e-17)^2)"), "near t = 3.3 s"},
        {Q("min(1, sqrt(5 - t))"), "not a number"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_refusal(*state, load_flux(*state, cases[i][0], 10), cases[i][0], cases[i][1]);
}

static void dependences_are_found(void **state) {
    const hs_value *value = flux_of(*state, Q("2*minus"), 1);
    assert_true(value->kind == HS_VALUE_CONSTANT && value->lowest == -6 && value->highest == -6);
    value = flux_of(*state, Q("y"), 1);
    assert_true(value->kind == HS_VALUE_EXPRESSION && value->of_position && !value->of_time);
    value = flux_of(*state, Q("3 - 2*t"), 1);
    assert_true(value->of_time && !value->of_position && value->lowest == 1 && value->highest == 3);
}

static void jumps_are_traced_to_their_variable(void **state) {
    (void)state;
    static const struct {
        const char *formula;
        bool with_temperature, with_time;
    } cases[] = {
        {"T<50?100:0", true, false},
        {"100*(T<20+t)", true, true},
        {"t<5?T:2*T", false, true},
        {"(x>1)*T*t", false, false},
        {"floor(T)+mod(t,1)", true, true},
        {"max(0,50-T)*abs(t-1)", false, false},
        {"(t>1&&t<2)*exp(T/50)", false, true},
        {"1-sign(T-50)", true, false},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        hs_expression *expression = NULL;
        const char *formula = cases[i].formula;
        const hs_units units = {.length = 1, .time = 1};
        assert_int_equal(hs_expression_create(formula, formula, &units, NULL, &expression, &(hs_error){""}), HS_OK);
        if (hs_expression_can_jump(expression, HS_VARIABLE_TEMPERATURE) != cases[i].with_temperature ||
            hs_expression_can_jump(expression, HS_VARIABLE_TIME) != cases[i].with_time)
            fail_msg("%s", formula);
        hs_expression_destroy(expression);
    }
}

static void variables_are_in_the_users_units(void **state) {
    bench *test = *state;
    const hs_problem *problem =
        must_load(test, BLOCK "units = { length = \"mm\"; time = \"min\"; }; time = { end = 1; };"
                              "boundaries = ({ name = \"b\"; on = \"all\"; temperature = \"100*x - t\"; });");
    const hs_value *value = &problem->boundaries[0].values[HS_FAR_TEMPERATURE];
    const double position[3] = {0.002, 0.001, 0};
    expect_near("value", hs_value_at(value, position, 120), 198, 1e-15);
    assert_int_equal(hs_value_check(value, -273.15, position, 120, &test->error), HS_OK);
    expect_refusal(test, hs_value_check(value, -274, position, 120, &test->error), "-274",
                   "at x = 2, y = 1 mm at t = 2 min, which is below absolute zero");
}

static void a_wave_too_fast_to_follow_draws_a_warning(void **state) {
    bench *test = *state;
    const hs_value *wave = flux_of(test, Q("sin(2*pi*13.56e6*t)^2 + 1e6*exp(-((t - 1.00003)/1e-10)^2)"), 100);
    assert_int_equal(test->warnings, 1);
    expect_near("mean", hs_value_mean(wave, NULL, 1, 1.0001), 0.5 + sqrt(M_PI), 1e-5);
    flux_of(test, Q("sin(2*pi*50*t)^2 * (mod(t, 0.01) < 0.005)"), 100);
    assert_int_equal(test->warnings, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formulas_mean_what_they_do_on_paper),
        cmocka_unit_test(slips_are_named),
        cmocka_unit_test(dependences_are_found),
        cmocka_unit_test(jumps_are_traced_to_their_variable),
        cmocka_unit_test(variables_are_in_the_users_units),
        cmocka_unit_test(a_wave_too_fast_to_follow_draws_a_warning),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
