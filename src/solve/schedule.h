// The schedule says when the steps end and which of them get a frame. It depends only on the config. The run is divided
// into *stretches* of equal steps, which end at the frame times and wherever the step ramp changes the step size. Where
// error control chooses the steps, they *adapt*, and the number of steps in a stretch is not known until it ends.
#pragma once

#include "solve/pulses.h"
#include "solve/sample_times.h"
#include "solve/step_ramp.h"

#define HS_MOST_STEPS 1e15

typedef struct hs_schedule {
    const hs_model *model;
    hs_scheme scheme;
    double longest;      // the longest step, s
    int64_t substeps;    // the equal parts in which the linear explicit stepper takes each step; otherwise one
    hs_step_ramp ramp;   // empty unless the steps are automatic and without error control
    hs_pulses pulses;    // empty without error control
    bool stops_at_jumps; // the ramp's shortest steps end on the loads' breakpoints
    hs_sample_times samples;
} hs_schedule;

// Chooses the step size, and rejects one that the explicit method cannot take. `schedule` must start zeroed, and must
// be freed even after a failure.
hs_status hs_schedule_create(const hs_model *model, hs_scheme scheme, const hs_warnings *warnings,
                             hs_schedule *schedule, hs_error *error);

void hs_schedule_free(hs_schedule *schedule);

bool hs_steps_adapt(const hs_schedule *schedule);

// Adjusts a checkpoint's stretch to the schedule, whose end time may have changed.
hs_status hs_schedule_resume(const hs_schedule *schedule, hs_state *state, hs_error *error);

// Starts a stretch towards a time that the caller chooses, and that is `length` ahead but for round-off. It ends sooner
// if the ramp changes the step. No step is longer than `most`.
void hs_schedule_start_stretch(const hs_schedule *schedule, hs_state *state, double finish, double length, double most);

// Returns the time at which a step of the current stretch ends.
double hs_schedule_time(const hs_state *state, int64_t step);
// Returns the first future step that ends at or after `time`, or one past the stretch's last step if none does.
int64_t hs_schedule_step_reaching(const hs_state *state, double time);
// Returns the same state with each substep counted as a step.
hs_state hs_schedule_in_substeps(const hs_schedule *schedule, const hs_state *state);
bool hs_schedule_is_finished(const hs_schedule *schedule, const hs_state *state);

typedef struct {
    int64_t step;
    bool frame;
} hs_event;

// Returns the next step that has a frame or ends the stretch. It first starts a new stretch if the current one has
// ended.
hs_event hs_schedule_next(const hs_schedule *schedule, hs_state *state);
// Whether a frame is due at `state`. `next` is what hs_schedule_next returned before the latest steps.
bool hs_schedule_has_frame(const hs_schedule *schedule, hs_event next, const hs_state *state);
// Rejects a run with more frames or samples than can be stored.
hs_status hs_schedule_check(const hs_schedule *schedule, double frames, double samples, hs_error *error);

// The expected size of a run, which is only an estimate if the steps adapt. Samples at the probes' extremes are not
// counted.
typedef struct {
    int64_t steps, frames, samples; // at the end of the run
    double shortest, longest;       // of the steps to come; NaN if unknown
} hs_plan;

// Plans the rest of the run from `state`, or the whole run if that is null. It rejects more frames or samples than can
// be stored.
hs_status hs_schedule_plan(const hs_schedule *schedule, const hs_state *state, hs_plan *plan, hs_error *error);
