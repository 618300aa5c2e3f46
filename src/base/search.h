// Binary search.
#pragma once

#include <stdint.h>

// Advances the variable `first` to the first `index` at which `is_before` is false, or to `end` if there is none. The
// condition must be true up to some index, and false from there on.
#define HS_BISECT(first, end, index, is_before)                                                                        \
    for (int64_t end_ = (end); (first) < end_;) {                                                                      \
        const int64_t index = (first) + (end_ - (first)) / 2;                                                          \
        if (is_before)                                                                                                 \
            (first) = (index) + 1;                                                                                     \
        else                                                                                                           \
            end_ = (index);                                                                                            \
    }

// How many of the ascending values are below `limit`.
static inline int64_t hs_count_below(const double *values, int64_t count, double limit) {
    int64_t below = 0;
    HS_BISECT(below, count, i, values[i] < limit);
    return below;
}

// How many of the times are no later than `time`.
static inline int64_t hs_times_count_until(const double *times, int64_t count, double time) {
    int64_t until = 0;
    HS_BISECT(until, count, i, times[i] <= time);
    return until;
}
