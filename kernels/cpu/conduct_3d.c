// One step of the conductance formula on a tile of a 3D grid. The tile is walked plane by plane and is narrow enough
// to stay in cache, so each temperature comes from memory once, as do the coefficients of planes that repeat.
#include "cpu/conduct.h"

// The same piece of up to STACK planes. Results go to `next`, and are streamed to `copy` too unless that is null.
typedef struct {
    const piece_summary *piece;
    int64_t begin, count;
    hs_real *next, *copy;
    int64_t next_pitch;
} stack;

static span span_of(const tile *job, const stack *pieces, int plane) {
    const int64_t begin = pieces->begin + plane * job->engine->slab;
    return (span){begin, begin + pieces->count, job->step, job->engine->field + begin,
                  pieces->next + plane * pieces->next_pitch};
}

static void sweep_piece(const tile *job, const stack *pieces) {
    const span cells = span_of(job, pieces, 0);
    const int64_t count = pieces->count, source = pieces->piece->source;
    line_temperatures line = temperatures_of(3, job->engine, &cells);
    line.copy = pieces->copy;
    const line_coefficients from = coefficients_of(3, job->engine, source, source + count);
    for (int64_t i = 0; i < count;) {
        stretch part = stretch_at(pieces->piece, i);
        part.end = (int32_t)hs_min(part.end, count);
        conduct(3, &line, &from, part, i, i);
        i = part.end;
    }
}

// STACK inner planes with the same coefficients share each load of them, and the rises between the planes. That is
// faster than taking plain stretches apart, which in 3D are short.
HS_INLINE void sweep_stack(const hs_engine *engine, const stack *pieces, bool streams) {
    const int64_t row = engine->strides[1], plane = engine->slab, count = pieces->count;
    const int64_t source = pieces->piece->source, pitch = streams ? HELD_PITCH : pieces->next_pitch;
    const line_coefficients from = coefficients_of(3, engine, source, source + count);
    const hs_real *old = engine->field + pieces->begin;
    hs_real *next = pieces->next, *copy = pieces->copy;
    for (int64_t line = 0; line < count; line += LINE_CELLS, old += LINE_CELLS, copy += streams ? LINE_CELLS : 0) {
        if (streams)
            UNROLLED for (int z = 0; z <= STACK; z++)
                __builtin_prefetch(old + z * plane + (z < STACK ? row : 0) + FIELD_AHEAD);
        UNROLLED for (int64_t k = 0; k < LINE_CELLS; k += LANES) {
            const int64_t i = line + k;
            const vector w = load(from.w + i), m = load(from.m + i), q = load(from.q + i);
            const vector east = load(from.g_high[0] + i), west = load(from.g_high[0] + i - 1);
            const vector north = load(from.g_high[1] + i), south = load(from.g_low[1] + i),
                         up = load(from.g_high[2] + i);
            vector centre = load(old + k), rise_low = centre - load(old + k - plane);
            UNROLLED for (int z = 0; z < STACK; z++) {
                const hs_real *cell = old + k + z * plane;
                const vector above = load(cell + plane), rise_high = above - centre;
                vector flow = vector_own_flow(m, q, centre);
                flow = vector_axis_flow(flow, east, load(cell + 1) - centre, west, centre - load(cell - 1));
                flow = vector_axis_flow(flow, north, load(cell + row) - centre, south, centre - load(cell - row));
                const vector stepped = vector_stepped(w, vector_axis_flow(flow, up, rise_high, up, rise_low), centre);
                store(next + z * pitch + i, stepped);
                if (streams) stream(copy + z * plane + k, stepped);
                centre = above;
                rise_low = rise_high;
            }
        }
    }
}

// The groups of a piece of `count` cells that hold any from `begin` up to `end`.
static uint64_t groups_between(int64_t begin, int64_t end, int64_t count) {
    begin = hs_max(begin, 0), end = hs_min(end, count);
    return begin < end ? UINT64_MAX << (uint64_t)begin / GROUP & UINT64_MAX >> (63 - (uint64_t)(end - 1) / GROUP) : 0;
}

// What varies in time on one plane's piece.
typedef struct {
    int64_t first_load;       // or -1 before the first piece
    uint64_t loaded, spotted; // groups
} driven_piece;

// Moves on to the piece at `offset` in plane `z`, which lies beyond the last.
static void find_driven(const tile *job, driven_piece *driven, int64_t z, int64_t offset, int64_t count) {
    const hs_engine *engine = job->engine;
    const int64_t begin = z * engine->slab + offset, row = engine->strides[1];
    driven->loaded = driven->spotted = 0;
    if (has_loads(engine, job->drive)) {
        if (driven->first_load < 0) driven->first_load = hs_cpu_first_load(&engine->loads, begin);
        const load_run *runs = engine->loads.runs, *run = runs + driven->first_load, *end = runs + engine->loads.count;
        while (run < end && run->place + run->count <= begin) run++;
        driven->first_load = run - runs;
        for (; run < end && run->place < begin + count; run++)
            driven->loaded |= groups_between(run->place - begin, run->place + run->count - begin, count);
    }
    if (!has_spots(job->drive)) return;
    for (int64_t k = job->drive->first_spot[job->step]; k < job->drive->first_spot[job->step + 1]; k++) {
        const hs_spot *spot = &job->drive->spots[k];
        const plane_range planes = planes_of(engine, spot);
        if (z >= planes.first && z <= planes.last)
            driven->spotted |= groups_between(spot->low[1] * row + spot->low[0] - offset,
                                              (spot->high[1] - 1) * row + spot->high[0] - offset, count);
    }
}

static void finish_piece(const tile *job, const stack *pieces, int plane, const driven_piece *driven) {
    const hs_engine *engine = job->engine;
    const span cells = span_of(job, pieces, plane);
    if (driven->loaded) hs_cpu_add_loads(&engine->loads, driven->first_load, job->drive, &cells);
    if (driven->spotted)
        hs_cpu_add_spots(engine, job->drive, &cells, engine->coefficients[COEFFICIENT_W] + pieces->piece->source);
    if (engine->peak) raise_peak(engine->peak + cells.begin, cells.next, pieces->count);
    if (!engine->plan.streams) return;
    if (!pieces->copy) stream_cells(engine->spare + cells.begin, cells.next, pieces->count);
    for (uint64_t left = pieces->copy ? driven->loaded | driven->spotted : 0; left; left &= left - 1) {
        const int64_t first = (int64_t)GROUP * __builtin_ctzll(left);
        UNROLLED for (int64_t i = 0; i < GROUP; i += LANES)
            stream(engine->spare + cells.begin + first + i, load(cells.next + first + i));
    }
}

// Results are streamed out as they are made, and the few that loads and spots then correct are sent again. Where
// those are many, the piece waits in the cache for them instead.
static void step_pieces(const tile *job, int64_t z, int planes, int64_t offset, driven_piece driven[]) {
    const hs_engine *engine = job->engine;
    const int64_t begin = z * engine->slab + offset, count = hs_min(PIECE, job->right - offset);
    stack pieces = {piece_at(engine, z, offset), begin, count, engine->spare + begin, NULL, engine->slab};
    uint64_t corrected = 0;
    for (int k = 0; k < planes; k++) {
        find_driven(job, &driven[k], z + k, offset, count);
        corrected |= driven[k].loaded | driven[k].spotted;
    }
    if (engine->plan.streams) {
        if (__builtin_popcountll(corrected) < PIECE / GROUP / 4) pieces.copy = pieces.next;
        pieces.next = job->scratch;
        pieces.next_pitch = HELD_PITCH;
    }
    if (planes == 1)
        sweep_piece(job, &pieces);
    else if (pieces.copy)
        sweep_stack(engine, &pieces, true);
    else
        sweep_stack(engine, &pieces, false);
    for (int k = 0; k < planes; k++) finish_piece(job, &pieces, k, &driven[k]);
}

static bool is_stack(const tile *job, int64_t z, int64_t offset) {
    const hs_engine *engine = job->engine;
    return z > 0 && z + STACK <= hs_min(job->high, engine->slabs - 1) &&
           piece_at(engine, z, offset)->source == piece_at(engine, z + STACK - 1, offset)->source;
}

// Steps the pieces that are, or that are not, part of a stack from plane `base` on.
static void step_planes(const tile *job, int64_t base, int64_t z, bool stacked) {
    driven_piece driven[STACK];
    for (int k = 0; k < STACK; k++) driven[k].first_load = -1;
    for (int64_t offset = job->left; offset < job->right; offset += PIECE)
        if (is_stack(job, base, offset) == stacked) step_pieces(job, z, stacked ? STACK : 1, offset, driven);
}

void hs_cpu_conduct_3d_tile(const tile *job) {
    for (int64_t base = job->low; base < job->high; base += STACK) {
        step_planes(job, base, base, true);
        for (int64_t z = base; z < hs_min(base + STACK, job->high); z++) step_planes(job, base, z, false);
    }
}
