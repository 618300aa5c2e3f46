// The conductance formula along a line of cells, for every kernel that uses it.
#pragma once

#include "cpu/kernels.h"

// Each pointer is to the line's first cell, or to that cell's neighbour. Along x the neighbours are adjacent.
typedef struct {
    const hs_real *centre, *low[3], *high[3];
} line_temperatures;

typedef struct {
    const hs_real *w, *m, *q, *g_low[3], *g_high[3];
} line_coefficients;

typedef struct {
    vector w, m, q, g_low[3], g_high[3];
} vector_coefficients;

HS_INLINE vector conduct(int dimensions, const line_temperatures *line, const vector_coefficients *k, int64_t i) {
    const vector centre = load(line->centre + i);
    vector flow = vector_own_flow(k->m, k->q, centre);
    UNROLLED for (int axis = 0; axis < dimensions; axis++) {
        const vector low = load(axis ? line->low[axis] + i : line->centre + i - 1);
        const vector high = load(axis ? line->high[axis] + i : line->centre + i + 1);
        flow = vector_axis_flow(flow, k->g_high[axis], high - centre, k->g_low[axis], centre - low);
    }
    return vector_stepped(k->w, flow, centre);
}

// Steps whole vectors from cell `begin` until `end` is reached or passed.
HS_INLINE void conduct_varied(int dimensions, hs_real *next, const line_temperatures *line,
                              const line_coefficients *from, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; i += LANES) {
        vector_coefficients k = {.w = load(from->w + i), .m = load(from->m + i), .q = load(from->q + i)};
        UNROLLED for (int axis = 0; axis < dimensions; axis++) {
            k.g_low[axis] = load(axis ? from->g_low[axis] + i : from->g_high[0] + i - 1);
            k.g_high[axis] = load(from->g_high[axis] + i);
        }
        store(next + i, conduct(dimensions, line, &k, i));
    }
}

// A line of at most BLOCK cells may run over the ends of rows and planes, since the faces there conduct nothing.
// Where all its neighbours on a side would lie outside the grid, its own cells stand in for them.
HS_INLINE int64_t low_offset(const hs_engine *engine, int axis, int64_t end) {
    return end > engine->strides[axis] ? -engine->strides[axis] : 0;
}

HS_INLINE int64_t high_offset(const hs_engine *engine, int axis, int64_t begin) {
    return begin + engine->strides[axis] < engine->count ? engine->strides[axis] : 0;
}

HS_INLINE line_temperatures temperatures_of(int dimensions, const hs_engine *engine, const span *cells) {
    line_temperatures line = {.centre = cells->old};
    UNROLLED for (int axis = 1; axis < dimensions; axis++) {
        line.low[axis] = cells->old + low_offset(engine, axis, cells->end);
        line.high[axis] = cells->old + high_offset(engine, axis, cells->begin);
    }
    return line;
}

HS_INLINE line_coefficients coefficients_of(int dimensions, const hs_engine *engine, int64_t begin, int64_t end) {
    hs_real *const *arrays = engine->coefficients;
    line_coefficients line = {
        .w = arrays[COEFFICIENT_W] + begin, .m = arrays[COEFFICIENT_M] + begin, .q = arrays[COEFFICIENT_Q] + begin};
    UNROLLED for (int axis = 0; axis < dimensions; axis++) {
        line.g_high[axis] = arrays[COEFFICIENT_G + axis] + begin;
        line.g_low[axis] = line.g_high[axis] + low_offset(engine, axis, end);
    }
    return line;
}
