// Binary search in an array of ascending numbers.
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline int64_t hs_partition_point(const double *values, int64_t count, double limit, bool counts_equal) {
    int64_t low = 0;
    while (low < count) {
        const int64_t middle = low + (count - low) / 2;
        if (counts_equal ? values[middle] <= limit : values[middle] < limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

// How many of the values are below `limit`.
static inline int64_t hs_count_below(const double *values, int64_t count, double limit) {
    return hs_partition_point(values, count, limit, false);
}

// How many of the times are no later than `time`.
static inline int64_t hs_times_count_until(const double *times, int64_t count, double time) {
    return hs_partition_point(times, count, time, true);
}
