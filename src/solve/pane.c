#include "solve/pane.h"

#include "comm/halo.h"
#include "model/loads.h"
#include "model/uniform.h"
#include "solve/schedule.h"

hs_engine_spec hs_pane_spec(const hs_problem *problem, const hs_window *window, const hs_placement *placement) {
    return (hs_engine_spec){.dimensions = problem->domain.dimensions,
                            .cells = {window->cells[0], window->cells[1], window->cells[2]},
                            .uniform = hs_uniform_applies(problem),
                            .peak = problem->output.peak_temperature,
                            .reference = placement->reference,
                            .device = placement->device,
                            .threads = placement->threads,
                            .isa = placement->isa};
}

hs_box hs_pane_layers(const hs_pane *pane, hs_range layers) {
    const hs_model *model = pane->lowering.model;
    hs_box box = {{0}, {model->grid.cells[0], model->grid.cells[1], model->grid.cells[2]}};
    box.low[model->slab.axis] = layers.low;
    box.high[model->slab.axis] = layers.high;
    return hs_window_box(&pane->lowering.window, box);
}

// Where the kept layers start in a snapshot's array, which may be null.
static void *kept_part(const hs_pane *pane, void *array) {
    const hs_model *model = pane->lowering.model;
    const int64_t place = hs_place_of(model, pane->kept.low * model->slab.layer_cells);
    return array ? (char *)array + (size_t)place * hs_precision_size(model->precision) : NULL;
}

static hs_status set_loads(hs_pane *pane, hs_error *error) {
    const hs_lowering *lowering = &pane->lowering;
    if (!lowering->model->channels && !lowering->model->tops) return HS_OK;
    hs_load_list list = {0};
    hs_status status = hs_loads_list(lowering->model, &lowering->window, &list, error);
    if (status == HS_OK) status = pane->backend->set_loads(pane->engine, &list.view, error);
    hs_loads_free(&list);
    return status;
}

hs_status hs_pane_open(const hs_model *model, const hs_placement *placement, const hs_window *window, hs_range kept,
                       const hs_snapshot *start, hs_pane *pane, hs_error *error) {
    const hs_engine_spec spec = hs_pane_spec(model->problem, window, placement);
    *pane = (hs_pane){placement->backend, .uniform = spec.uniform,
                      .lowering = {model, *window, start->state.reference, 0}, .kept = kept};
    const hs_box box = hs_pane_layers(pane, kept);
    HS_TRY(pane->backend->create(&spec, &pane->engine, error));
    HS_TRY(set_loads(pane, error));
    HS_TRY(hs_driver_create(&pane->lowering, &pane->driver, error));
    HS_TRY(
        pane->backend->write(pane->engine, &box, kept_part(pane, start->field), kept_part(pane, start->peak), error));
    // The system hands over the second grid's memory now, not during the first steps.
    return pane->backend->copy_grid(pane->engine, 1, error);
}

void hs_pane_close(hs_pane *pane) {
    hs_driver_destroy(pane->driver);
    if (pane->backend) pane->backend->destroy(pane->engine);
}

hs_status hs_pane_prepare(hs_pane *pane, double step_size, hs_error *error) {
    hs_lowering *lowering = &pane->lowering;
    if (lowering->step == step_size) return HS_OK;
    lowering->step = step_size;
    if (pane->uniform) {
        const hs_uniform uniform = hs_uniform_lower(lowering->model, lowering->reference, step_size);
        return pane->backend->set_uniform(pane->engine, &uniform, error);
    }
    const hs_cell_reader reader = hs_lowering_reader(lowering);
    return pane->backend->set_cells(pane->engine, &reader, error);
}

// Works out the loads of these steps or, if they are too much at once, of the first of them, and says where it stopped.
static hs_status gather_drive(hs_pane *pane, const hs_state *state, hs_range *steps, double *energy, hs_error *error) {
    const int pass_steps = pane->backend->describe(pane->engine).pass_steps;
    hs_driver_clear(pane->driver);
    for (int64_t step = steps->low; step < steps->high; step++) {
        const int64_t taken = step + 1 - steps->low;
        HS_TRY(hs_driver_add_step(pane->driver, hs_schedule_time(state, step), hs_schedule_time(state, step + 1),
                                  energy, error));
        if (hs_driver_is_full(pane->driver) && (taken < pass_steps || taken % pass_steps == 0)) steps->high = step + 1;
    }
    return HS_OK;
}

hs_status hs_pane_advance(hs_pane *pane, const hs_state *state, int64_t steps, double *energy, hs_error *error) {
    const hs_window *window = &pane->lowering.window;
    const int64_t last = state->step + steps;
    for (hs_range now = {.high = state->step}; now.high < last;) {
        now = (hs_range){now.high, now.high + hs_min(last - now.high, hs_halo_steps(window))};
        hs_drive drive;
        if (pane->driver) {
            HS_TRY(gather_drive(pane, state, &now, energy, error));
            drive = hs_driver_view(pane->driver);
        }
        HS_TRY(hs_halo_fill(pane->backend, pane->engine, window, error));
        HS_TRY(pane->backend->advance(pane->engine, now.high - now.low, pane->driver ? &drive : NULL, error));
    }
    return HS_OK;
}

hs_status hs_pane_begin_read(hs_pane *pane, hs_snapshot *snapshot, hs_error *error) {
    const hs_box box = hs_pane_layers(pane, pane->kept);
    return pane->backend->begin_read(pane->engine, &box, kept_part(pane, snapshot->field),
                                     kept_part(pane, snapshot->peak), error);
}
