// Step loads for the linear explicit stepper: what the time-dependent boundaries and the time-dependent and Gaussian
// sources contribute in each step. The host computes them for a batch of steps and hands the batch to the back end.
//
// A load f enters a step from t to t + Δt as its mean, (1 / Δt) ∫ f dt, so a pulse delivers its energy however short it
// is.
#pragma once

#include "solve/loads.h"

typedef struct hs_load_batch hs_load_batch;

// The lowering and the channels must outlive the load batch. The result is null on failure, and also if the model has
// no such loads.
hs_status hs_load_batch_create(const hs_lowering *lowering, const hs_channels *channels, hs_load_batch **batch,
                               hs_error *error);
void hs_load_batch_destroy(hs_load_batch *batch); // accepts null

void hs_load_batch_clear(hs_load_batch *batch);
// Appends the step between two times, and adds the energy that its sources put into the solid to *energy.
hs_status hs_load_batch_add_step(hs_load_batch *batch, double from, double to, double *energy, hs_error *error);
// Whether the batch takes so much memory that its steps should be run before more are added.
bool hs_load_batch_is_full(const hs_load_batch *batch);
hs_step_loads hs_load_batch_view(const hs_load_batch *batch);
