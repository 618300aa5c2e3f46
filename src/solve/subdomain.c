#include "solve/subdomain.h"

#include "comm/halo.h"

#include "physics/uniform.h"
#include "solve/schedule.h"

hs_engine_spec hs_subdomain_spec(const hs_problem *problem, const hs_window *window, const hs_placement *placement) {
    return (hs_engine_spec){.dimensions = problem->domain.dimensions,
                            .cells = {window->cells[0], window->cells[1], window->cells[2]},
                            .uniform = hs_uniform_applies(problem),
                            .peak = problem->output.peak_temperature,
                            .reference = placement->reference,
                            .device = placement->device,
                            .threads = placement->threads,
                            .isa = placement->isa};
}

hs_box hs_subdomain_layers(const hs_subdomain *subdomain, hs_range layers) {
    const hs_model *model = subdomain->lowering.model;
    hs_box box = {{0}, {model->mesh->grid.cells[0], model->mesh->grid.cells[1], model->mesh->grid.cells[2]}};
    box.low[model->mesh->slab.axis] = layers.low;
    box.high[model->mesh->slab.axis] = layers.high;
    return hs_window_box(&subdomain->lowering.window, box);
}

// Returns where the kept layers start in one of a snapshot's arrays, or null if the array is null.
static void *kept_part(const hs_subdomain *subdomain, void *array) {
    const hs_model *model = subdomain->lowering.model;
    const int64_t place = hs_place_of(model->mesh, subdomain->kept.low * model->mesh->slab.layer_cells);
    return array ? (char *)array + (size_t)place * hs_precision_size(model->problem->precision) : NULL;
}

hs_status hs_subdomain_open(const hs_model *model, const hs_placement *placement, const hs_window *window,
                            hs_range kept, const hs_snapshot *start, hs_subdomain *subdomain, hs_error *error) {
    const hs_engine_spec spec = hs_subdomain_spec(model->problem, window, placement);
    *subdomain = (hs_subdomain){placement->backend, .uniform = spec.uniform,
                                .lowering = {model, *window, start->state.reference, 0}, .kept = kept};
    HS_TRY(subdomain->backend->create(&spec, &subdomain->engine, error));
    HS_TRY(hs_channels_assign(model, &subdomain->channels, error));
    HS_TRY(hs_loads_set(&subdomain->lowering, &subdomain->channels, subdomain->backend, subdomain->engine, error));
    HS_TRY(hs_load_batch_create(&subdomain->lowering, &subdomain->channels, &subdomain->load_batch, error));
    HS_TRY(hs_subdomain_write(subdomain, start, error));
    // Writing the second grid makes the operating system commit its memory now, instead of during the first steps.
    return subdomain->backend->copy_grid(subdomain->engine, 1, error);
}

void hs_subdomain_close(hs_subdomain *subdomain) {
    hs_load_batch_destroy(subdomain->load_batch);
    hs_channels_free(&subdomain->channels);
    if (subdomain->backend) subdomain->backend->destroy(subdomain->engine);
}

hs_status hs_subdomain_prepare(hs_subdomain *subdomain, double step_size, hs_error *error) {
    hs_lowering *lowering = &subdomain->lowering;
    if (lowering->step == step_size) return HS_OK;
    lowering->step = step_size;
    if (subdomain->uniform) {
        const hs_uniform uniform = hs_lowering_uniform(lowering);
        return subdomain->backend->set_uniform(subdomain->engine, &uniform, error);
    }
    const hs_cell_reader reader = hs_lowering_reader(lowering);
    return subdomain->backend->set_cells(subdomain->engine, &reader, error);
}

// Computes the loads of these steps. If the batch fills up first, it lowers steps->high to where it stopped.
static hs_status gather_step_loads(hs_subdomain *subdomain, const hs_state *state, hs_range *steps, double *energy,
                                   hs_error *error) {
    const int pass_steps = subdomain->backend->describe(subdomain->engine).pass_steps;
    hs_load_batch_clear(subdomain->load_batch);
    for (int64_t step = steps->low; step < steps->high; step++) {
        const int64_t taken = step + 1 - steps->low;
        HS_TRY(hs_load_batch_add_step(subdomain->load_batch, hs_schedule_time(state, step),
                                      hs_schedule_time(state, step + 1), energy, error));
        if (hs_load_batch_is_full(subdomain->load_batch) && (taken < pass_steps || taken % pass_steps == 0))
            steps->high = step + 1;
    }
    return HS_OK;
}

hs_status hs_subdomain_advance(hs_subdomain *subdomain, const hs_state *state, int64_t steps, double *energy,
                               hs_error *error) {
    const hs_window *window = &subdomain->lowering.window;
    const int64_t last = state->step + steps;
    for (hs_range now = {.high = state->step}; now.high < last;) {
        now = (hs_range){now.high, now.high + hs_min(last - now.high, hs_halo_steps(window))};
        hs_step_loads step_loads;
        if (subdomain->load_batch) {
            HS_TRY(gather_step_loads(subdomain, state, &now, energy, error));
            step_loads = hs_load_batch_view(subdomain->load_batch);
        }
        HS_TRY(hs_halo_fill(subdomain->backend, subdomain->engine, window, error));
        HS_TRY(subdomain->backend->advance(subdomain->engine, now.high - now.low,
                                           subdomain->load_batch ? &step_loads : NULL, error));
    }
    return HS_OK;
}

hs_status hs_subdomain_write(hs_subdomain *subdomain, const hs_snapshot *start, hs_error *error) {
    const hs_box box = hs_subdomain_layers(subdomain, subdomain->kept);
    return subdomain->backend->write(subdomain->engine, &box, kept_part(subdomain, start->field),
                                     kept_part(subdomain, start->peak), error);
}

hs_status hs_subdomain_begin_read(hs_subdomain *subdomain, hs_snapshot *snapshot, hs_error *error) {
    const hs_box box = hs_subdomain_layers(subdomain, subdomain->kept);
    return subdomain->backend->begin_read(subdomain->engine, &box, kept_part(subdomain, snapshot->field),
                                          kept_part(subdomain, snapshot->peak), error);
}
