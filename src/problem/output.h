// What a run is asked to write.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

// What an output field may need: a model that has watts, a material that melts, or a stepper that tracks each cell's
// peak, its freezing or its cooling time.
enum { HS_NEEDS_WATTS = 1, HS_NEEDS_MELTING = 2, HS_NEEDS_PEAK = 4, HS_NEEDS_FREEZING = 8, HS_NEEDS_COOLING = 16 };
enum { HS_TEMPERATURE_FIELD = 0, HS_MAX_FIELDS = 32 };

// The output fields, in the order of post/outputs.h. `output.fields` may name any that follows the temperature.
typedef struct {
    const char *names[HS_MAX_FIELDS]; // ends with a null
    unsigned needs[HS_MAX_FIELDS];
} hs_field_choices;

// Intervals that are not given are zero.
typedef struct {
    hs_origin origin;
    const char *file; // with the default filled in
    double every, sample_every;
    const double *sample_at; // rising times after zero, which may go past the end; null if not given
    int64_t sample_count;
    int64_t every_steps;
    uint32_t fields;       // bit i is set if field i is written
    bool peak_temperature; // the stepper tracks each cell's peak
    bool freezing;         // it records each cell's last freezing
    bool cooling_time;     // it records the time in which each cell falls from one of these temperatures to the other
    double cooling_between[2];       // the upper comes first
    bool solidification;             // every freezing is written to a file
    const char *solidification_file; // null if that lies beside the result
    hs_origin solidification_origin;
} hs_output;

// Whether the config says when to sample.
static inline bool hs_samples_are_given(const hs_output *output) {
    return output->sample_every > 0 || output->sample_at;
}

// Whether the stepper must watch each cell cross some temperatures, which only those of the enthalpy can.
static inline bool hs_watches_crossings(const hs_output *output) {
    return output->freezing || output->cooling_time;
}
