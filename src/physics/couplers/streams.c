// A stream is a coolant that stores no heat. Its path is cut into *segments* where it crosses the grid's planes, and
// each face belongs to the segment that is nearest. With the capacity rate W = m c, and the conductance G between the
// coolant and a segment's cells, whose mean temperature is Tw,
//
//     T_out = Tw + (T_in - Tw) exp(-G / W).
//
// The faces see the coolant's mean temperature along the segment, for which their heat flow is exactly W (T_in -
// T_out). This is the effectiveness-NTU relation for a wall at one temperature (Kays and London, Compact Heat
// Exchangers, 1984), so the coolant never passes Tw, however long the segment or slow the flow.
#include "physics/coupler.h"

#include "base/scoped.h"
#include "base/sort.h"

#include <glib.h>

typedef HS_LIST(int64_t) key_list;

// Returns a number that rises along the path, and is the same within a segment. Raises `*reach` to the distance from
// the path.
static int64_t segment_key(const hs_grid *grid, const hs_stream *stream, const double position[3], double *reach) {
    int nearest_leg = 0;
    double least = INFINITY, nearest[3] = {0};
    for (int leg = 0; leg + 1 < stream->points; leg++) {
        const double *from = stream->path[leg], *to = stream->path[leg + 1];
        double along[3] = {0}, offset[3] = {0}, point[3] = {0}, distance = 0;
        for (int axis = 0; axis < grid->dimensions; axis++)
            along[axis] = to[axis] - from[axis], offset[axis] = position[axis] - from[axis];
        const double share = fmin(fmax(hs_dot(offset, along) / hs_dot(along, along), 0), 1);
        for (int axis = 0; axis < grid->dimensions; axis++) {
            point[axis] = from[axis] + share * along[axis];
            distance += (position[axis] - point[axis]) * (position[axis] - point[axis]);
        }
        if (distance < least) least = distance, nearest_leg = leg, memcpy(nearest, point, sizeof point);
    }
    *reach = fmax(*reach, sqrt(least));
    int64_t planes = 0; // that the leg has crossed
    for (int axis = 0; axis < grid->dimensions; axis++)
        planes +=
            llabs(hs_cell_at(grid, axis, nearest[axis]) - hs_cell_at(grid, axis, stream->path[nearest_leg][axis]));
    return ((int64_t)nearest_leg << 40) + planes;
}

// Only a segment that has faces gets a port.
static hs_status place_stream(hs_model *model, const hs_stream *stream, hs_error *error) {
    hs_coupling *coupling = &model->coupling;
    hs_condition *const first = model->conditions.items, *const end = first + model->conditions.count;
    double *reach = &coupling->stream_reaches[stream - model->problem->streams];
    HS_SCOPED(hs_list_free) key_list held = {0};
    HS_SCOPED(hs_list_free) key_list own = {0};
    for (const hs_condition *face = first; face < end; face++) {
        if (face->term->boundary->stream != stream) continue;
        HS_LIST_PUSH(held, segment_key(&model->mesh->grid, stream, face->position, reach), error);
        if (face->ordinal >= 0) HS_LIST_PUSH(own, held.items[held.count - 1], error);
    }
    HS_TRY(hs_comm_max(model->mesh->slab.comm, reach, 1, error));
    int64_t count = hs_sort_unique(own.items, own.count), next = 0;
    g_autofree void *gathered = NULL;
    HS_TRY(hs_comm_allgather(model->mesh->slab.comm, own.items, &count, sizeof *own.items, &gathered, error));
    int64_t *keys = gathered;
    count = hs_sort_unique(keys, count);
    if (!count)
        return HS_REJECT(error, &stream->origin,
                         "the stream touches no surface; give the boundary on its channel's walls to = \"%s\", and "
                         "check that this boundary has faces",
                         stream->name);
    for (hs_condition *face = first; face < end && next < held.count; face++) {
        if (face->term->boundary->stream != stream) continue;
        int64_t index = 0;
        HS_BISECT(index, count - 1, i, keys[i] < held.items[next]);
        face->fluid = coupling->ports + (int32_t)index, next++;
    }
    for (int32_t i = 0; i < count && hs_value_at(&stream->flow, NULL, 0) > 0; i++)
        HS_LIST_PUSH(coupling->links, ((hs_port_link){coupling->ports + i, HS_UNSET}), error);
    coupling->ports += (int32_t)count;
    return HS_OK;
}

static hs_status place(hs_model *model, hs_error *error) {
    const hs_problem *problem = model->problem;
    hs_coupling *coupling = &model->coupling;
    HS_POOL_NEW(&model->pool, coupling->first_segments, problem->stream_count + 1, error);
    HS_POOL_NEW(&model->pool, coupling->stream_reaches, problem->stream_count, error);
    for (int i = 0; i <= problem->stream_count; i++) {
        coupling->first_segments[i] = coupling->ports;
        if (i < problem->stream_count) HS_TRY(place_stream(model, &problem->streams[i], error));
    }
    return HS_OK;
}

static void start(const hs_model *model, const hs_coupler_state *state) {
    const int32_t *firsts = model->coupling.first_segments;
    for (int i = 0; i < model->problem->stream_count; i++) {
        const double inlet = hs_value_at(&model->problem->streams[i].inlet, NULL, 0);
        for (int32_t port = firsts[i]; port < firsts[i + 1]; port++) state->ports[port] = inlet;
    }
}

static hs_status solve_stream(hs_network *network, int index, hs_error *error) {
    const hs_stream *stream = &network->model->problem->streams[index];
    const int32_t *firsts = network->model->coupling.first_segments;
    double flow = 0, inlet = 0, rise = 0;
    HS_TRY(hs_network_value(network, &stream->flow, NULL, &flow, error));
    HS_TRY(hs_network_value(network, &stream->inlet, NULL, &inlet, error));
    const double capacity_rate = flow * stream->specific_heat;
    for (int32_t port = firsts[index]; port < firsts[index + 1]; port++) {
        double *mean = &network->state->ports[port];
        const double conductance = network->slopes[port], entering = inlet + rise;
        if (!(conductance > 0)) {
            *mean = entering;
            continue;
        }
        const double wall = *mean - network->flows[port] / conductance, units = conductance / capacity_rate;
        const double effectiveness = -expm1(-units);
        *mean = wall + (entering - wall) * (units > 0 ? effectiveness / units : 1);
        rise += effectiveness * (wall - entering);
    }
    network->state->readings[stream->reading] = inlet + rise;
    hs_ledger_rates(network)[HS_INTO_STREAMS] += network->state->readings[stream->reading + 1] = capacity_rate * rise;
    return HS_OK;
}

static hs_status solve(hs_network *network, hs_error *error) {
    for (int i = 0; i < network->model->problem->stream_count; i++) HS_TRY(solve_stream(network, i, error));
    return HS_OK;
}

const hs_coupler hs_streams_coupler = {.place = place, .start = start, .solve = solve};
