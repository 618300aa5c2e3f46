// Loads configs from text, through a folder of the test's own.
#pragma once

#include "config/config.h"
#include "post/outputs.h"

#include <ftw.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define BLOCK "domain = { size = [1, 1]; cells = [2, 2]; material = \"copper\"; }; initial = 0;"

typedef struct {
    char folder[256], path[512];
    hs_problem *problem; // the latest
    hs_error error;
    int warnings;
} bench;

static inline int open_bench(void **state) {
    bench *test = calloc(1, sizeof *test);
    if (!test) return -1;
    *state = test;
    snprintf(test->folder, sizeof test->folder, "%s/heatsim-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    return mkdtemp(test->folder) ? 0 : -1;
}

static inline int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static inline int close_bench(void **state) {
    bench *test = *state;
    hs_problem_destroy(test->problem);
    const int result = nftw(test->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(test);
    return result;
}

static inline const char *save(bench *test, const char *name, const char *text) {
    snprintf(test->path, sizeof test->path, "%s/%s", test->folder, name);
    FILE *file = fopen(test->path, "wb");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
    return test->path;
}

static inline void count_warning(void *context, const char *message) {
    (void)message;
    ((bench *)context)->warnings++;
}

static inline hs_status load(bench *test, const char *text, const char *const *overrides, int override_count) {
    const char *path = save(test, "model.cfg", text); // first, since `text` may belong to the latest problem
    hs_problem_destroy(test->problem);
    test->warnings = 0;
    return hs_config_load(path, overrides, override_count, hs_output_choices(), &(hs_warnings){count_warning, test},
                          &test->problem, &test->error);
}

static inline const hs_problem *must_load(bench *test, const char *text) {
    if (load(test, text, NULL, 0) != HS_OK) fail_msg("%s", test->error.message);
    return test->problem;
}

// Any value of position and time, in a run of the given length.
static inline hs_status load_flux(bench *test, const char *value, double end) {
    char text[1024];
    snprintf(text, sizeof text,
             BLOCK "parameters = { minus = -3; max = 7; }; time = { end = %.17g; };"
                   "boundaries = ({ name = \"b\"; on = \"all\"; flux = %s; });",
             end, value);
    return load(test, text, NULL, 0);
}

static inline hs_status load_flux_table(bench *test, const char *csv, const char *settings, double end) {
    char value[128];
    save(test, "load.csv", csv);
    snprintf(value, sizeof value, "{ file = \"load.csv\"; %s }", settings);
    return load_flux(test, value, end);
}

static inline const hs_value *flux_of(bench *test, const char *value, double end) {
    if (load_flux(test, value, end) != HS_OK) fail_msg("%s", test->error.message);
    return &test->problem->boundaries[0].values[HS_LAW_flux];
}

static inline void expect_near(const char *what, double found, double expected, double relative) {
    if (!(fabs(found - expected) <= relative * fabs(expected))) fail_msg("%s: %.17g, not %.17g", what, found, expected);
}

static inline void expect_refusal(const bench *test, hs_status status, const char *input, const char *part) {
    if (status != HS_BAD_INPUT) fail_msg("not refused: %s", input);
    if (!strstr(test->error.message, part)) fail_msg("%s: no \"%s\" in: %s", input, part, test->error.message);
}
