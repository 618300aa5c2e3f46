// The CPU engine's state, in one precision.
#pragma once

#include "backend.h"
#include "numerics/real.h"

// Arrays over the grid are dense, and a cell's place is its index in them. Each has MARGIN finite numbers before and
// after it, so that a block of up to BLOCK cells can be swept in whole vectors with no test for the grid's ends.
enum { BLOCK = 2048, MARGIN = BLOCK + 64 };

enum { COEFFICIENT_W, COEFFICIENT_M, COEFFICIENT_Q, COEFFICIENT_G, MAX_COEFFICIENTS = COEFFICIENT_G + 3 };

typedef struct {
    hs_real a, b;
} ghost_rule;

// Consecutive cells that take the same channels. Their weights are one for each term or, if `varied`, one for each
// term and cell, with the cell fastest.
typedef struct {
    int64_t place, first_channel, first_weight;
    int32_t count, terms;
    bool varied;
} load_run;

typedef struct {
    load_run *runs; // in order of place
    int64_t count;
    int64_t *channels;
    hs_real *weights;
    int64_t channel_count;
    int32_t *tops;
    int32_t lowest_top, highest_top;
} load_list;

// One instruction set's kernels.
typedef struct {
    const char *name;
    void (*advance)(hs_engine *engine, int64_t steps, const hs_drive *drive);
    void (*copy_grid)(hs_engine *engine);
} cpu_kernels;

struct hs_engine {
    hs_engine_spec spec; // with the number of threads filled in
    const cpu_kernels *kernels;
    int64_t count, strides[3];
    void *memory; // holds every array over the grid
    size_t memory_size;
    hs_real *field, *spare, *peak;

    hs_real rate;
    ghost_rule sides[4];

    hs_real *coefficients[MAX_COEFFICIENTS];
    load_list loads;
};

#define hs_cpu_create HS_REAL_NAME(hs_cpu_create)
#define hs_cpu_set_cells HS_REAL_NAME(hs_cpu_set_cells)
#define hs_cpu_set_loads HS_REAL_NAME(hs_cpu_set_loads)
#define hs_cpu_free_loads HS_REAL_NAME(hs_cpu_free_loads)

// As the back end's create, with these kernels whatever instruction set the spec names.
hs_status hs_cpu_create(const hs_engine_spec *spec, const cpu_kernels *kernels, hs_engine **engine, hs_error *error);
hs_status hs_cpu_set_cells(hs_engine *engine, const hs_cell_reader *reader, hs_error *error);
hs_status hs_cpu_set_loads(hs_engine *engine, const hs_loads *loads, hs_error *error);
void hs_cpu_free_loads(load_list *loads);

static inline int64_t divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t round_up(int64_t a, int64_t multiple) {
    return divide_up(a, multiple) * multiple;
}

// Whether one visit to so many cells repays waking the threads.
static inline bool worth_threads(const hs_engine *engine, int64_t cells) {
    return engine->spec.threads > 1 && cells >= 32768;
}
