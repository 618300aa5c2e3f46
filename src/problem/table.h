// A function of one variable, given by rows of numbers.
#pragma once

#include "base/search.h"

#include <stdbool.h>

// A table is linear between rows, or with `hold` keeps each row's value until the next. It is constant beyond its ends.
typedef struct {
    int64_t rows;
    const double *times; // never decreasing
    const double *values;
    bool hold;
} hs_table;

double hs_table_at(const hs_table *table, double time);
// The exact mean from one time to a later one.
double hs_table_mean(const hs_table *table, double from, double to);
// The lowest and highest values from time zero to `end`.
void hs_table_range(const hs_table *table, double end, double *lowest, double *highest);
