// The CPU back end against the host's scalar loop, for each instruction set and several numbers of threads.
#include "checks.h"
#include "wide.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// A build of the kernels. Those without hardware fma are slow, and take the big cases with fewer targets.
typedef struct {
    hs_isa isa;
    bool wide, slow;
} variant;

static hs_backend backend_of(const variant *build, hs_precision precision) {
    hs_backend backend = *hs_cpu_backend(precision);
    if (build->wide) backend.create = precision == HS_SINGLE ? create_wide_f32 : create_wide_f64;
    return backend;
}

static void check_case(const variant *build, kernel_case test) {
    if (!hs_cpu_supports(build->isa)) skip();
    const bool big = test.cells[0] * test.cells[1] * hs_max(test.cells[2], 1) * test.steps > 200000;
    for (hs_precision precision = HS_DOUBLE; precision <= HS_SINGLE; precision++) {
        const hs_backend backend = backend_of(build, precision);
        const kernel_target targets[] = {
            {&backend, precision, {.isa = build->isa, .threads = 2}},
            {&backend, precision, {.isa = build->isa, .threads = 1}},
            {&backend, precision, {.isa = build->isa, .threads = 2, .reference = true}},
            {&backend, precision, {.isa = build->isa, .threads = 3}},
            {&backend, precision, {.isa = build->isa, .threads = 13}},
        };
        check_steps(targets, big && build->slow ? 1 : COUNT(targets), test);
    }
}

static void check_cases(void **state, const kernel_case *cases, size_t count) {
    for (size_t k = 0; k < count; k++) check_case(*state, cases[k]);
}

static void small_grids(void **state) {
    static const int64_t sizes[][3] = {{1, 1},    {2, 1},    {1, 2},    {2, 2},    {100, 1},   {1, 200},   {3, 5},
                                       {7, 11},   {8, 8},    {16, 3},   {17, 9},   {40, 40},   {67, 31},   {1, 1, 1},
                                       {1, 1, 9}, {1, 9, 1}, {9, 1, 1}, {2, 3, 5}, {13, 7, 5}, {37, 11, 7}};
    for (size_t k = 0; k < COUNT(sizes); k++)
        for (coefficient_kind kind = sizes[k][2] ? ARBITRARY : UNIFORM; kind <= FEW_KINDS; kind++)
            check_case(*state, (kernel_case){{sizes[k][0], sizes[k][1], sizes[k][2]}, kind, EVERYTHING, 9, k});
}

static void long_thin_grids(void **state) {
    static const kernel_case cases[] = {
        {{3, 70001}, UNIFORM, 0, 5, 1},
        {{3, 70001}, FEW_KINDS, EVERYTHING, 3, 2},
        {{70001, 3}, UNIFORM, 0, 5, 3},
        {{70001, 3}, FEW_KINDS, EVERYTHING, 3, 4},
        {{1, 40009}, UNIFORM, 0, 9, 5},
        {{1, 40009}, ARBITRARY, EVERYTHING, 9, 6},
        {{40009, 1}, UNIFORM, 0, 9, 7},
        {{40009, 1}, ARBITRARY, EVERYTHING, 9, 8},
        {{41, 1009}, UNIFORM, 0, 70, 9},
        {{41, 1009}, LAYERED, EVERYTHING, 35, 10},
        {{2, 3, 7001}, ARBITRARY, EVERYTHING, 9, 11},
        {{5003, 3, 3}, FEW_KINDS, EVERYTHING, 3, 12},
        {{3, 5003, 3}, FEW_KINDS, EVERYTHING, 3, 13},
    };
    check_cases(state, cases, COUNT(cases));
}

static void each_feature_alone(void **state) {
    static const int features[] = {0, LOADS, LOSSES, SPOTS, BEAMS, PEAK};
    for (size_t k = 0; k < COUNT(features); k++)
        for (coefficient_kind kind = ARBITRARY; kind <= LAYERED; kind++) {
            check_case(*state, (kernel_case){{331, 101}, kind, features[k], 6, k});
            check_case(*state, (kernel_case){{131, 23, 11}, kind, features[k], 2, k});
        }
}

static void sessions(void **state) {
    static const kernel_case cases[] = {
        {{1, 1}, UNIFORM, 0, 8, 1},
        {{5, 7}, ARBITRARY, EVERYTHING, 8, 2},
        {{401, 103}, UNIFORM, 0, 22, 3},
        {{401, 103}, FEW_KINDS, EVERYTHING, 22, 3},
        {{401, 103}, ARBITRARY, SPOTS, 22, 4},
        {{149, 29, 13}, FEW_KINDS, EVERYTHING, 8, 7},
        {{149, 29, 13}, ARBITRARY, 0, 4, 8},
    };
    const variant *build = *state;
    if (!hs_cpu_supports(build->isa)) skip();
    for (hs_precision precision = HS_DOUBLE; precision <= HS_SINGLE; precision++) {
        const hs_backend backend = backend_of(build, precision);
        const kernel_target target = {&backend, precision, {.isa = build->isa, .threads = 2}};
        for (size_t k = 0; k < COUNT(cases); k++) check_session(&target, cases[k]);
    }
}

#define ON(test, build)                                                                                                \
    { #test " on " #build, test, NULL, NULL, &(build) }
#define ON_EACH(test) ON(test, portable), ON(test, avx2), ON(test, avx512), ON(test, wide)

int main(void) {
    variant portable = {HS_ISA_PORTABLE, false, true}, wide = {HS_ISA_PORTABLE, true, true};
    variant avx2 = {HS_ISA_AVX2, false, false}, avx512 = {HS_ISA_AVX512, false, false};
    const struct CMUnitTest tests[] = {
        ON_EACH(small_grids),
        ON_EACH(long_thin_grids),
        ON_EACH(each_feature_alone),
        ON_EACH(sessions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
