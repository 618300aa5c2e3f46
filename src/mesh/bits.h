// A bit set with one bit for each cell of a row, so that rasterising a wide shape costs one word for every 64 cells.
#pragma once

#include "mesh/cells.h"

static inline hs_range hs_bits_words(hs_range cells) {
    return (hs_range){cells.low / 64, (cells.high + 63) / 64};
}

static inline void hs_bits_set(uint64_t *bits, hs_range cells) {
    if (cells.low >= cells.high) return;
    const int64_t first = cells.low / 64, last = (cells.high - 1) / 64;
    const uint64_t head = ~UINT64_C(0) << cells.low % 64, tail = ~UINT64_C(0) >> (63 - (cells.high - 1) % 64);
    for (int64_t word = first + 1; word < last; word++) bits[word] = ~UINT64_C(0);
    bits[first] |= first == last ? head & tail : head;
    if (first != last) bits[last] |= tail;
}

// Returns the first cell, from `from` on, whose bit equals `value`, or `end` if there is none.
static inline int64_t hs_bits_find(const uint64_t *bits, bool value, int64_t from, int64_t end) {
    while (from < end) {
        const uint64_t word = (value ? bits[from / 64] : ~bits[from / 64]) >> from % 64;
        if (word) return hs_min(from + __builtin_ctzll(word), end);
        from += 64 - from % 64;
    }
    return end;
}

// Returns the first run of set bits between `from` and `end`. The range is empty if there is none.
static inline hs_range hs_bits_run(const uint64_t *bits, int64_t from, int64_t end) {
    const int64_t low = hs_bits_find(bits, true, from, end);
    return (hs_range){low, hs_bits_find(bits, false, low, end)};
}
