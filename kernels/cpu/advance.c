// Shares the steps of a call among passes, and each pass among threads.
#include "cpu/kernels.h"

static void swap_grids(hs_engine *engine) {
    hs_real *stepped = engine->spare;
    engine->spare = engine->field;
    engine->field = stepped;
}

static void sweep_block(const hs_engine *engine, const hs_drive *drive, int64_t step, int64_t begin) {
    const span cells = {begin, hs_min(begin + BLOCK, engine->count), step, engine->field + begin,
                        engine->spare + begin};
    hs_cpu_step_span(engine, drive, &cells);
    if (engine->peak) raise_peak(engine->peak + begin, cells.next, cells.end - begin);
}

static void sweep(hs_engine *engine, const hs_drive *drive, int64_t step) {
    if (worth_threads(engine, engine->count)) {
#pragma omp parallel for schedule(guided, 4) num_threads(engine->spec.threads)
        for (int64_t begin = 0; begin < engine->count; begin += BLOCK) sweep_block(engine, drive, step, begin);
    } else {
        for (int64_t begin = 0; begin < engine->count; begin += BLOCK) sweep_block(engine, drive, step, begin);
    }
}

static void advance(hs_engine *engine, int64_t steps, const hs_drive *drive) {
    for (int64_t step = 0; step < steps; step++) {
        sweep(engine, drive, step);
        swap_grids(engine);
    }
}

static void copy_grid(hs_engine *engine) {
    enum { SHARE = 32 * BLOCK };
#pragma omp parallel for schedule(guided) num_threads(engine->spec.threads) if (worth_threads(engine, engine->count))
    for (int64_t begin = 0; begin < engine->count; begin += SHARE) {
        stream_cells(engine->spare + begin, engine->field + begin, hs_min(SHARE, engine->count - begin));
        end_streams();
    }
}

#define QUOTE(name) #name
#define NAME_OF(isa) QUOTE(isa)
const cpu_kernels hs_cpu_kernels = {NAME_OF(HS_ISA), advance, copy_grid};
