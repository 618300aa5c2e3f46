// The conductance formula along a line of cells, for every kernel that uses it.
#pragma once

#include "cpu/kernels.h"

// Each pointer is to the line's first cell, or to that cell's neighbour. Along x the neighbours are adjacent.
typedef struct {
    const hs_real *centre, *low[3], *high[3];
    hs_real *next;
} line_temperatures;

// Cells up to `end` that one loop serves, as piece_summary describes them.
typedef struct {
    int32_t end;
    bool plain, passive;
} stretch;

// The stretch that holds cell `i` of a piece.
HS_INLINE stretch stretch_at(const piece_summary *piece, int64_t i) {
    const int group = (int)((uint64_t)i / GROUP);
    const uint64_t plain = piece->plain >> group, passive = piece->passive >> group;
    const uint64_t others = (plain & 1 ? ~plain : plain) | (passive & 1 ? ~passive : passive);
    return (stretch){others ? (group + __builtin_ctzll(others)) * GROUP : PIECE, plain & 1, passive & 1};
}

// All but the pointers and vectors are constants wherever this is used, so that each case compiles to its own loop.
typedef struct {
    int dimensions;
    bool plain, passive;
    const line_temperatures *line;
    const line_coefficients *from;
    vector w, m, q, g_low[3], g_high[3]; // of a plain stretch
    vector last_rise, last_g;            // at the eastern faces of the vector before
} conduction;

#define COEFFICIENT(loop, name, i) ((loop)->plain ? (loop)->name : load((loop)->from->name + (i)))

// A cell's update is one chain of dependent operations, so several vectors go through each link together.
enum { PLAIN_ABREAST = 4, VARIED_ABREAST = 2 };

HS_INLINE vector flow_along_x(conduction *loop, vector flow, vector centre, int64_t i) {
    const vector rise = load(loop->line->centre + i + 1) - centre, g = COEFFICIENT(loop, g_high[0], i);
    // Shuffles pay where loads are the bottleneck, or where every unaligned one would straddle two cache lines.
    const bool shuffles = !loop->plain || HS_VECTOR_BYTES == CACHE_LINE;
    const vector rise_low = shuffles ? one_back(loop->last_rise, rise) : centre - load(loop->line->centre + i - 1);
    const vector g_low = loop->plain ? g : one_back(loop->last_g, g);
    loop->last_rise = rise;
    loop->last_g = g;
    return vector_axis_flow(flow, g, rise, g_low, rise_low);
}

HS_INLINE void conduct_vectors(conduction *loop, int count, int64_t first) {
#define EACH_VECTOR UNROLLED for (int64_t k = 0, i = first; k < count; k++, i += LANES)
    const line_temperatures *line = loop->line;
    vector centre[PLAIN_ABREAST], flow[PLAIN_ABREAST];
    EACH_VECTOR {
        centre[k] = load(line->centre + i);
        flow[k] = (vector){0};
        if (!loop->passive) flow[k] = vector_own_flow(COEFFICIENT(loop, m, i), COEFFICIENT(loop, q, i), centre[k]);
        flow[k] = flow_along_x(loop, flow[k], centre[k], i);
    }
    UNROLLED for (int axis = 1; axis < loop->dimensions; axis++) EACH_VECTOR {
        const vector rise_high = load(line->high[axis] + i) - centre[k],
                     rise_low = centre[k] - load(line->low[axis] + i);
        flow[k] = vector_axis_flow(flow[k], COEFFICIENT(loop, g_high[axis], i), rise_high,
                                   COEFFICIENT(loop, g_low[axis], i), rise_low);
    }
    EACH_VECTOR flow[k] = vector_stepped(COEFFICIENT(loop, w, i), flow[k], centre[k]);
    EACH_VECTOR store(line->next + i, flow[k]);
}

HS_INLINE void conduct_loop(conduction loop, int64_t like, int64_t begin, int64_t end) {
    const line_coefficients *from = loop.from;
    if (loop.plain) {
        loop.w = splat(from->w[like]);
        loop.m = splat(from->m[like]);
        loop.q = splat(from->q[like]);
        UNROLLED for (int axis = 0; axis < loop.dimensions; axis++) {
            loop.g_high[axis] = splat(from->g_high[axis][like]);
            if (axis) loop.g_low[axis] = splat(from->g_low[axis][like]);
        }
    } else {
        loop.last_g = splat(from->g_high[0][begin - 1]);
    }
    loop.last_rise = splat(loop.line->centre[begin] - loop.line->centre[begin - 1]);
    const int64_t abreast = loop.plain ? PLAIN_ABREAST : VARIED_ABREAST;
    int64_t i = begin;
    for (; i < end - (abreast - 1) * LANES; i += abreast * LANES) conduct_vectors(&loop, (int)abreast, i);
    for (; i < end; i += LANES) conduct_vectors(&loop, 1, i);
}

// Steps whole vectors from cell `begin` until the stretch's end is reached or passed. A plain stretch has the
// coefficients of cell `like`.
HS_INLINE void conduct(int dimensions, const line_temperatures *line, const line_coefficients *from, stretch part,
                       int64_t like, int64_t begin) {
#define LOOP(is_plain, is_passive)                                                                                     \
    conduct_loop((conduction){dimensions, is_plain, is_passive, .line = line, .from = from}, like, begin, part.end)
    if (part.plain && part.passive)
        LOOP(true, true);
    else if (part.plain)
        LOOP(true, false);
    else if (part.passive)
        LOOP(false, true);
    else
        LOOP(false, false);
}

HS_INLINE line_temperatures temperatures_of(int dimensions, const hs_engine *engine, const span *cells) {
    line_temperatures line = {.centre = cells->old, .next = cells->next};
    UNROLLED for (int axis = 1; axis < dimensions; axis++) {
        line.low[axis] = cells->old + low_offset(engine, axis, cells->end);
        line.high[axis] = cells->old + high_offset(engine, axis, cells->begin);
    }
    return line;
}
