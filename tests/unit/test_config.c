#include "io/settings.h"
#include "loading.h"
#include "problem/library.h"

static const char board[] =
    "title = \"A \\\"board\\\" at 100%s\\\\\\n\"; # a comment\n"
    "units = { length = \"mm\"; time = \"min\"; };\n"
    "parameters = { watts = \"2 * half\"; half = 0.30000000000000004; last = 3; };\n"
    "domain = { size = [90, 9]; cells = [10, 5]; thickness = 1.6; material = \"fr4\"; periodic = [\"y\"]; };\n"
    "materials = { foil = { conductivity = [7, 5]; density = 5000000000; specific_heat = 010; }; };\n"
    "contacts = ({ between = [\"foil\", \"fr4\"]; resistance = 1e-4; });\n"
    "initial = 20;\n"
    "regions = ({ name = \"pad\"; circle = { center = [9, 4]; radius = 2; }; material = \"foil\"; },\n"
    "           { name = \"hole\"; polygon = ([30, 1], [40, 2], [35, 8]); material = \"void\"; });\n"
    "boundaries = ({ name = \"air\"; on = [\"all\", \"hole\", \"zmax\"]; convection = 5; ambient = \"20 + half*x\"; "
    "});\n"
    "sources = ({ name = \"chip\"; power = \"watts\"; region = \"pad\"; },\n"
    "           { name = \"lamp\"; power_density = { file = \"load.csv\"; }; });\n"
    "time = { end = \"last\"; };\n";

static const hs_problem *load_board(bench *test, const char *const *overrides, int count) {
    if (load(test, board, overrides, count) != HS_OK) fail_msg("%s", test->error.message);
    return test->problem;
}

static int save_table(void **state) {
    save(*state, "load.csv", "0,1\n2,3\n");
    return 0;
}

static void settings_arrive_in_si(void **state) {
    const hs_problem *problem = load_board(*state, NULL, 0);
    const hs_domain *domain = &problem->domain;
    assert_true(domain->size[0] == 0.09 && domain->size[1] == 0.009 && domain->size[2] == 0.0016);
    assert_true(problem->time.end == 180 && problem->checkpoint.every_seconds == 600);
    assert_int_equal(problem->material_count, 2);
    assert_true(problem->materials[1].capacity == 5e10 && problem->materials[1].conductivity[2] == 5);
    const hs_bounds *circle = &problem->regions[0].shape.bounds, *polygon = &problem->regions[1].shape.bounds;
    expect_near("circle", circle->from[0], 0.007, 1e-15);
    assert_true(polygon->from[0] == 0.03 && polygon->to[1] == 0.008 && isinf(polygon->to[2]));
    const bool sides[HS_SIDES] = {true, true, false, false, false, true};
    assert_memory_equal(problem->boundaries[0].sides, sides, sizeof sides);
    assert_true(problem->boundaries[0].void_count == 1 && problem->boundaries[0].voids[0] == 1);
    assert_true(problem->sources[1].is_density && problem->sources[1].power.table.times[1] == 120);
    assert_string_equal(problem->output.file, "output/model.h5");
    assert_int_equal(problem->input_file_count, 2);
    assert_string_equal(problem->text, board);
}

// Checkpoints hold this text, so a change to it would stop users from resuming their runs. The hash is the published
// FNV-1a value for "foobar".
static void the_record_of_the_physics_keeps_its_form(void **state) {
    save(*state, "start.h5", "foobar");
    const hs_problem *problem = must_load(
        *state,
        "time = { step = 0.1; steps = 5; }; parameters = { a = -2; }; initial = { file = \"start.h5\"; };"
        "domain = { size = [1.0, \"4/2\"]; material = \"Copper\"; cells = [2, 2]; };"
        "boundaries = ({ name = \"z1\"; on = \"XMIN\"; flux = \"a * x + 5.0\"; }, { name = \"a\"; on = \"all\"; });");
    assert_string_equal(problem->physics, "boundaries.z1.flux = (-2)*x+5\n"
                                          "boundaries.z1.on = xmin\n"
                                          "boundaries.a.on = all\n"
                                          "domain.cells = [2, 2]\n"
                                          "domain.material = copper\n"
                                          "domain.size = [1, 2]\n"
                                          "initial.file = a file with content 85944171f73967e8\n"
                                          "time.step = 0.1\n");
}

static void only_physics_changes_the_record(void **state) {
    static const char *const same[] = {
        "title=other",
        "time.end=9",
        "parameters.last=7",
        "solver.device=cuda:1",
        "output.file=a.h5",
        "checkpoint.every_steps=5",
        "solver.precision=DOUBLE",
        "units.length=MM",
        "initial=2e1",
        "initial=10+10",
        "probes=()",
        "sources.lamp.power_density.file=copy.csv",
    };
    static const char *const different[] = {
        "parameters.half=0.3", "time.step=1",  "solver.precision=single", "output.every=1",
        "domain.refine=2",     "units.time=s", "regions.pad.initial=20",  "sources.lamp.power_density.file=other.csv",
    };
    char physics[4096];
    save(*state, "copy.csv", "0,1\n2,3\n");
    save(*state, "other.csv", "0,1\n2,4\n");
    snprintf(physics, sizeof physics, "%s", load_board(*state, NULL, 0)->physics);
    for (size_t i = 0; i < COUNT(same); i++) assert_string_equal(load_board(*state, &same[i], 1)->physics, physics);
    for (size_t i = 0; i < COUNT(different); i++)
        assert_string_not_equal(load_board(*state, &different[i], 1)->physics, physics);
}

// Records as version 0.1.0 wrote them.
static void a_stored_record_with_defaults_equals_one_without(void **state) {
    (void)state;
    static const char *const same[][2] = {
        {"domain.origin = [0, 0, 0]\ndomain.size = [1, 1, 1]\n", "domain.size = [1, 1, 1]\n"},
        {"initial.dataset = \"temperature\"\ninitial.file = a\n", "initial.file = a\n"},
        {"domain.thickness = 100\nunits.length = cm\n", "units.length = cm\n"},
        {"materials.m.conductivity = [7, { file = a; hold = false; }]\n",
         "materials.m.conductivity = [7, { file = a; }]\n"},
    };
    static const char *const different[][2] = {
        {"domain.thickness = 1\nunits.length = mm\n", "units.length = mm\n"},
        {"domain.size = [1, 1, 1]\n", "domain.size = [1, 1]\n"},
        {"materials.m.conductivity = [7, 5, 7]\n", "materials.m.conductivity = [7, 5]\n"},
        {"sources.s.power.column = 2\n", "sources.s.power.column = 3\n"},
        {"domain.cell_size.max = 2\ndomain.cell_size.min = 1\n", "domain.cell_size.min = 1\n"},
    };
    hs_error error;
    for (int way = 0; way < 2; way++) {
        for (size_t i = 0; i < COUNT(same); i++)
            assert_int_equal(hs_settings_compare("a.h5", same[i][way], same[i][!way], &error), HS_OK);
        for (size_t i = 0; i < COUNT(different); i++)
            assert_int_equal(hs_settings_compare("a.h5", different[i][way], different[i][!way], &error), HS_BAD_INPUT);
    }
}

static void a_matrix_that_is_no_tensor_or_is_marked_as_a_table_is_read_as_one(void **state) {
    static const char *const tables[] = {"materials.foil.conductivity={ table = ([3, 4], [4, 8]); }",
                                         "materials.foil.conductivity=([1, 4], [4, 8])",
                                         "materials.foil.conductivity=([3, 4], [5, 8])"};
    for (size_t i = 0; i < COUNT(tables); i++)
        assert_true(load_board(*state, &tables[i], 1)->materials[1].varying[0].table.values[1] == 8);
}

static void the_text_as_run_gives_the_same_problem(void **state) {
    static const char *const overrides[] = {"probes.p.at=[0.1, 1e-300]", "sources.chip.power=(watts + 1) / 3",
                                            "boundaries.air.ambient={ table = ([0, 1], [1, 2]); hold = true; }"};
    char physics[4096];
    snprintf(physics, sizeof physics, "%s", load_board(*state, overrides, COUNT(overrides))->physics);
    const hs_problem *again = must_load(*state, ((bench *)*state)->problem->text);
    assert_string_equal(again->physics, physics);
    assert_string_equal(again->title, "A \"board\" at 100%s\\\n");
    assert_true(again->sources[0].power.constant == (2 * 0.30000000000000004 + 1) / 3);
}

static void settings_with_no_effect_are_warned_of(void **state) {
    static const char *const idle[] = {"parameters.wats=5", "materials.fiol.diffusivity=1",
                                       "regions.pad.material=steel"};
    bench *test = *state;
    load_board(test, NULL, 0);
    assert_int_equal(test->warnings, 0);
    for (size_t i = 0; i < COUNT(idle); i++) {
        load_board(test, &idle[i], 1);
        assert_int_equal(test->warnings, 1);
    }
}

static void a_definition_replaces_every_spelling_of_a_built_in(void **state) {
    for (int i = 0; i < hs_library_count; i++) assert_ptr_equal(hs_library_find(hs_library[i].name), &hs_library[i]);
    const hs_problem *problem =
        must_load(*state, "materials = { Aluminum = { diffusivity = 3; }; }; time = { end = 1; };"
                          "domain = { size = [1, 1]; cells = [1, 1]; material = \"aluminium\"; };"
                          "initial = 0;");
    assert_true(!problem->has_watts && problem->materials[0].conductivity[1] == 3 &&
                problem->materials[0].capacity == 1);
}

// The handbooks print the diffusivity beside the three properties, which makes it a check on copying them.
static void built_in_materials_have_their_published_diffusivities(void **state) {
    (void)state;
    static const struct {
        const char *name;
        double diffusivity;
    } published[] = {{"aluminum", 97.1e-6}, {"copper", 117e-6}, {"brass", 33.9e-6}, {"gold", 127e-6},
                     {"brick", 0.449e-6},   {"wood", 0.171e-6}, {"air", 22.5e-6}};
    for (size_t i = 0; i < COUNT(published); i++) {
        const hs_library_material *material = hs_library_find(published[i].name);
        expect_near(published[i].name, material->conductivity[0] / material->density / material->specific_heat,
                    published[i].diffusivity, 5e-3); // three digits
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(settings_arrive_in_si, save_table),
        cmocka_unit_test(the_record_of_the_physics_keeps_its_form),
        cmocka_unit_test_setup(only_physics_changes_the_record, save_table),
        cmocka_unit_test(a_stored_record_with_defaults_equals_one_without),
        cmocka_unit_test_setup(a_matrix_that_is_no_tensor_or_is_marked_as_a_table_is_read_as_one, save_table),
        cmocka_unit_test_setup(the_text_as_run_gives_the_same_problem, save_table),
        cmocka_unit_test_setup(settings_with_no_effect_are_warned_of, save_table),
        cmocka_unit_test(a_definition_replaces_every_spelling_of_a_built_in),
        cmocka_unit_test(built_in_materials_have_their_published_diffusivities),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
