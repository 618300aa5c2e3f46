// What the kernels of one precision and instruction set call in each other.
#pragma once

#include "cpu/engine.h"
#include "cpu/vector.h"

#define JOIN_ISA(name, isa) HS_REAL_NAME(name##_##isa)
#define WITH_ISA(name, isa) JOIN_ISA(name, isa)
#define hs_cpu_kernels WITH_ISA(hs_cpu_kernels, HS_ISA)
#define hs_cpu_step_span WITH_ISA(hs_cpu_step_span, HS_ISA)
#define hs_cpu_first_load WITH_ISA(hs_cpu_first_load, HS_ISA)
#define hs_cpu_add_loads WITH_ISA(hs_cpu_add_loads, HS_ISA)
#define hs_cpu_add_spots WITH_ISA(hs_cpu_add_spots, HS_ISA)

// The cells from place `begin` up to `end` during one step of a call. Both arrays start at `begin`.
typedef struct {
    int64_t begin, end, step;
    const hs_real *old;
    hs_real *next;
} span;

// A whole step but for the peak, on at most BLOCK cells. `old` holds their neighbours at the grid's strides.
// It reads and writes whole vectors, and so up to LANES - 1 numbers too many.
void hs_cpu_step_span(const hs_engine *engine, const hs_drive *drive, const span *cells);

// The first run of loads that ends after `place`.
int64_t hs_cpu_first_load(const load_list *loads, int64_t place);
void hs_cpu_add_loads(const load_list *loads, int64_t first, const hs_drive *drive, const span *cells);
// `w` holds that coefficient from the span's first cell on.
void hs_cpu_add_spots(const hs_engine *engine, const hs_drive *drive, const span *cells, const hs_real *w);

HS_INLINE bool has_loads(const hs_engine *engine, const hs_drive *drive) {
    return drive && drive->channels && engine->loads.count;
}

HS_INLINE bool has_spots(const hs_drive *drive) {
    return drive && drive->first_spot;
}

HS_INLINE void raise_peak(hs_real *peak, const hs_real *next, int64_t count) {
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) store(peak + i, vector_peaked(load(peak + i), load(next + i)));
    for (; i < count; i++) peak[i] = hs_peaked(peak[i], next[i]);
}

// Copies past the cache, in whole lines. The caller ends with end_streams.
HS_INLINE void stream_cells(hs_real *to, const hs_real *from, int64_t count) {
    const int64_t head = hs_min(count, (int64_t)(-(uintptr_t)to % CACHE_LINE / sizeof(hs_real)));
    const int64_t tail = count - (count - head) % LINE_CELLS;
    if (head) memcpy(to, from, (size_t)head * sizeof(hs_real));
    for (int64_t i = head; i < tail; i += LANES) stream(to + i, load(from + i));
    if (tail < count) memcpy(to + tail, from + tail, (size_t)(count - tail) * sizeof(hs_real));
}
