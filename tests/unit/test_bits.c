#include "mesh/bits.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { WORDS = 3, CELLS = 64 * WORDS };

static void every_range_is_set_and_found_again(void **state) {
    (void)state;
    for (int64_t low = 0; low < CELLS; low++) {
        for (int64_t high = low + 1; high <= CELLS; high++) {
            uint64_t bits[WORDS] = {0};
            hs_bits_set(bits, (hs_range){low, high});
            for (int64_t x = 0; x < CELLS; x++) assert_int_equal(bits[x / 64] >> x % 64 & 1, x >= low && x < high);
            const hs_range run = hs_bits_run(bits, 0, CELLS), rest = hs_bits_run(bits, high, CELLS);
            assert_true(run.low == low && run.high == high && rest.low == rest.high);
        }
    }
}

static void a_run_is_cut_to_the_cells_asked_for(void **state) {
    (void)state;
    uint64_t bits[WORDS] = {0};
    hs_bits_set(bits, (hs_range){10, 150});
    const hs_range run = hs_bits_run(bits, 70, 100);
    assert_true(run.low == 70 && run.high == 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_range_is_set_and_found_again),
                                       cmocka_unit_test(a_run_is_cut_to_the_cells_asked_for)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
