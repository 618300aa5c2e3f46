// The tail of a heat front must never reach denormal numbers. The processor's underflow flag tells, without timing.
#include "config/config.h"
#include "io/readers.h"
#include "physics/assembly.h"
#include "physics/initial.h"
#include "post/outputs.h"
#include "solve/method.h"
#include "solve/schedule.h"
#include "solve/stepper.h"

#include <fenv.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

// One hot side, and a field that starts at the reference. The front advances a cell a step, fading eightfold in each.
static const char FRONT[] = "units = { length = \"um\"; time = \"us\"; };\n"
                            "domain = { size = [512, 96]; cells = [512, 96]; material = \"m\"; };\n"
                            "materials = { m = { conductivity = 1; density = 1000; specific_heat = 1000; }; };\n"
                            "initial = 20;\n"
                            "boundaries = ( { name = \"hot\"; on = \"xmin\"; temperature = 100; },\n"
                            "               { name = \"cold\"; on = \"xmax\"; temperature = 20; } );\n"
                            "time = { step = 0.125; steps = 600; };\n";

static void fail_on_warning(void *context, const char *message) {
    (void)context;
    fail_msg("%s", message);
}

static hs_problem *load(const char *const *overrides, int count) {
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_true(fputs(FRONT, file) >= 0 && fflush(file) == 0);
    char path[64];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    hs_problem *problem = NULL;
    hs_error error;
    if (hs_config_load(path, overrides, count, hs_output_choices(), &(hs_warnings){fail_on_warning, NULL}, &problem,
                       &error) != HS_OK)
        fail_msg("%s", error.message);
    fclose(file);
    return problem;
}

static bool underflows(hs_problem *problem, bool keep_bias) {
    const hs_placement one_thread = {hs_cpu_backend(problem->precision), .threads = 1};
    hs_error error;
    hs_model *model = NULL;
    hs_stepper stepper = {0};
    hs_schedule schedule = {0};
    hs_snapshot snapshot = {0};
    assert_int_equal(hs_model_create(problem, hs_io_readers(), NULL, &model, &error), HS_OK);
    hs_choice choice;
    assert_int_equal(hs_method_choose(model, &choice, &error), HS_OK);
    assert_int_equal(hs_schedule_create(model, choice.scheme, &(hs_warnings){fail_on_warning, NULL}, &schedule, &error),
                     HS_OK);
    assert_int_equal(hs_snapshot_allocate(model, choice.scheme, &snapshot, &error), HS_OK);
    snapshot.state.reference = 20;
    if (keep_bias) assert_int_equal(hs_initial_fill(model, NULL, &snapshot, &error), HS_OK);
    assert_int_equal(hs_stepper_create(&schedule, &one_thread, NULL, &snapshot, &stepper, &error), HS_OK);
    const int64_t steps = hs_schedule_next(&schedule, &snapshot.state).step;
    assert_int_equal(hs_stepper_prepare(&stepper, &snapshot.state, &error), HS_OK);

    feclearexcept(FE_ALL_EXCEPT);
    assert_int_equal(stepper.table->advance(stepper.self, &snapshot.state, steps, INFINITY, &error), HS_OK);
    const bool found = fetestexcept(FE_UNDERFLOW);

    hs_stepper_free(&stepper);
    hs_snapshot_free(&snapshot);
    hs_schedule_free(&schedule);
    hs_model_destroy(model);
    return found;
}

static void check_both_formulas(const char *precision) {
    const char *const overrides[] = {precision, "domain.cells=[512,48]"}; // oblong cells take the conductance formula
    for (int count = 1; count <= 2; count++) {
        hs_problem *problem = load(overrides, count);
        assert_false(underflows(problem, true));
        assert_true(underflows(problem, false)); // so the front does get that far
        hs_problem_destroy(problem);
    }
}

static void single_precision(void **state) {
    (void)state;
    check_both_formulas("solver.precision=single");
}

static void double_precision(void **state) {
    (void)state;
    check_both_formulas("solver.precision=double");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(single_precision), cmocka_unit_test(double_precision)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
