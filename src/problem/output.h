// What a run is asked to write.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

// The fields that `output.fields` may name.
typedef const char *const *hs_field_choices;

// Intervals that are not given are zero.
typedef struct {
    hs_origin origin;
    const char *file; // with the default filled in
    double every, sample_every;
    int64_t every_steps;
    bool heat_flux, peak_temperature, liquid_fraction;
} hs_output;
