// The regular times at which a run samples its time series: those that are listed or the multiples of an interval, and
// the end. They depend only on the config.
#pragma once

#include "physics/snapshot.h"

typedef struct {
    double interval, end; // s
    // True if the config gives no times. Each frame and each extreme of a probe then gets a sample too.
    bool automatic;
    // One sample in this many is *full*, meaning that it measures the whole field; the rest hold only the probes. A
    // full sample costs as much as dozens of linear explicit steps, so a large run cannot afford one at every automatic
    // sample time.
    int64_t full_every;
    // If this is not null, it gives the times, and the interval only spaces the readings of the probes.
    const double *listed;
    int64_t count;
} hs_sample_times;

// `steps` is an estimate of the number of steps in the run.
hs_sample_times hs_sample_times_choose(const hs_model *model, hs_scheme scheme, double steps);

// The times are numbered from one. These count the times that have passed, and give a time, or infinity past the last.
double hs_samples_by(const hs_sample_times *times, double time);
double hs_sample_time(const hs_sample_times *times, double number);
// Returns a listed time that comes so early in a step, as a share of the time since the start, that the step's error
// could dwarf the change until then. Returns zero if there is none.
double hs_early_sample(const hs_sample_times *times, double from, double to);

// Whether one of the times falls on this one.
bool hs_is_sample_time(const hs_sample_times *times, double time);
// How many regular samples come after a time.
double hs_samples_after(const hs_sample_times *times, double time);
// Whether a frame at this time adds a sample to the regular ones.
bool hs_frame_adds_sample(const hs_sample_times *times, double time);
