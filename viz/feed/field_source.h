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
    // Gives the temperatures of the first HS_MOST_READINGS probes at the field's time, or NaN where they are unknown.
    hs_status (*read_probes)(void *context, double *temperatures, hs_error *error);
} hs_field_source;
