// What the tests of the CUDA back end share.
#pragma once

#include "checks.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

// Sets HEATSIM_CUDA_SHAPE; an empty name leaves the choice to the engine.
void wish_for(const char *shape);
void assert_contains(const char *text, const char *part);

// The CUDA back end, which also notes how each engine describes itself just before it is destroyed.
kernel_target gpu_target(hs_precision precision);
const hs_engine_info *last_described(void);

typedef struct {
    const hs_backend *backend;
    hs_precision precision;
    hs_engine *engine;
    hs_error error;
} rig;

// Calls a function of the back end, with the rig's engine first and its error last.
#define CALL(r, function, ...) (r)->backend->function((r)->engine, ##__VA_ARGS__, &(r)->error)
#define MUST(r, ...) expect_success(r, CALL(r, __VA_ARGS__))
void expect_success(const rig *r, hs_status status);

rig open_rig(hs_precision precision, hs_engine_spec spec);
void close_rig(rig *r);
hs_box whole_box(const hs_engine_spec *spec);
// The caller frees the temperatures.
void *read_box(rig *r, hs_box box);
