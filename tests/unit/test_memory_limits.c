#include "base/memory.h"

#include <ftw.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// A batch system limits the job, and runs the program in a group below it. A container sees its own group as the root.
static const char *const FILES[][2] = {
    {"job/memory.max", "4000\n"},
    {"job/step/memory.max", "max\n"},
    {"job/step/task/memory.max", "5000\n"},
    {"other/memory.max", "1000\n"},
    {"memory/memory.limit_in_bytes", "9000\n"},
    {"memory/job/memory.limit_in_bytes", "3000\n"},
};

static void save(const char *path, const char *text) {
    char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_free(folder);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static double limit_of(const char *groups) {
    save("groups", groups);
    return hs_memory_group_limit("groups", ".");
}

static void the_least_limit_above_the_own_group_counts(void **state) {
    (void)state;
    char *mount = g_dir_make_tmp(NULL, NULL);
    assert_int_equal(g_chdir(mount), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) save(FILES[i][0], FILES[i][1]);
    assert_true(limit_of("0::/job/step/task\n") == 4000);
    assert_true(limit_of("5:cpu:/other\n4:memory:/job/step\n0::/\n") == 3000);
    assert_true(limit_of("4:memory:/docker/unseen\n") == 9000);
    assert_true(isinf(limit_of("0::/\n")));
    assert_int_equal(nftw(mount, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
    g_free(mount);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_least_limit_above_the_own_group_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
