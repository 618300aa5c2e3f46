// Whatever the steps, the means over them must add up to the exact integral.
#include "loading.h"
#include "problem/time_course.h"

static const double place[3] = {0.5, 0.25, 0};

static double integrate(const hs_value *value, double end, int steps) {
    double sum = 0;
    for (int step = 0; step < steps; step++) {
        const double from = end * step / steps, to = end * (step + 1) / steps;
        sum += hs_value_mean(value, place, from, to) * (to - from);
    }
    return sum;
}

static void means_add_up_to_the_integral(void **state) {
    const double root_pi = sqrt(M_PI);
    const struct {
        const char *value;
        double integral; // from 0 to 10
    } cases[] = {
        {"\"t^11\"", 1e12 / 12},
        {"\"100*sin(pi*t/40)\"", 4000 / M_PI * (1 - sqrt(0.5))},
        {"\"sin(50*pi*t)^2\"", 5},
        {"\"sqrt(t)\"", 2 * pow(10, 1.5) / 3},
        {"\"abs(t - 3.3)\"", (3.3 * 3.3 + 6.7 * 6.7) / 2},
        {"\"floor(t/0.7)\"", 0.7 * 91 + 0.2 * 14},
        {"\"t < 1e-3 ? 1000 : 0\"", 1},
        {"\"t < 1e-15\"", 1e-15},
        {"\"mod(t, 1) < 0.001\"", 0.01},
        {"\"mod(t - 0.05, 0.1) < 1e-4\"", 0.01},
        {"\"sin(2*pi*t) > cos(2*pi*1e-3)\"", 0.02},
        // Far shorter than a millionth of the run, with ends that binary numbers hold exactly.
        {"\"t > 3 + 2^-25 && t < 3 + 2^-24 ? 2^25 : 0\"", 1},
        {"\"abs(t - 3 - 2^-25) < 2^-26 ? 2^25 : 0\"", 1},
        {"\"exp(-((t - 3.3)/1e-5)^2)\"", 1e-5 * root_pi},
        {"\"t + 100*exp(-((t - 7.77)/1e-4)^2)\"", 50 + 1e-2 * root_pi},
        {"\"t > 4.1 ? exp((4.1 - t)/1e-4) : 0\"", 1e-4},
        {"\"1 + 1000*exp(-t/1e-4)\"", 10.1},
        {"\"1e8*exp(-((t - 5e-8)/1e-8)^2)\"", root_pi},
        {"\"1e18*exp(-t/1e-18) + 1e3*exp(-((t - 6.3)/1e-3)^2)\"", 1 + root_pi},
        {"\"sin(t) + 1e6/cosh((t - 9.99)/1e-6)^2\"", 3 - cos(10)},
        {"\"1/(1e-6 + 1e6*(t - 6.1)^2)\"", atan(6.1e6) + atan(3.9e6)},
        {"\"1e9*(exp(-t/3e-9) - exp(-t/2e-9))\"", 1},
        {"\"1e18*t*exp(-t/1e-9)\"", 1},
        {"\"sin(pi*t)^1000000\"", 10 / sqrt(M_PI * 5e5) * (1 - 1 / 4e6)},
        {"\"exp(-((mod(t, 0.1) - 0.03)/1e-6)^2)\"", 1e-4 * root_pi},
        {"\"sin(t - 5.3)/(t - 5.3)\"", 1.4973150635753312 + 1.6110051718097813}, // Si(5.3) + Si(4.7)
        {"\"t + 1e6*exp(-((t - 7*x)/1e-6)^2)\"", 50 + root_pi},
        {"\"x*sin(3*t) + y\"", 0.5 * (1 - cos(30)) / 3 + 2.5},
        {"\"mod(t + x, 1) < 0.001 ? y : 0\"", 0.0025},
        {"\"abs(x - t/7) < 0.001\"", 0.014},
        {"{ table = ([2, 4], [4, 8], [4, 1], [20, 17]); }", 8 + 12 + 24},
        {"{ table = ([-1, 3], [1, 0], [5, 1e6], [5.001, 0]); hold = true; }", 3 + 1000},
        {"([3, 7])", 70},
    };
    static const int steps[] = {1, 7, 1000};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const hs_value *value = flux_of(*state, cases[i].value, 10);
        // The ends of the two shortest pulses are each uncertain by one spacing of doubles, 1.5e-8 of the pulse.
        const double tolerance = strstr(cases[i].value, "2^-25") ? 3e-8 : 1e-10;
        for (size_t j = 0; j < COUNT(steps); j++)
            expect_near(cases[i].value, integrate(value, 10, steps[j]), cases[i].integral, tolerance);
    }
}

static void a_level_stretch_gives_its_level_exactly(void **state) {
    const hs_value *value = flux_of(*state, "\"t < 1 ? 0.1 : 0.7\"", 2);
    assert_true(hs_value_mean(value, NULL, 0.3, 1) == 0.1);
    assert_true(hs_value_mean(value, NULL, 1, 1.9) == 0.7);
    assert_true(value->lowest == 0.1 && value->highest == 0.7);
}

// So that a run continued to a later end has the bits of one that went straight there.
static void means_do_not_depend_on_the_end(void **state) {
    enum { STEPS = 50 };
    const char *formula = "\"mod(t, 0.7) < 0.2 ? 5 + sin(t) : 0\"";
    double means[STEPS];
    const hs_value *value = flux_of(*state, formula, 5);
    for (int i = 0; i < STEPS; i++) means[i] = hs_value_mean(value, NULL, 0.1 * i, 0.1 * (i + 1));
    value = flux_of(*state, formula, 23);
    for (int i = 0; i < STEPS; i++) assert_true(means[i] == hs_value_mean(value, NULL, 0.1 * i, 0.1 * (i + 1)));
}

static void noise_is_not_chased_for_ever(void **state) {
    const hs_value *value = flux_of(*state, "\"sin(t + x)^2 + cos(t + x)^2 - 1\"", 10);
    assert_true(fabs(integrate(value, 10, 3)) < 1e-14);
}

static void tables_interpolate_hold_and_jump(void **state) {
    (void)state;
    hs_table table = {4, (double[]){1, 3, 3, 5}, (double[]){10, 30, -2, 2}, false};
    const double times[] = {-7, 1, 2, 3, 4, 5, 99};
    const double linear[] = {10, 10, 20, -2, 0, 2, 2}, held[] = {10, 10, 10, -2, -2, 2, 2};
    for (size_t i = 0; i < COUNT(times); i++) assert_true(hs_table_at(&table, times[i]) == linear[i]);
    assert_true(hs_table_mean(&table, 1, 3) == 20);
    double lowest = 0, highest = 0;
    hs_table_range(&table, 2, &lowest, &highest);
    assert_true(lowest == 10 && highest == 20);
    hs_table_range(&table, 4, &lowest, &highest);
    assert_true(lowest == -2 && highest == 30);
    table.hold = true;
    for (size_t i = 0; i < COUNT(times); i++) assert_true(hs_table_at(&table, times[i]) == held[i]);
    assert_true(hs_table_mean(&table, 2, 6) == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(means_add_up_to_the_integral),     cmocka_unit_test(a_level_stretch_gives_its_level_exactly),
        cmocka_unit_test(means_do_not_depend_on_the_end),   cmocka_unit_test(noise_is_not_chased_for_ever),
        cmocka_unit_test(tables_interpolate_hold_and_jump),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
