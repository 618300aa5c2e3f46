// A brush that is held down acts as a fixed temperature, whatever the method and however long its steps.
#include "feed/brush.h"
#include "io/readers.h"
#include "loading.h"
#include "physics/assembly.h"
#include "solve/method.h"
#include "solve/start.h"

enum { CELLS = 200, HELD = 4 }; // each cell is 1 m long, and the brush covers the first few

// A rod with a diffusivity of 1 m²/s, which starts at 20 °C.
typedef struct {
    hs_model *model;
    hs_schedule schedule;
    hs_snapshot start;
    hs_stepper stepper;
    hs_state state;
    double temperatures[CELLS];
} rod;

static void open_rod(bench *test, const char *property, const char *settings, rod *part) {
    char text[1024];
    snprintf(text, sizeof text,
             "domain = { size = [%d, 1]; cells = [%d, 1]; material = \"m\"; }; initial = 20;"
             "materials = { m = { conductivity = %s; density = 1; specific_heat = %s; }; }; %s",
             CELLS, CELLS, property, property, settings);
    const hs_placement cpu = {hs_cpu_backend(HS_DOUBLE), .threads = 1};
    hs_error *error = &test->error;
    *part = (rod){0};
    assert_int_equal(hs_model_create(must_load(test, text), hs_io_readers(), NULL, &part->model, error), HS_OK);
    assert_int_equal(
        hs_schedule_create(part->model, hs_method_choose(part->model).scheme, NULL, &part->schedule, error), HS_OK);
    assert_int_equal(hs_snapshot_allocate(part->model, hs_method_choose(part->model).scheme, &part->start, error),
                     HS_OK);
    assert_int_equal(hs_start_fill(part->model, &cpu, NULL, &part->start, error), HS_OK);
    assert_int_equal(hs_stepper_create(&part->schedule, &cpu, NULL, &part->start, &part->stepper, error), HS_OK);
    part->state = part->start.state;
}

static void close_rod(rod *part) {
    hs_stepper_free(&part->stepper);
    hs_snapshot_free(&part->start);
    hs_schedule_free(&part->schedule);
    hs_model_destroy(part->model);
}

// With a null brush the rod is left alone.
static void run_until(rod *part, double time, const hs_stroke *brush, hs_error *error) {
    hs_state *state = &part->state;
    hs_held_cells held = {0};
    for (int calls = 0; state->time < time; calls++) {
        assert_in_range(calls, 0,
                        part->schedule.scheme.method == HS_METHOD_IMPLICIT ? 500 : 20000); // implicit steps stay long
        (void)hs_schedule_next(&part->schedule, state);
        assert_int_equal(hs_stepper_prepare(&part->stepper, state, error), HS_OK);
        if (brush) {
            assert_int_equal(hs_brush_hold(part->model, &part->stepper, state->reference, brush, &held, error), HS_OK);
            assert_int_equal(hs_stepper_hold(&part->stepper, &held, error), HS_OK);
        }
        assert_int_equal(hs_stepper_advance(&part->stepper, state, 1, INFINITY, error), HS_OK);
        if (brush) assert_int_equal(hs_stepper_release(&part->stepper, error), HS_OK);
    }
    free(held.cells.items);
    assert_int_equal(hs_stepper_read(&part->stepper, (hs_box){{0}, {CELLS, 1, 1}}, part->temperatures, error), HS_OK);
    for (int i = 0; i < CELLS; i++) part->temperatures[i] += state->reference;
}

static hs_stroke brush_at(double temperature, bool heats) {
    return (hs_stroke){.to = {HELD / 2.0, 0.5}, .radius = {HELD / 2.0, 1}, .temperature = temperature, .heats = heats};
}

// With k = c = T / 20 it is T² that diffuses linearly (Kirchhoff's transform), so both kinds of rod follow erfc.
static void a_held_brush_gives_the_half_space_solution(void **state) {
    bench *test = *state;
    static const char *const SETTINGS[] = {
        "time = { end = 900; }; solver = { method = \"explicit\"; precision = \"double\"; };",
        "time = { end = 900; step = 0.25; }; solver = { method = \"explicit\"; precision = \"double\"; };",
        "time = { end = 900; }; solver = { method = \"implicit\"; };",
        "time = { end = 900; step = 300; }; solver = { method = \"implicit\"; };",
    };
    for (size_t k = 0; k < 4 * COUNT(SETTINGS); k++) {
        const bool nonlinear = k & 1, heats = k & 2;
        const double power = nonlinear ? 2 : 1;
        const hs_stroke brush = brush_at(heats ? 40 : 10, heats);
        rod part;
        open_rod(test, nonlinear ? "\"T/20\"" : "1", SETTINGS[k / 4], &part);
        run_until(&part, 900, &brush, &test->error);
        for (int i = HELD; i < CELLS; i++) {
            const double share = erfc((i - (HELD - 1)) / (2 * sqrt(900)));
            const double exact = pow(share * pow(brush.temperature, power) + (1 - share) * pow(20, power), 1 / power);
            expect_near(SETTINGS[k / 4], part.temperatures[i], exact, 0.005);
        }
        close_rod(&part);
    }
}

static double mean_of(const rod *part) {
    double sum = 0;
    for (int i = 0; i < CELLS; i++) sum += part->temperatures[i];
    return sum / CELLS;
}

static void a_lifted_brush_adds_no_more_heat(void **state) {
    bench *test = *state;
    const hs_stroke brush = brush_at(40, true);
    rod part;
    open_rod(test, "1", "time = { end = 1e6; step = 1000; }; solver = { method = \"implicit\"; };", &part);
    run_until(&part, 1000, &brush, &test->error);
    const double mean = mean_of(&part);
    run_until(&part, 1e5, NULL, &test->error);
    for (int i = 0; i < CELLS; i++) expect_near("evened out", part.temperatures[i], mean, 1e-6);
    close_rod(&part);
}

static void a_heating_brush_leaves_hotter_cells_free(void **state) {
    bench *test = *state;
    const hs_stroke brush = brush_at(15, true);
    rod part;
    open_rod(test, "1", "time = { end = 900; step = 300; }; solver = { method = \"implicit\"; };", &part);
    run_until(&part, 900, &brush, &test->error);
    expect_near("untouched", mean_of(&part), 20, 1e-12);
    close_rod(&part);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_held_brush_gives_the_half_space_solution, open_bench, close_bench),
        cmocka_unit_test_setup_teardown(a_lifted_brush_adds_no_more_heat, open_bench, close_bench),
        cmocka_unit_test_setup_teardown(a_heating_brush_leaves_hotter_cells_free, open_bench, close_bench),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
