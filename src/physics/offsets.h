// How temperatures are stored. A field holds each temperature as its offset from a reference temperature, so that
// single precision spends its digits on the changes.
//
// A tiny bias is added to the offset. The tail of a heat front then rounds to the bias before it can become denormal,
// and many processors are slow on denormal numbers. Flushing them to zero instead would make the bits depend on the
// device.
#pragma once

#include "base/grid.h"

static inline double hs_bias(hs_precision precision) {
    return precision == HS_SINGLE ? 0x1p-60 : 0x1p-400;
}

static inline double hs_stored_offset(double temperature, double reference, hs_precision precision) {
    return temperature - reference + hs_bias(precision);
}

static inline double hs_rounded(double number, hs_precision precision) {
    return precision == HS_SINGLE ? (double)(float)number : number;
}

// Reads `count` offsets, starting at the array index `first`, and removes the bias.
static inline void hs_offsets_read(const void *field, hs_precision precision, int64_t first, int64_t count,
                                   double *offsets) {
    const double bias = hs_bias(precision);
    if (precision == HS_SINGLE)
        for (int64_t i = 0; i < count; i++) offsets[i] = (double)((const float *)field)[first + i] - bias;
    else
        for (int64_t i = 0; i < count; i++) offsets[i] = ((const double *)field)[first + i] - bias;
}

static inline void hs_offsets_write(void *field, hs_precision precision, int64_t first, int64_t count,
                                    const double *offsets) {
    if (precision == HS_SINGLE)
        for (int64_t i = 0; i < count; i++)
            ((float *)field)[first + i] = (float)hs_stored_offset(offsets[i], 0, HS_SINGLE);
    else
        for (int64_t i = 0; i < count; i++) ((double *)field)[first + i] = hs_stored_offset(offsets[i], 0, HS_DOUBLE);
}
