// Pulls the conductance formula's coefficients into the engine's arrays.
#include "cpu/engine.h"

enum { PIECE = 256, SHARE = 65536 };

static void read_cells(hs_engine *engine, const hs_cell_reader *reader, int64_t begin, int64_t end) {
    const int64_t width = engine->spec.cells[0];
    hs_real *const *arrays = engine->coefficients;
    hs_cell cells[PIECE];
    for (int64_t place = begin; place < end;) {
        const int64_t x = place % width, count = hs_min(PIECE, hs_min(width - x, end - place));
        reader->read(reader->context, place / width, x, count, cells);
        for (int64_t i = 0; i < count; i++, place++) {
            arrays[COEFFICIENT_W][place] = (hs_real)cells[i].w;
            arrays[COEFFICIENT_M][place] = (hs_real)cells[i].m;
            arrays[COEFFICIENT_Q][place] = (hs_real)cells[i].q;
            for (int axis = 0; axis < engine->spec.dimensions; axis++)
                arrays[COEFFICIENT_G + axis][place] = (hs_real)cells[i].g[axis];
        }
    }
}

hs_status hs_cpu_set_cells(hs_engine *engine, const hs_cell_reader *reader, hs_error *error) {
    if (engine->spec.uniform) return HS_FAIL(error, "this engine was made for the one-material formula");
#pragma omp parallel for schedule(guided) num_threads(engine->spec.threads) if (worth_threads(engine, engine->count))
    for (int64_t place = 0; place < engine->count; place += SHARE)
        read_cells(engine, reader, place, hs_min(place + SHARE, engine->count));
    return HS_OK;
}
