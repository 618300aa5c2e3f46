#include "solve/load_batch.h"

#include "physics/boundary_values.h"
#include "physics/exchange.h"
#include "physics/gaussian.h"
#include "solve/step_ramp.h"

#include <stdlib.h>
#include <string.h>

enum { FULL_BYTES = 8 << 20 };

// The state that is kept between steps for one Gaussian source.
typedef struct {
    hs_gaussian_weights spread;
    hs_spot spot;   // the back end's form of `spread`, at its present position
    int64_t listed; // the spread's count of moves when the batch last listed its weights, or -1
} gaussian_state;

struct hs_load_batch {
    const hs_lowering *lowering;
    const hs_channels *assigned;
    hs_pool pool;
    gaussian_state *gaussians; // by term
    HS_LIST(hs_channel) channels;
    HS_LIST(hs_face_channel) faces;
    hs_face_channel *unlit_faces; // those of the last step, without any beam's flux
    bool faces_of_time;
    HS_LIST(hs_spot) spots;
    HS_LIST(int64_t) first_spots;
    HS_LIST(double) weights;
};

static hs_status create_gaussian_states(hs_load_batch *batch, hs_error *error) {
    const hs_model *model = batch->lowering->model;
    HS_POOL_NEW(&batch->pool, batch->gaussians, model->term_count, error);
    for (int i = 0; i < model->term_count; i++)
        if (model->terms[i].gaussian)
            HS_TRY(
                hs_gaussian_weights_create(model, &model->terms[i], &batch->pool, &batch->gaussians[i].spread, error));
    return HS_OK;
}

hs_status hs_load_batch_create(const hs_lowering *lowering, const hs_channels *channels, hs_load_batch **batch,
                               hs_error *error) {
    bool varies = channels->count || channels->faces.count;
    HS_EACH_TERM(lowering->model, term) varies |= term->gaussian != NULL;
    *batch = NULL;
    if (!varies) return HS_OK;

    hs_load_batch *created = calloc(1, sizeof *created);
    if (!created) return HS_OUT_OF_MEMORY(error);
    created->lowering = lowering;
    created->assigned = channels;
    const hs_status status = create_gaussian_states(created, error);
    if (status == HS_OK)
        *batch = created;
    else
        hs_load_batch_destroy(created);
    return status;
}

void hs_load_batch_destroy(hs_load_batch *batch) {
    if (!batch) return;
    free(batch->channels.items);
    free(batch->faces.items);
    free(batch->spots.items);
    free(batch->first_spots.items);
    free(batch->weights.items);
    hs_pool_free(&batch->pool);
    free(batch);
}

void hs_load_batch_clear(hs_load_batch *batch) {
    batch->channels.count = batch->spots.count = batch->first_spots.count = batch->weights.count = 0;
    if (batch->assigned->faces_vary) batch->faces.count = 0;
    for (int i = 0; i < batch->lowering->model->term_count; i++) batch->gaussians[i].listed = -1;
}

// The step was chosen for the highest convection that sampling found. Fails if a higher one now makes it unstable.
static hs_status check_stable(const hs_lowering *lowering, const hs_condition *condition, double conductance,
                              double time, hs_error *error) {
    const hs_problem *problem = lowering->model->problem;
    const double excess =
        (conductance - condition->highest_conductance * (1 + 1e-9)) * hs_area_per_capacity(lowering->model, condition);
    // A boundary face adds half its conductance to the stability limit, and all six faces of a cell may peak together.
    if (excess <= 0 || lowering->step * (1 / lowering->model->limits.stable + excess * HS_SIDES / 2) <= 1) return HS_OK;
    hs_error_set(error, &condition->term->coefficient->origin,
                 "at t = %g %s it peaks above what the step was chosen for; give a shorter time.step",
                 time / problem->units.time, problem->units.time_name);
    return HS_FAILED;
}

// A condition that depends on position has a single face, which may lie in another of the rank's windows.
static bool acts_on_window(const hs_lowering *lowering, const hs_condition *condition) {
    const hs_slab *slab = &lowering->model->mesh->slab;
    if (!slab->comm || !condition->term->of_position) return true;
    const int64_t index = condition->cell / slab->layer_cells - lowering->window.first[slab->axis];
    return (index + slab->layers) % slab->layers < lowering->window.cells[slab->axis];
}

static hs_status set_boundary_channel(const hs_lowering *lowering, const hs_condition *condition, double from,
                                      double to, hs_channel *channel, hs_error *error) {
    *channel = (hs_channel){0};
    if (!acts_on_window(lowering, condition)) return HS_OK;
    hs_exchange mean;
    HS_TRY(hs_exchange_between(condition, from, to, &mean, error));
    const double gain = hs_exchange_inflow_at_reference(mean, lowering->reference, lowering->model->problem->precision);
    *channel = (hs_channel){lowering->step * gain, lowering->step * (mean.conductance - condition->steady.conductance),
                            mean.conductance};
    return check_stable(lowering, condition, mean.conductance, from, error);
}

static hs_status set_face_channel(const hs_condition *condition, const hs_stage_times *when, hs_face_channel *face,
                                  hs_error *error) {
    hs_boundary_values around;
    HS_TRY(hs_term_values_at(condition->term, condition, when, &around, error));
    *face = (hs_face_channel){.ambient = around.ambient}; // each face's term has its own resistance
    memcpy(face->coefficients, around.coefficients, sizeof face->coefficients);
    return HS_OK;
}

// A face channel whose values are constant is evaluated only once.
static hs_status add_face_channels(hs_load_batch *batch, const hs_stage_times *when, hs_error *error) {
    const int64_t count = batch->assigned->faces.count;
    const bool is_first = !batch->unlit_faces;
    if (is_first) HS_POOL_NEW(&batch->pool, batch->unlit_faces, count, error);
    for (int64_t i = 0; i < count && (is_first || batch->faces_of_time); i++) {
        const hs_condition *condition = batch->assigned->faces.items[i];
        batch->faces_of_time |= condition->term->of_time;
        if (is_first || condition->term->of_time)
            HS_TRY(set_face_channel(condition, when, &batch->unlit_faces[i], error));
    }
    HS_LIST_RESERVE(batch->faces, batch->faces.count + count, error);
    memcpy(batch->faces.items + batch->faces.count, batch->unlit_faces, (size_t)count * sizeof(hs_face_channel));
    batch->faces.count += count;
    return HS_OK;
}

// Appends the Gaussian's weights along one axis of the window to the batch. On a periodic axis the weights cover the
// whole window, so the zeros at both ends are trimmed.
static hs_status list_weights(hs_load_batch *batch, const hs_gaussian *gaussian, gaussian_state *state, int axis,
                              hs_error *error) {
    const hs_window *window = &batch->lowering->window;
    const double *weights = state->spread.weights[axis];
    const bool spreads = axis < gaussian->axes, wraps = spreads && batch->lowering->model->mesh->grid.periodic[axis];
    hs_range cells = wraps ? (hs_range){0, window->cells[axis]} : state->spread.cells[axis];
    if (spreads && !wraps)
        cells = (hs_range){hs_max(cells.low - window->first[axis], 0),
                           hs_min(cells.high - window->first[axis], window->cells[axis])};
    while (wraps && cells.low < cells.high && weights[hs_window_grid_index(window, axis, cells.low)] == 0) cells.low++;
    while (wraps && cells.low < cells.high && weights[hs_window_grid_index(window, axis, cells.high - 1)] == 0)
        cells.high--;

    state->spot.low[axis] = (int32_t)cells.low;
    state->spot.high[axis] = (int32_t)cells.high;
    state->spot.weights[axis] = batch->weights.count;
    for (int64_t i = cells.low; i < cells.high; i++)
        HS_LIST_PUSH(batch->weights, weights[spreads ? hs_window_grid_index(window, axis, i) : i], error);
    return HS_OK;
}

static bool is_in_window(const hs_spot *spot) {
    return spot->low[0] < spot->high[0] && spot->low[1] < spot->high[1] && spot->low[2] < spot->high[2];
}

// Gives the part of a beam that enters a face between two times, apart from through its face channel.
static hs_status find_entering_share(const hs_condition *condition, const hs_sweep *sweep, double *share,
                                     hs_error *error) {
    *share = !condition;
    if (!condition || condition->nonlinear) return HS_OK;
    hs_exchange mean = condition->steady;
    if (condition->term->coefficient->of_time)
        HS_TRY(hs_exchange_between(condition, sweep->from, sweep->to, &mean, error));
    *share = hs_entering_share(mean.conductance, condition->resistance);
    return HS_OK;
}

// Adds what a Gaussian's receivers get beyond its spot, in one part of a sweep, to the channels of the batch's last
// step.
static hs_status heat_receivers(hs_load_batch *batch, const hs_term *term, const hs_sweep *sweep, hs_error *error) {
    const hs_model *model = batch->lowering->model;
    const hs_channels *assigned = batch->assigned;
    const hs_gaussian_weights *spread = sweep->spread;
    const double power = sweep->power / sweep->parts;
    hs_channel *channels = batch->channels.items + (batch->channels.count - assigned->count);
    for (const int32_t *index = spread->reached; index < spread->reached + spread->reached_count; index++) {
        const hs_receiver *receiver = &term->footprint->receivers.items[*index];
        const hs_condition *condition = receiver->condition;
        const int64_t channel = assigned->of_receiver[term - model->terms][*index];
        const bool is_nonlinear = condition && condition->nonlinear;
        if (channel < 0 && !is_nonlinear) continue;
        const double on_top = hs_share_on_top(model, spread, receiver), incident = on_top + spread->deposited[*index];
        double entering = 0;
        HS_TRY(find_entering_share(condition, sweep, &entering, error));
        if (channel >= 0)
            channels[channel].gain +=
                batch->lowering->step * power * (incident * entering - on_top * term->footprint->top_share);
        if (!is_nonlinear) continue;
        const int64_t face = batch->faces.count - assigned->faces.count + assigned->of_condition[condition->channel];
        batch->faces.items[face].coefficients[HS_LAW_flux] += power * incident / receiver->area;
    }
    return HS_OK;
}

// A Gaussian that moves far in one step is split into several spots along its path.
static hs_status add_gaussian_spots(hs_load_batch *batch, const hs_term *term, double from, double to, double *energy,
                                    hs_error *error) {
    const hs_model *model = batch->lowering->model;
    gaussian_state *state = &batch->gaussians[term - model->terms];
    hs_sweep sweep =
        hs_sweep_start(model, term->gaussian, term->coefficient, &state->spread, from, to, HS_MOST_SWEEP_PARTS);
    if (sweep.parts == 1) sweep.lag = hs_step_ramp_lag(model, batch->lowering->step);
    while (hs_sweep_next(&sweep, error)) {
        if (state->spread.share <= 0) continue;
        for (int axis = 0; axis < 3 && state->listed != state->spread.moves; axis++)
            HS_TRY(list_weights(batch, term->gaussian, state, axis, error));
        state->listed = state->spread.moves;
        state->spot.beam = hs_is_beam(model, term->gaussian);
        state->spot.power = hs_lowering_scale(model) * sweep.power / sweep.parts * term->footprint->top_share;
        if (is_in_window(&state->spot) && state->spot.power != 0) HS_LIST_PUSH(batch->spots, state->spot, error);
        HS_TRY(heat_receivers(batch, term, &sweep, error));
        *energy += batch->lowering->step * state->spread.share * sweep.power / sweep.parts;
    }
    return sweep.status;
}

hs_status hs_load_batch_add_step(hs_load_batch *batch, double from, double to, double *energy, hs_error *error) {
    const hs_model *model = batch->lowering->model;
    const hs_channels *assigned = batch->assigned;
    const hs_stage_times when = hs_whole_step(from, to);
    HS_LIST_RESERVE(batch->channels, batch->channels.count + assigned->count + 1, error);
    hs_channel *channels = batch->channels.items + batch->channels.count;
    batch->channels.count += assigned->count;
    memset(channels + assigned->linear.count, 0, (size_t)(assigned->count - assigned->linear.count) * sizeof *channels);
    for (int64_t i = 0; i < assigned->linear.count; i++)
        HS_TRY(set_boundary_channel(batch->lowering, assigned->linear.items[i], from, to, &channels[i], error));
    const bool has_faces = batch->faces.count && !assigned->faces_vary;
    if (!has_faces && assigned->faces.count) HS_TRY(add_face_channels(batch, &when, error));
    if (!batch->first_spots.count) HS_LIST_PUSH(batch->first_spots, 0, error);
    HS_EACH_TERM(model, term) {
        const int64_t channel = assigned->of_source[term - model->terms];
        if (term->gaussian) HS_TRY(add_gaussian_spots(batch, term, from, to, energy, error));
        if (channel < 0) continue;
        double power = 0;
        HS_TRY(hs_value_at_stage(term->coefficient, NULL, &when, &power, error));
        power *= hs_control_factor(model->problem, batch->lowering->couplers, term->control);
        channels[channel] = (hs_channel){.gain = batch->lowering->step * power};
        *energy += batch->lowering->step * power * term->total;
    }
    HS_LIST_PUSH(batch->first_spots, batch->spots.count, error);
    return HS_OK;
}

bool hs_load_batch_is_full(const hs_load_batch *batch) {
    const size_t faces = batch->assigned->faces_vary ? (size_t)batch->faces.count : 0;
    return (size_t)batch->channels.count * sizeof(hs_channel) + faces * sizeof(hs_face_channel) +
               (size_t)batch->spots.count * sizeof(hs_spot) +
               (size_t)(batch->weights.count + batch->first_spots.count) * sizeof(double) >=
           FULL_BYTES;
}

hs_step_loads hs_load_batch_view(const hs_load_batch *batch) {
    return (hs_step_loads){batch->channels.items, batch->faces.items,
                           batch->spots.items,    batch->spots.count ? batch->first_spots.items : NULL,
                           batch->weights.items,  batch->weights.count,
                           batch->lowering->step};
}
