// One step on a span of consecutive cells. The grid is taken as one long line, so that short rows fill vectors too.
#include "cpu/conduct.h"

HS_INLINE vector uniform_step(vector rate, vector centre, vector south, vector west, vector east, vector north) {
    return vector_second_half(rate, centre, vector_first_half(centre, south + west), east + north);
}

HS_INLINE vector or_ghost(index_vector outside, ghost_rule rule, vector centre, const hs_real *neighbour) {
    return choose(outside, vector_ghost_value(splat(rule.a), splat(rule.b), centre), load(neighbour));
}

HS_INLINE lane_index within_vector(int64_t lane) {
    return (lane_index)hs_min(hs_max(lane, 0), LANES);
}

static void step_uniform(const hs_engine *engine, const span *cells) {
    const int64_t width = engine->strides[1], count = cells->end - cells->begin;
    const int64_t second_row = width - cells->begin, last_row = engine->count - width - cells->begin;
    const line_temperatures line = temperatures_of(2, engine, cells);
    const hs_real *old = cells->old, *south = line.low[1], *north = line.high[1];
    hs_real *next = cells->next;
    const vector rate = splat(engine->rate);
    const ghost_rule sides[4] = {engine->sides[0], engine->sides[1], engine->sides[2], engine->sides[3]};

    index_vector lanes, lane_x;
    int64_t hop = 0; // LANES modulo the width
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        lanes[lane] = lane;
        lane_x[lane] = (lane_index)hop;
        if (++hop == width) hop = 0;
    }
    for (int64_t i = 0, x = cells->begin ? cells->begin % width : 0; i < count;) {
        if (x > 0 && x + LANES < width && i >= second_row && i < last_row) {
            const int64_t end = hs_min(count, i + width - x - LANES), first = i;
            for (; i < end; i += LANES)
                store(next + i, uniform_step(rate, load(old + i), load(south + i), load(old + i - 1), load(old + i + 1),
                                             load(north + i)));
            x += i - first;
            continue;
        }
        // A vector that touches a side.
        index_vector xs = lane_x + (lane_index)x;
        xs -= (index_vector)(xs >= (lane_index)width) & (lane_index)width;
        const vector centre = load(old + i);
        const vector w = or_ghost((index_vector)(xs == 0), sides[0], centre, old + i - 1);
        const vector e = or_ghost((index_vector)(xs == (lane_index)(width - 1)), sides[1], centre, old + i + 1);
        vector s = load(south + i), n = load(north + i);
        if (i < second_row)
            s = or_ghost((index_vector)(lanes < within_vector(second_row - i)), sides[2], centre, south + i);
        if (i + LANES > last_row)
            n = or_ghost((index_vector)(lanes >= within_vector(last_row - i)), sides[3], centre, north + i);
        store(next + i, uniform_step(rate, centre, s, w, e, n));
        i += LANES;
        x += hop;
        if (x >= width) x -= width;
    }
}

HS_INLINE void step_conductances(int dimensions, const hs_engine *engine, const span *cells) {
    const line_temperatures line = temperatures_of(dimensions, engine, cells);
    const line_coefficients coefficients = coefficients_of(dimensions, engine, cells->begin, cells->end);
    conduct_varied(dimensions, cells->next, &line, &coefficients, 0, cells->end - cells->begin);
}

void hs_cpu_step_span(const hs_engine *engine, const hs_drive *drive, const span *cells) {
    if (engine->spec.uniform) {
        step_uniform(engine, cells);
        return;
    }
    if (engine->spec.dimensions == 2)
        step_conductances(2, engine, cells);
    else
        step_conductances(3, engine, cells);
    if (has_loads(engine, drive))
        hs_cpu_add_loads(&engine->loads, hs_cpu_first_load(&engine->loads, cells->begin), drive, cells);
    if (has_spots(drive)) hs_cpu_add_spots(engine, drive, cells, engine->coefficients[COEFFICIENT_W] + cells->begin);
}
