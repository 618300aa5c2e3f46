// What the window's feed needs of a field, whether that is in a stepper or in a file.
#pragma once

#include "base/blocks.h"
#include "base/error.h"

typedef struct {
    hs_status (*extremes)(void *context, const hs_blocks *blocks, const hs_extremes_target *target, hs_error *error);
    int (*material)(void *context, int64_t cell);
    void *context;
    bool has_voids;
    double (*conductivity)(void *context, int material, int axis, double temperature);
    // Gives the values of up to HS_MOST_READINGS of the scene's channels at the field's time, or NaN if unknown. They
    // are all probes, or all of couplers.
    hs_status (*read_channels)(void *context, int first, int count, double *values, hs_error *error);
} hs_field_source;
