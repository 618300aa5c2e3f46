// Forward Euler on the finite-volume heat equation with constant properties, the explicit scheme of Patankar (Numerical
// Heat Transfer and Fluid Flow, 1980):
//
//     T_i' = T_i + (dt / C_i) (sum over faces of G_ij (T_j - T_i) + Q_i),
//
// where C is a cell's heat capacity, G a face's conductance, and Q the heat flow into the cell from its loads. The back
// ends do the arithmetic; this file divides the grid and exchanges the halos (ghost cells).
//
// A single rank has one subdomain. With several ranks, halos are H layers deep and are exchanged every H steps. The H
// layers beside each neighbour then form a subdomain of their own, a *strip*, and serve as the main subdomain's halo:
//
//     neighbour's | H kept by the strip | kept by the main subdomain ...
//     [ H halo          H kept            H halo ]
//                 [     H halo            kept ...
//
// The main subdomain thus needs nothing from another rank, and takes its H steps while the strips' halos are in
// transit.
#include "solve/linear_explicit.h"

#include "base/clones.h"
#include "comm/halo.h"
#include "physics/couplers/controllers.h"
#include "physics/offsets.h"
#include "solve/control_loop.h"
#include "solve/schedule.h"
#include "solve/stepper.h"
#include "solve/subdomain.h"

#include <stdlib.h>
#include <string.h>

enum { MAIN, MAX_SUBDOMAINS = 3 };

typedef struct {
    int side;
    hs_range outer, inner;    // its halos, towards the neighbouring rank and towards the main subdomain
    void *to_main, *to_strip; // on the device
} halo_strip;

typedef struct {
    const hs_schedule *schedule;
    const hs_model *model;
    const hs_slab *slab;
    hs_subdomain subdomains[MAX_SUBDOMAINS];
    halo_strip strips[MAX_SUBDOMAINS]; // indexed like `subdomains`; the entry for MAIN is unused
    int count;
    hs_workspace work; // for the buffers
    size_t halo_bytes;
    void *gathered; // pinned
    size_t gathered_bytes;
    hs_snapshot kept;          // the state and the field before a step that is to be interpolated
    hs_coupler_state couplers; // only controllers of sources, whose ticks end the schedule's stretches
    hs_control_loop loop;
} linear_explicit;

// Runs the next statement for each `subdomain`.
#define EACH_SUBDOMAIN(stepper)                                                                                        \
    for (hs_subdomain *subdomain = (stepper)->subdomains; subdomain < (stepper)->subdomains + (stepper)->count;        \
         subdomain++)

static hs_window window_for(const hs_problem *problem, const int64_t cells[3], const hs_slab *slab, hs_range layers) {
    const hs_window whole = hs_halo_window(problem->domain.dimensions, cells, problem->domain.periodic);
    return slab->comm ? hs_halo_cut(whole, slab->axis, layers) : whole;
}

hs_status hs_linear_explicit_halo_depth(const hs_problem *problem, const int64_t cells[3], int ranks,
                                        const hs_placement *placement, int *depth, hs_error *error) {
    const int axis = problem->domain.dimensions - 1;
    const hs_window whole = hs_halo_window(problem->domain.dimensions, cells, problem->domain.periodic);
    const hs_window window = hs_halo_cut(whole, axis, (hs_range){0, hs_max(cells[axis] / ranks, 1)});
    const hs_engine_spec spec = hs_subdomain_spec(problem, &window, placement);
    return placement->backend->halo_depth(&spec, depth, error);
}

// The strips count as more layers of the main subdomain.
hs_status hs_linear_explicit_footprint(const hs_problem *problem, const int64_t cells[3], const hs_slab *slab,
                                       const hs_placement *placement, hs_footprint *footprint, hs_error *error) {
    enum { STRIPS_AND_BUFFERS = 10 }; // in halo depths
    const hs_range layers = {slab->own.low, slab->own.high + STRIPS_AND_BUFFERS * slab->depth};
    const hs_window window = window_for(problem, cells, slab, layers);
    const hs_engine_spec spec = hs_subdomain_spec(problem, &window, placement);
    return placement->backend->footprint(&spec, footprint, error);
}

static hs_status add_strip(linear_explicit *stepper, const hs_placement *placement, const hs_snapshot *start, int side,
                           hs_error *error) {
    const hs_model *model = stepper->model;
    const hs_slab *slab = stepper->slab;
    const int64_t depth = slab->depth, low = side ? slab->own.high - depth : slab->own.low;
    const hs_range kept = {low, low + depth}, halos[] = {{low - depth, low}, {kept.high, kept.high + depth}};
    const hs_window window =
        window_for(model->problem, model->mesh->grid.cells, slab, (hs_range){halos[0].low, halos[1].high});
    halo_strip *added = &stepper->strips[stepper->count];
    *added = (halo_strip){side, halos[side], halos[!side], NULL, NULL};
    HS_TRY(hs_device_array(&stepper->work, NULL, stepper->halo_bytes, &added->to_main, error));
    HS_TRY(hs_device_array(&stepper->work, NULL, stepper->halo_bytes, &added->to_strip, error));
    HS_TRY(hs_workspace_wait(&stepper->work, error));
    return hs_subdomain_open(model, placement, &window, kept, start, &stepper->subdomains[stepper->count++], error);
}

static hs_status create(const hs_schedule *schedule, const hs_placement *placement, const hs_warnings *warnings,
                        const hs_snapshot *start, void **self, hs_error *error) {
    (void)warnings;
    linear_explicit *stepper = *self = calloc(1, sizeof *stepper);
    if (!stepper) return HS_OUT_OF_MEMORY(error);
    stepper->schedule = schedule;
    const hs_model *model = stepper->model = schedule->model;
    const hs_slab *slab = stepper->slab = &model->mesh->slab;
    const bool has_neighbour[] = {slab->neighbours[0] != HS_NO_RANK, slab->neighbours[1] != HS_NO_RANK};
    const hs_range kept = {slab->own.low + has_neighbour[0] * slab->depth,
                           slab->own.high - has_neighbour[1] * slab->depth};
    const hs_window window = window_for(model->problem, model->mesh->grid.cells, slab, slab->own);
    HS_TRY(hs_coupler_state_create(model, &stepper->couplers, error));
    HS_TRY(hs_coupler_state_create(model, &stepper->kept.couplers, error));
    hs_coupler_state_copy(&start->couplers, &stepper->couplers);
    HS_TRY(hs_control_loop_open(model, schedule->scheme, (hs_stepper){&hs_linear_explicit, stepper}, &stepper->loop,
                                error));
    HS_TRY(hs_subdomain_open(model, placement, &window, kept, start, &stepper->subdomains[stepper->count++], error));
    stepper->halo_bytes = (size_t)(slab->depth * slab->layer_cells) * hs_precision_size(model->problem->precision);
    HS_TRY(hs_workspace_open(placement, slab, stepper->halo_bytes, &stepper->work, error));
    for (int side = 0; side < 2; side++)
        if (has_neighbour[side]) HS_TRY(add_strip(stepper, placement, start, side, error));
    EACH_SUBDOMAIN(stepper) subdomain->lowering.couplers = &stepper->couplers;
    return HS_OK;
}

static void destroy(void *self) {
    linear_explicit *stepper = self;
    EACH_SUBDOMAIN(stepper) hs_subdomain_close(subdomain);
    hs_workspace_close(&stepper->work);
    hs_control_loop_close(&stepper->loop);
    hs_coupler_state_free(&stepper->couplers);
    hs_snapshot_free(&stepper->kept);
    free(stepper);
}

static hs_status restore(void *self, const hs_snapshot *start, hs_error *error) {
    hs_coupler_state_copy(&start->couplers, &((linear_explicit *)self)->couplers);
    EACH_SUBDOMAIN((linear_explicit *)self) HS_TRY(hs_subdomain_write(subdomain, start, error));
    return HS_OK;
}

static hs_engine_info describe(const void *self) {
    const linear_explicit *stepper = self;
    hs_engine_info info = stepper->subdomains[MAIN].backend->describe(stepper->subdomains[MAIN].engine);
    if (stepper->slab->comm) info.pass_steps = (int)stepper->slab->depth;
    return info;
}

static hs_status prepare(void *self, double step_size, hs_error *error) {
    linear_explicit *stepper = self;
    const double substep = step_size / (double)stepper->schedule->substeps;
    EACH_SUBDOMAIN(stepper) HS_TRY(hs_subdomain_prepare(subdomain, substep, error));
    return HS_OK;
}

static hs_status wait_for_subdomains(linear_explicit *stepper, hs_error *error) {
    EACH_SUBDOMAIN(stepper) HS_TRY(subdomain->backend->wait(subdomain->engine, error));
    return HS_OK;
}

static hs_status pack(const hs_subdomain *subdomain, hs_range layers, void *buffer, hs_error *error) {
    const hs_box box = hs_subdomain_layers(subdomain, layers);
    return subdomain->backend->pack(subdomain->engine, &box, buffer, error);
}

static hs_status unpack(const hs_subdomain *subdomain, hs_range layers, const void *buffer, hs_error *error) {
    const hs_box box = hs_subdomain_layers(subdomain, layers);
    return subdomain->backend->unpack(subdomain->engine, &box, buffer, error);
}

// On a GPU each subdomain has its own stream, so all of them must be idle before and after the buffers are filled.
static hs_status pack_halos(linear_explicit *stepper, hs_error *error) {
    HS_TRY(wait_for_subdomains(stepper, error));
    for (int i = MAIN + 1; i < stepper->count; i++) {
        const hs_subdomain *subdomain = &stepper->subdomains[i];
        const halo_strip *strip = &stepper->strips[i];
        HS_TRY(pack(subdomain, subdomain->kept, stepper->work.buffers.out[strip->side], error));
        HS_TRY(pack(subdomain, subdomain->kept, strip->to_main, error));
        HS_TRY(pack(&stepper->subdomains[MAIN], strip->inner, strip->to_strip, error));
    }
    return wait_for_subdomains(stepper, error);
}

static hs_status step_main(linear_explicit *stepper, hs_state *state, int64_t steps, hs_error *error) {
    for (int i = MAIN + 1; i < stepper->count; i++)
        HS_TRY(unpack(&stepper->subdomains[MAIN], stepper->subdomains[i].kept, stepper->strips[i].to_main, error));
    return hs_subdomain_advance(&stepper->subdomains[MAIN], state, steps, &state->source_energy, error);
}

static hs_status step_strips(linear_explicit *stepper, const hs_state *state, int64_t steps, hs_error *error) {
    for (int i = MAIN + 1; i < stepper->count; i++) {
        hs_subdomain *subdomain = &stepper->subdomains[i];
        const halo_strip *strip = &stepper->strips[i];
        HS_TRY(unpack(subdomain, strip->inner, strip->to_strip, error));
        HS_TRY(unpack(subdomain, strip->outer, stepper->work.buffers.in[strip->side], error));
        HS_TRY(hs_subdomain_advance(subdomain, state, steps, &(double){0}, error));
    }
    return HS_OK;
}

static hs_status take_pass(linear_explicit *stepper, hs_state *state, int64_t steps, hs_error *error) {
    const hs_slab *slab = stepper->slab;
    if (!slab->comm) return step_main(stepper, state, steps, error);
    HS_TRY(pack_halos(stepper, error));
    hs_comm_start_exchange(slab->comm, slab->neighbours, &stepper->work.buffers, stepper->halo_bytes);
    const hs_status status = step_main(stepper, state, steps, error);
    HS_TRY(hs_comm_finish_exchange(slab->comm, error));
    HS_TRY(status);
    return step_strips(stepper, state, steps, error);
}

// With zero steps it only exchanges the halos, which the benchmarks time.
static hs_status advance(void *self, hs_state *state, int64_t steps, double until, hs_error *error) {
    (void)until;
    linear_explicit *stepper = self;
    const double from = state->time, tick = hs_tick_after(stepper->model->problem, from * (1 + 2 * HS_SAME));
    if (isfinite(tick)) steps = hs_min(steps, hs_schedule_step_reaching(state, tick) - state->step);
    hs_state split = hs_schedule_in_substeps(stepper->schedule, state);
    const int64_t substeps = steps * stepper->schedule->substeps, last = split.step + substeps;
    const int64_t most = stepper->slab->comm ? stepper->slab->depth : substeps;
    do {
        const int64_t now = hs_min(last - split.step, most);
        HS_TRY(take_pass(stepper, &split, now, error));
        split.step += now;
    } while (split.step < last);
    state->step += steps;
    state->source_energy = split.source_energy;
    state->time = hs_schedule_time(state, state->step);
    HS_TRY(wait_for_subdomains(stepper, error));
    if (state->time < tick * (1 - 4 * HS_SAME)) return HS_OK;
    hs_state at_tick = *state;
    at_tick.time = fmax(state->time, tick);
    return hs_control_loop_follow(&stepper->loop, tick - state->step_size, &at_tick, &(double){0}, error);
}

static const hs_coupler_state *couplers(const void *self) {
    return &((const linear_explicit *)self)->couplers;
}

static hs_status begin_read(void *self, hs_snapshot *snapshot, hs_error *error) {
    hs_coupler_state_copy(couplers(self), &snapshot->couplers);
    EACH_SUBDOMAIN((linear_explicit *)self) HS_TRY(hs_subdomain_begin_read(subdomain, snapshot, error));
    return HS_OK;
}

static hs_status end_read(void *self, hs_error *error) {
    EACH_SUBDOMAIN((linear_explicit *)self) HS_TRY(subdomain->backend->end_read(subdomain->engine, error));
    return HS_OK;
}

static hs_status read_field(linear_explicit *stepper, void *field, hs_error *error) {
    HS_TRY(begin_read(stepper, &(hs_snapshot){.field = field}, error));
    return end_read(stepper, error);
}

static hs_status keep(void *self, const hs_state *state, hs_error *error) {
    linear_explicit *stepper = self;
    const size_t size = hs_precision_size(stepper->model->problem->precision);
    if (!stepper->kept.field) stepper->kept.field = hs_calloc_large((size_t)hs_slab_held_cells(stepper->slab), size);
    if (!stepper->kept.field) return HS_OUT_OF_MEMORY(error);
    stepper->kept.state = *state;
    hs_coupler_state_copy(&stepper->couplers, &stepper->kept.couplers);
    return read_field(stepper, stepper->kept.field, error);
}

HS_AVX2_CLONE static hs_status interpolate(void *self, double time, hs_snapshot *snapshot, hs_error *error) {
    linear_explicit *stepper = self;
    const hs_model *model = stepper->model;
    const double fraction = hs_state_interpolate(&snapshot->state, &stepper->kept.state, time);
    hs_coupler_state_copy(&stepper->kept.couplers, &snapshot->couplers);
    HS_TRY(read_field(stepper, snapshot->field, error));
    const hs_range own = hs_slab_cells(stepper->slab);
    const int64_t first = hs_place_of(model->mesh, own.low), end = first + own.high - own.low;
    for (int64_t place = first; place < end; place += HS_PIECE) {
        const int64_t count = hs_min(HS_PIECE, end - place);
        double before[HS_PIECE], after[HS_PIECE];
        hs_offsets_read(stepper->kept.field, model->problem->precision, place, count, before);
        hs_offsets_read(snapshot->field, model->problem->precision, place, count, after);
        for (int64_t i = 0; i < count; i++) after[i] = before[i] + fraction * (after[i] - before[i]);
        hs_offsets_write(snapshot->field, model->problem->precision, place, count, after);
    }
    return HS_OK;
}

// All boxes are packed into one buffer, so that the host waits for a GPU only once. An outgrown buffer is freed only
// with the workspace, so each is at least twice the last.
static hs_status read_boxes(void *self, const hs_box *boxes, int64_t count, void *values, hs_error *error) {
    linear_explicit *stepper = self;
    const size_t size = hs_precision_size(stepper->model->problem->precision);
    size_t bytes = 0;
    for (int64_t i = 0; i < count; i++) bytes += (size_t)hs_box_cells(boxes[i]) * size;
    if (!bytes) return HS_OK;
    if (bytes > stepper->gathered_bytes) {
        const size_t room = bytes + stepper->gathered_bytes;
        HS_TRY(stepper->work.algebra->allocate_pinned(stepper->work.space, room, &stepper->gathered, error));
        stepper->gathered_bytes = room;
    }
    char *next = stepper->gathered;
    for (int64_t i = 0; i < count; i++) {
        EACH_SUBDOMAIN(stepper) {
            const hs_box box = hs_window_box(&subdomain->lowering.window, boxes[i]);
            if (hs_range_has(subdomain->kept, boxes[i].low[stepper->slab->axis]))
                HS_TRY(subdomain->backend->pack(subdomain->engine, &box, next, error));
        }
        next += (size_t)hs_box_cells(boxes[i]) * size;
    }
    HS_TRY(wait_for_subdomains(stepper, error));
    memcpy(values, stepper->gathered, bytes);
    return HS_OK;
}

static hs_status extremes(void *self, const hs_blocks *blocks, const hs_extremes_target *target, hs_error *error) {
    const hs_subdomain *subdomain = &((linear_explicit *)self)->subdomains[MAIN];
    return subdomain->backend->extremes(subdomain->engine, subdomain->lowering.window.halo, blocks, target, error);
}

static hs_status write_box(void *self, hs_box box, const void *values, hs_error *error) {
    const hs_subdomain *subdomain = &((linear_explicit *)self)->subdomains[MAIN];
    box = hs_window_box(&subdomain->lowering.window, box);
    return subdomain->backend->write(subdomain->engine, &box, values, NULL, error);
}

const hs_stepper_table hs_linear_explicit = {
    .layout = {{[HS_RAW_FIELD] = "field", [HS_RAW_PEAK] = "peak"}, HS_COMMON_SCALARS},
    .create = create,
    .destroy = destroy,
    .restore = restore,
    .describe = describe,
    .prepare = prepare,
    .advance = advance,
    .keep = keep,
    .interpolate = interpolate,
    .begin_read = begin_read,
    .end_read = end_read,
    .read_boxes = read_boxes,
    .couplers = couplers,
    .extremes = extremes,
    .write_box = write_box,
};
