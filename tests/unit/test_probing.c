// The window's probes: their readings from a stepper, and their history.
#include "simulating.h"
#include "solve/probe_reader.h"
#include "traces.h"

// The field is linear in y and z. Along the periodic x it is a triangle wave about the seam, where it is linear too.
static const char WEDGE[] =
    "domain = { size = [8, 6, 5]; cells = [8, 6, 5]; material = \"copper\"; periodic = [\"x\"]; };"
    "initial = \"100 + 3*(mod(x + 4, 8) - 4) + 5*y + 7*z\"; time = { end = 1; };"
    "boundaries = ({ name = \"b\"; on = \"zmax\"; temperature = \"135 + 3*(mod(x + 4, 8) - 4) + 5*y + t\"; });"
    "probes = ({ name = \"inside\"; at = [2.3, 3.1, 1.7]; }, { name = \"corner\"; at = [2, 3, 2]; },"
    "          { name = \"seam\"; at = [0, 2, 2]; }, { name = \"beside\"; at = [7.9, 4.4, 3]; },"
    "          { name = \"surface\"; at = [1.5, 2.5, 5]; });";

static void probes_read_a_linear_field_exactly(void **state) {
    bench *test = *state;
    hs_simulation simulation = {0};
    const hs_setup *setup = &simulation.setup;
    hs_probe_reader reader = {0};
    must_start(test, WEDGE, &simulation);
    assert_int_equal(hs_probe_reader_open(setup->model, setup->choice.scheme, &reader, &test->error), HS_OK);

    double found[5];
    assert_int_equal(hs_probe_reader_read(&reader, &simulation.stepper, &simulation.state, found, &test->error), HS_OK);
    for (int i = 0; i < 5; i++) {
        const double *at = setup->problem->probes[i].at;
        expect_near(setup->problem->probes[i].name, found[i],
                    100 + 3 * (fmod(at[0] + 4, 8) - 4) + 5 * at[1] + 7 * at[2], 1e-7);
    }
    hs_probe_reader_close(&reader);
    hs_simulation_close(&simulation);
}

static void a_history_keeps_a_pulse_of_one_sample(void **state) {
    (void)state;
    enum { SAMPLES = 100000, PULSE = 3001 };
    static hs_traces traces = {.count = 2};
    for (int i = 0; i < SAMPLES; i++) hs_traces_add(&traces, i, (double[]){i == PULSE, 0, i}, 2);
    int64_t samples = 0, pulses = 0;
    for (const hs_trace_slot *slot = traces.slots; slot < traces.slots + HS_TRACE_SLOTS; slot++) {
        if (!slot->samples) continue;
        assert_int_equal(slot->lows[1], samples);
        samples += slot->samples;
        assert_int_equal(slot->highs[1], samples - 1);
        assert_true(slot->firsts[1] == slot->lows[1] && slot->lasts[1] == slot->highs[1]);
        assert_in_range(slot->samples, 1, 4 * SAMPLES / HS_TRACE_SLOTS);
        assert_true(fabs(slot->time - (slot->lows[1] + slot->highs[1]) / 2) < 1e-6);
        assert_int_equal(slot->highs[0], slot->lows[1] <= PULSE && PULSE <= slot->highs[1]);
        pulses += slot->highs[0] == 1;
    }
    assert_int_equal(samples, SAMPLES);
    assert_int_equal(pulses, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(probes_read_a_linear_field_exactly, open_bench, close_bench),
        cmocka_unit_test(a_history_keeps_a_pulse_of_one_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
