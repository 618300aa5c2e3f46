// Each advance is a stretch of the schedule, or several if the config's own loads change the step within it. Steps
// under error control find a jump as they find one in a table. Forward Euler's automatic steps are planned ahead
// (solve/step_ramp.c), so a jump that is set adds its own restriction. A caller sees only the ends of its advances, so
// each advance takes equal steps, of the length that is allowed at its end.
#include "library/stepping.h"

#include "base/clock.h"

#include <float.h>

static const double BATCH_SECONDS = 0.02, LONGEST_BATCH_SECONDS = 0.5;

static double time_unit(const hs_session *session) {
    return session->run.setup.problem->units.time;
}

static void end_stretch(hs_state *state) {
    state->stretch_last_step = state->step;
}

hs_status hs_session_set(hs_session *session, const char *key, double number, hs_error *error) {
    hs_simulation *run = &session->run;
    hs_jump jump;
    HS_TRY(hs_inputs_set(&session->inputs, run->setup.problem, key, number, run->state.time, &jump, error));
    if (jump.share == 0) return HS_OK;
    hs_recent_jumps_add(&session->jumps, session->longest_step, run->state.time, jump.share);
    end_stretch(&run->state);
    hs_session_forget_copies(session);
    run->estimate = (hs_estimate){0};
    session->needs_assembly |= !jump.is_planned;
    session->needs_solve = run->setup.problem->time.steady;
    return HS_OK;
}

double hs_session_time(const hs_session *session) {
    return session->is_unfinished ? hs_units_to_user(session->run.state.time, time_unit(session))
                                  : (double)session->goal;
}

hs_status hs_session_aim(hs_session *session, double duration, hs_error *error) {
    const hs_problem *problem = session->run.setup.problem;
    if (problem->time.steady)
        return HS_REJECT(error, NULL, "a steady model has no time to advance; it is solved again when it is next read");
    if (!(duration >= 0) || isinf(duration))
        return HS_REJECT(error, NULL, "the duration is %g; it must be a finite number, and at least zero", duration);
    const long double goal = (session->is_unfinished ? hs_session_time(session) : session->goal) + duration;
    const double time = hs_units_to_si((double)goal, time_unit(session));
    const bool has_fixed_steps =
        problem->time.step > 0 || session->run.setup.choice.scheme.method == HS_METHOD_EXPLICIT;
    if (!isfinite(4 * time) || (has_fixed_steps && time / session->longest_step > HS_MOST_STEPS))
        return HS_REJECT(error, NULL, "an advance by %g %s leads beyond the limit of %g steps", duration,
                         problem->units.time_name, HS_MOST_STEPS);
    HS_TRY(hs_session_extend(session, time, error));
    HS_TRY(hs_session_update(session, error));
    session->goal = goal;
    session->duration = hs_units_to_si(duration, time_unit(session));
    session->is_unfinished = true;
    end_stretch(&session->run.state);
    return HS_OK;
}

// Returns the longest step that the values which have been set allow, in an advance that ends at this time. The face
// of a boundary that has begun to radiate has the same limit as in solve/method.c.
static double longest_step(const hs_session *session, double time) {
    const hs_schedule *schedule = &session->run.setup.schedule;
    if (!schedule->scheme.linear_explicit) return INFINITY;
    const double of_faces = 2 * (double)schedule->substeps / schedule->model->limits.nonlinear_face_rate;
    return fmin(of_faces,
                schedule->ramp.count ? hs_recent_jumps_step(&session->jumps, schedule->longest, time) : INFINITY);
}

// Equal durations get steps with the same bits, whatever the round-off in the times, so the coefficients can stay.
static void start_stretch(hs_session *session, double goal) {
    hs_state *state = &session->run.state;
    const double left = goal - state->time;
    const bool is_whole = fabs(left - session->duration) <= 4 * DBL_EPSILON * goal;
    hs_schedule_start_stretch(&session->run.setup.schedule, state, goal, is_whole ? session->duration : left,
                              longest_step(session, goal));
}

static hs_status take_batch(hs_session *session, double goal, hs_error *error) {
    hs_simulation *run = &session->run;
    hs_state *state = &run->state;
    const hs_stepper *stepper = &run->stepper;
    if (state->step == state->stretch_last_step) start_stretch(session, goal);
    HS_TRY(hs_stepper_prepare(stepper, state, error));
    const int64_t first = state->step, steps = hs_min(session->batch, state->stretch_last_step - first);
    const double start = hs_clock();
    HS_TRY(stepper->table->advance(stepper->self, state, steps, INFINITY, error));
    const double seconds = hs_clock() - start;
    run->solve_seconds += seconds;
    if (state->step - first == session->batch || seconds > BATCH_SECONDS)
        session->batch =
            hs_batch_after(stepper, hs_max(state->step - first, 1), seconds, BATCH_SECONDS, LONGEST_BATCH_SECONDS);
    return HS_OK;
}

static hs_status create_stepper(hs_session *session, hs_error *error) {
    hs_simulation *run = &session->run;
    const hs_setup *setup = &run->setup;
    HS_TRY(hs_session_read_snapshot(session, error));
    const hs_status status = hs_stepper_create(&setup->schedule, &setup->device.placement, &setup->request.warnings,
                                               &run->snapshot, &run->stepper, error);
    if (status != HS_OK) hs_stepper_free(&run->stepper);
    return status;
}

// A remainder that is lost in the round-off of the time is left to the next advance.
static bool has_arrived(const hs_state *state, double goal) {
    return state->step == state->stretch_last_step && goal - state->time <= 8 * HS_SAME * goal;
}

hs_status hs_session_step(hs_session *session, double seconds, hs_error *error) {
    hs_simulation *run = &session->run;
    if (!session->is_unfinished) return HS_OK;
    const double goal = hs_units_to_si((double)session->goal, time_unit(session)), deadline = hs_clock() + seconds;
    HS_TRY(hs_session_update(session, error));
    if (!run->stepper.self) HS_TRY(create_stepper(session, error));
    for (bool has_time = true; has_time && !has_arrived(&run->state, goal); has_time = hs_clock() < deadline) {
        session->fresh.snapshot = false;
        hs_session_forget_copies(session);
        if (take_batch(session, goal, error) == HS_OK) continue;
        session->breakdown = *error; // the stepper may be part of the way through a step
        return HS_FAILED;
    }
    if (run->state.time > run->setup.problem->time.end * (1 + HS_SAME)) run->estimate = (hs_estimate){0};
    session->is_unfinished = !has_arrived(&run->state, goal);
    return HS_OK;
}
