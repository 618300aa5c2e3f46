// Takes a run's samples at their exact times without changing any step: a sample within a step is interpolated between
// the step's two ends (dense output). It also reads the probes between samples, so that their extremes are not lost. A
// *reading* is such a look at the probes; only a *sample* is recorded.
#pragma once

#include "solve/schedule.h"
#include "solve/stepper.h"

typedef struct {
    double time;
    bool interpolated;    // the field comes from the stepper's `interpolate`; otherwise it is the current field
    const double *probes; // the probes' temperatures if the sample holds nothing else; otherwise null
} hs_sample;

// Gets the probes' temperatures at each regular sample, at each extreme, and often between. Times come in order.
typedef struct {
    void (*receive)(void *context, double time, const double *temperatures); // may be null
    void *context;
} hs_probe_listener;

typedef struct {
    // Records a sample. It may be null. A full sample at the state's own time does not come here: hs_sampling_arrive
    // reports it in *due.
    hs_status (*take_sample)(void *context, const hs_sample *sample, hs_error *error);
    // Waits until no snapshot is being copied from the stepper. It may be null if take_sample is.
    hs_status (*finish_reading)(void *context, hs_error *error);
    void *context;
    hs_probe_listener listener;
} hs_sample_client;

typedef struct hs_sampling hs_sampling;

// All ranks call these functions together. `log` comes from a checkpoint, or is null. *sampling must be destroyed even
// after a failure.
hs_status hs_sampling_create(const hs_schedule *schedule, const hs_stepper *stepper, hs_sample_client client,
                             const hs_state *state, const hs_probe_log *log, hs_sampling **sampling, hs_error *error);
void hs_sampling_destroy(hs_sampling *sampling); // accepts null

// Works like the stepper's `advance`, but may return sooner. Call hs_sampling_arrive after each call.
hs_status hs_sampling_advance(hs_sampling *sampling, hs_state *state, int64_t steps, hs_error *error);
// Passes the client the samples that fall within those steps, and sets *due if a full sample is due at the state's own
// time.
hs_status hs_sampling_arrive(hs_sampling *sampling, const hs_state *state, bool has_frame, bool *due, hs_error *error);

// Returns the probe log, which a checkpoint must save.
const hs_probe_log *hs_sampling_log(const hs_sampling *sampling);
