#include "support.h"

#include <stdlib.h>
#include <string.h>

void wish_for(const char *shape) {
    assert_int_equal(setenv("HEATSIM_CUDA_SHAPE", shape, 1), 0);
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part)) fail_msg("\"%s\" lacks \"%s\"", text, part);
}

static const hs_backend *watched;
static hs_engine_info described;

static void describe_and_destroy(hs_engine *engine) {
    described = watched->describe(engine);
    watched->destroy(engine);
}

kernel_target gpu_target(hs_precision precision) {
    static hs_backend watching;
    watched = hs_cuda_backend(precision);
    watching = *watched;
    watching.destroy = describe_and_destroy;
    described = (hs_engine_info){.pass_steps = 0};
    return (kernel_target){.backend = &watching, .precision = precision};
}

const hs_engine_info *last_described(void) {
    return &described;
}

void expect_success(const rig *r, hs_status status) {
    if (status != HS_OK) fail_msg("%s", r->error.message);
}

rig open_rig(hs_precision precision, hs_engine_spec spec) {
    rig r = {.backend = hs_cuda_backend(precision), .precision = precision};
    expect_success(&r, r.backend->create(&spec, &r.engine, &r.error));
    return r;
}

void close_rig(rig *r) {
    r->backend->destroy(r->engine);
}

hs_box whole_box(const hs_engine_spec *spec) {
    return (hs_box){.high = {spec->cells[0], spec->cells[1], spec->cells[2]}};
}

void *read_box(rig *r, hs_box box) {
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) count *= (size_t)(box.high[axis] - box.low[axis]);
    void *field = calloc(count, hs_precision_size(r->precision));
    assert_non_null(field);
    MUST(r, begin_read, &box, field, NULL);
    MUST(r, end_read);
    return field;
}
