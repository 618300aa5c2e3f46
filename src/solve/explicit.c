#include "solve/explicit.h"

#include "comm/halo.h"
#include "model/drive.h"
#include "model/loads.h"
#include "model/uniform.h"
#include "solve/schedule.h"

#include <stdlib.h>

struct hs_explicit {
    const hs_backend *backend;
    hs_engine *engine;
    bool uniform;
    hs_lowering lowering;
    hs_driver *driver;
};

static hs_engine_spec describe_engine(const hs_problem *problem, const hs_window *window,
                                      const hs_placement *placement) {
    return (hs_engine_spec){.dimensions = problem->domain.dimensions,
                            .cells = {window->cells[0], window->cells[1], window->cells[2]},
                            .uniform = hs_uniform_applies(problem),
                            .peak = problem->output.peak_temperature,
                            .reference = placement->reference,
                            .device = placement->device,
                            .threads = placement->threads,
                            .isa = placement->isa};
}

static hs_window window_for(const hs_problem *problem, const int64_t cells[3]) {
    return hs_halo_window(problem->domain.dimensions, cells, problem->domain.periodic);
}

hs_status hs_explicit_footprint(const hs_problem *problem, const int64_t cells[3], const hs_placement *placement,
                                hs_footprint *footprint, hs_error *error) {
    const hs_window window = window_for(problem, cells);
    const hs_engine_spec spec = describe_engine(problem, &window, placement);
    return placement->backend->footprint(&spec, footprint, error);
}

static hs_status set_loads(hs_explicit *stepper, hs_error *error) {
    const hs_lowering *lowering = &stepper->lowering;
    if (!lowering->model->channels && !lowering->model->tops) return HS_OK;
    hs_load_list list = {0};
    hs_status status = hs_loads_list(lowering->model, &lowering->window, &list, error);
    if (status == HS_OK) status = stepper->backend->set_loads(stepper->engine, &list.view, error);
    hs_loads_free(&list);
    return status;
}

static hs_status set_up(hs_explicit *stepper, const hs_placement *placement, const hs_snapshot *start,
                        hs_error *error) {
    const hs_lowering *lowering = &stepper->lowering;
    const hs_engine_spec spec = describe_engine(lowering->model->problem, &lowering->window, placement);
    const hs_box interior = hs_window_interior(&lowering->window);
    stepper->uniform = spec.uniform;
    HS_TRY(stepper->backend->create(&spec, &stepper->engine, error));
    HS_TRY(set_loads(stepper, error));
    HS_TRY(hs_driver_create(lowering, &stepper->driver, error));
    HS_TRY(stepper->backend->write(stepper->engine, &interior, start->field, start->peak, error));
    // The system hands over the second grid's memory now, not during the first steps.
    return stepper->backend->copy_grid(stepper->engine, 1, error);
}

hs_status hs_explicit_create(const hs_model *model, const hs_placement *placement, const hs_snapshot *start,
                             hs_explicit **stepper, hs_error *error) {
    *stepper = calloc(1, sizeof **stepper);
    if (!*stepper) return HS_OUT_OF_MEMORY(error);
    (*stepper)->backend = placement->backend;
    (*stepper)->lowering =
        (hs_lowering){model, window_for(model->problem, model->grid.cells), start->state.reference, 0};
    const hs_status status = set_up(*stepper, placement, start, error);
    if (status != HS_OK) {
        hs_explicit_destroy(*stepper);
        *stepper = NULL;
    }
    return status;
}

void hs_explicit_destroy(hs_explicit *stepper) {
    if (!stepper) return;
    hs_driver_destroy(stepper->driver);
    stepper->backend->destroy(stepper->engine);
    free(stepper);
}

hs_engine_info hs_explicit_describe(const hs_explicit *stepper) {
    return stepper->backend->describe(stepper->engine);
}

hs_status hs_explicit_prepare(hs_explicit *stepper, double step_size, hs_error *error) {
    hs_lowering *lowering = &stepper->lowering;
    if (lowering->step == step_size) return HS_OK;
    lowering->step = step_size;
    if (stepper->uniform) {
        const hs_uniform uniform = hs_uniform_lower(lowering->model, lowering->reference, step_size);
        return stepper->backend->set_uniform(stepper->engine, &uniform, error);
    }
    const hs_cell_reader reader = hs_lowering_reader(lowering);
    return stepper->backend->set_cells(stepper->engine, &reader, error);
}

// Works out the loads of up to *steps steps, and says how many that came to.
static hs_status gather_drive(hs_explicit *stepper, hs_state *state, int64_t *steps, hs_error *error) {
    const int pass_steps = hs_explicit_describe(stepper).pass_steps;
    int64_t taken = 0;
    hs_driver_clear(stepper->driver);
    while (taken < *steps) {
        const double from = hs_schedule_time(state, state->step + taken),
                     to = hs_schedule_time(state, state->step + taken + 1);
        HS_TRY(hs_driver_add_step(stepper->driver, from, to, &state->source_energy, error));
        taken++;
        if (hs_driver_is_full(stepper->driver) && (taken < pass_steps || taken % pass_steps == 0)) break;
    }
    *steps = taken;
    return HS_OK;
}

hs_status hs_explicit_advance(hs_explicit *stepper, hs_state *state, int64_t steps, hs_error *error) {
    const hs_window *window = &stepper->lowering.window;
    for (const int64_t last = state->step + steps; state->step < last;) {
        int64_t now = hs_min(last - state->step, hs_halo_steps(window));
        hs_drive drive;
        if (stepper->driver) {
            HS_TRY(gather_drive(stepper, state, &now, error));
            drive = hs_driver_view(stepper->driver);
        }
        HS_TRY(hs_halo_fill(stepper->backend, stepper->engine, window, error));
        HS_TRY(stepper->backend->advance(stepper->engine, now, stepper->driver ? &drive : NULL, error));
        state->step += now;
    }
    state->time = hs_schedule_time(state, state->step);
    return stepper->backend->wait(stepper->engine, error);
}

hs_status hs_explicit_begin_read(hs_explicit *stepper, hs_snapshot *snapshot, hs_error *error) {
    const hs_box interior = hs_window_interior(&stepper->lowering.window);
    return stepper->backend->begin_read(stepper->engine, &interior, snapshot->field, snapshot->peak, error);
}

hs_status hs_explicit_end_read(hs_explicit *stepper, hs_error *error) {
    return stepper->backend->end_read(stepper->engine, error);
}

hs_status hs_explicit_extremes(hs_explicit *stepper, const hs_blocks *blocks, const hs_extremes_target *target,
                               hs_error *error) {
    return stepper->backend->extremes(stepper->engine, stepper->lowering.window.halo, blocks, target, error);
}

static hs_box in_window(const hs_explicit *stepper, hs_box box) {
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] += stepper->lowering.window.halo[axis];
        box.high[axis] += stepper->lowering.window.halo[axis];
    }
    return box;
}

hs_status hs_explicit_read(hs_explicit *stepper, hs_box box, void *field, hs_error *error) {
    box = in_window(stepper, box);
    HS_TRY(stepper->backend->begin_read(stepper->engine, &box, field, NULL, error));
    return hs_explicit_end_read(stepper, error);
}

hs_status hs_explicit_write(hs_explicit *stepper, hs_box box, const void *field, hs_error *error) {
    box = in_window(stepper, box);
    return stepper->backend->write(stepper->engine, &box, field, NULL, error);
}
