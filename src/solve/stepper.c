#include "solve/stepper.h"

hs_status hs_stepper_create(const hs_schedule *schedule, const hs_placement *placement, const hs_warnings *warnings,
                            const hs_snapshot *start, hs_stepper *stepper, hs_error *error) {
    const hs_model *model = schedule->model;
    stepper->precision = schedule->scheme.precision;
    if (schedule->scheme.linear_explicit)
        return hs_linear_explicit_create(model, placement, start, &stepper->linear_explicit, error);
    return hs_adaptive_rk_create(schedule, placement, warnings, start, &stepper->adaptive_rk, error);
}

void hs_stepper_free(hs_stepper *stepper) {
    hs_linear_explicit_destroy(stepper->linear_explicit);
    hs_adaptive_rk_destroy(stepper->adaptive_rk);
    *stepper = (hs_stepper){0};
}

hs_status hs_stepper_restart(const hs_stepper *stepper, const hs_grid *grid, const hs_snapshot *start,
                             hs_error *error) {
    if (!stepper->linear_explicit) return hs_adaptive_rk_restart(stepper->adaptive_rk, start, error);
    return hs_linear_explicit_write(
        stepper->linear_explicit, (hs_box){{0}, {grid->cells[0], grid->cells[1], grid->cells[2]}}, start->field, error);
}

int hs_stepper_pass(const hs_stepper *stepper) {
    return stepper->linear_explicit ? hs_linear_explicit_describe(stepper->linear_explicit).pass_steps : 1;
}

hs_status hs_stepper_prepare(const hs_stepper *stepper, const hs_state *state, hs_error *error) {
    return stepper->linear_explicit ? hs_linear_explicit_prepare(stepper->linear_explicit, state->step_size, error)
                                    : HS_OK;
}

hs_status hs_stepper_advance(const hs_stepper *stepper, hs_state *state, int64_t steps, double until, hs_error *error) {
    return stepper->linear_explicit ? hs_linear_explicit_advance(stepper->linear_explicit, state, steps, error)
                                    : hs_adaptive_rk_advance(stepper->adaptive_rk, state, steps, until, error);
}

hs_status hs_stepper_keep(const hs_stepper *stepper, const hs_state *state, hs_error *error) {
    return stepper->linear_explicit ? hs_linear_explicit_keep(stepper->linear_explicit, state, error) : HS_OK;
}

hs_status hs_stepper_interpolate(const hs_stepper *stepper, double time, hs_snapshot *snapshot, hs_error *error) {
    return stepper->linear_explicit ? hs_linear_explicit_interpolate(stepper->linear_explicit, time, snapshot, error)
                                    : hs_adaptive_rk_interpolate(stepper->adaptive_rk, time, snapshot, error);
}

hs_status hs_stepper_gather(const hs_stepper *stepper, const hs_span *spans, int64_t count, void *values,
                            hs_error *error) {
    return stepper->linear_explicit ? hs_linear_explicit_gather(stepper->linear_explicit, spans, count, values, error)
                                    : hs_adaptive_rk_gather(stepper->adaptive_rk, spans, count, values, error);
}

hs_status hs_stepper_hold(const hs_stepper *stepper, const hs_held_cells *held, hs_error *error) {
    return stepper->linear_explicit ? HS_OK : hs_adaptive_rk_hold(stepper->adaptive_rk, held, error);
}

hs_status hs_stepper_release(const hs_stepper *stepper, hs_error *error) {
    return stepper->linear_explicit ? HS_OK : hs_adaptive_rk_release(stepper->adaptive_rk, error);
}

hs_status hs_stepper_begin_read(const hs_stepper *stepper, hs_snapshot *snapshot, hs_error *error) {
    return stepper->linear_explicit ? hs_linear_explicit_begin_read(stepper->linear_explicit, snapshot, error)
                                    : hs_adaptive_rk_snapshot(stepper->adaptive_rk, snapshot, error);
}

hs_status hs_stepper_end_read(const hs_stepper *stepper, hs_error *error) {
    return stepper->linear_explicit ? hs_linear_explicit_end_read(stepper->linear_explicit, error) : HS_OK;
}

hs_status hs_stepper_extremes(const hs_stepper *stepper, const hs_blocks *blocks, const hs_extremes_target *target,
                              hs_error *error) {
    return stepper->linear_explicit ? hs_linear_explicit_extremes(stepper->linear_explicit, blocks, target, error)
                                    : hs_adaptive_rk_extremes(stepper->adaptive_rk, blocks, target, error);
}

hs_status hs_stepper_read(const hs_stepper *stepper, hs_box box, void *field, hs_error *error) {
    return stepper->linear_explicit ? hs_linear_explicit_read(stepper->linear_explicit, box, field, error)
                                    : hs_adaptive_rk_read(stepper->adaptive_rk, box, field, error);
}

hs_status hs_stepper_write(const hs_stepper *stepper, hs_box box, const void *field, hs_error *error) {
    return stepper->linear_explicit ? hs_linear_explicit_write(stepper->linear_explicit, box, field, error)
                                    : hs_adaptive_rk_write(stepper->adaptive_rk, box, field, error);
}
