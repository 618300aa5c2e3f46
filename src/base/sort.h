// Sorting of integers.
#pragma once

#include <stdint.h>

// Sorts the keys and drops the repeats. Returns how many are left.
int64_t hs_sort_unique(int64_t *keys, int64_t count);
