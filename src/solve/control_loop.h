// Closes the controllers' loops around a stepper.
//
// A step that ends on the next tick has a constant output, and is exact. But a period is often far shorter than the
// steps that the solid allows. A step under error control may therefore pass over ticks. It then takes the output to
// follow its last trend, and afterwards runs the controller through those ticks on a parabola through the sensor's last
// three readings. If an output departs from what was assumed by more than the tolerance, the step is taken again, up to
// that tick. An on-off controller thus always switches at the end of a step.
#pragma once

#include "solve/probe_reader.h"

// It must start zeroed, and must be closed even after a failure.
typedef struct {
    const hs_model *model;
    hs_stepper stepper;
    hs_probe_reader reader;
    double *probes;
    hs_pool pool;
} hs_control_loop;

// All ranks call this and hs_control_loop_follow together.
hs_status hs_control_loop_open(const hs_model *model, hs_scheme scheme, hs_stepper stepper, hs_control_loop *loop,
                               hs_error *error);
void hs_control_loop_close(hs_control_loop *loop);

// Returns the latest end, up to `limit`, that the controllers allow to a step from `time` of about the wanted length.
double hs_control_limit(const hs_problem *problem, const hs_coupler_state *state, double time, double wanted,
                        double limit);
// Returns the last tick up to `to` of any controller that has one left by then, and otherwise `to`.
double hs_control_last_tick(const hs_problem *problem, const hs_coupler_state *state, double to);
// Sets the applied outputs in `target`, for a time within a step that leads from `start` up to `to`.
void hs_outputs_predict(const hs_problem *problem, const hs_coupler_state *start, double to, double time,
                        const hs_coupler_state *target);

// Runs the controllers through the ticks of a step from the time `from` to the state's, whose field the stepper holds.
// `*departure` gets the first tick within the step at which an output was not as predicted, or infinity.
hs_status hs_control_loop_follow(hs_control_loop *loop, double from, const hs_state *state, double *departure,
                                 hs_error *error);

// Gives the temperature of each controller's sensor in a snapshot, which it first prepares for measurement.
hs_status hs_sensors_read(const hs_model *model, hs_snapshot *snapshot, double *sensed, hs_error *error);
// Takes the first tick, at time zero.
hs_status hs_control_start(const hs_model *model, hs_snapshot *snapshot, hs_error *error);
