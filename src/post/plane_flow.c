#include "post/plane_flow.h"

#include "base/scoped.h"
#include "physics/boundary_values.h"
#include "post/fields.h"

#include <stdlib.h>

static const hs_zone_choice WHOLE_SOLID = {HS_UNSET, HS_UNSET, HS_UNSET};

hs_box hs_plane_flow_cells(const hs_mesh *mesh, const hs_plane *plane) {
    const hs_grid *grid = &mesh->grid;
    const int64_t reach = mesh->cuts.cells.count ? HS_PLANE_REACH : 1;
    hs_box box = {{0}, {1, 1, 1}};
    for (int axis = 0; axis < grid->dimensions; axis++) {
        const bool is_across = axis == plane->axis;
        box.low[axis] = hs_cell_at(grid, axis, is_across ? plane->position : plane->within.from[axis]) - reach;
        box.high[axis] = hs_cell_at(grid, axis, is_across ? plane->position : plane->within.to[axis]) + reach + 1;
        if (is_across && grid->periodic[axis]) continue;
        const bool wraps = grid->periodic[axis] && (box.low[axis] < 0 || box.high[axis] > grid->cells[axis]);
        box.low[axis] = wraps ? 0 : hs_max(box.low[axis], 0);
        box.high[axis] = wraps ? grid->cells[axis] : hs_min(box.high[axis], grid->cells[axis]);
    }
    return box;
}

// ---- The weights.

typedef struct {
    const hs_model *model;
    hs_plane_flow *flow;
    hs_boxer *boxer;
    hs_plane plane; // moved by whole periods, to where the present layer sees it
    bool is_last_layer;
    hs_plane_shares own[HS_PIECE]; // of the present piece's cells
} weigher;

static hs_status add_piece(const weigher *all, const hs_term_walk *at, const double *weights) {
    hs_error *error = all->boxer->cutter.error;
    bool counts = false;
    for (int32_t i = 0; i < at->piece.count; i++) counts |= weights[i] != 0;
    if (!counts) return HS_OK;
    HS_LIST_PUSH(all->flow->pieces, ((hs_flow_piece){*at, all->flow->weights.count}), error);
    for (int32_t i = 0; i < at->piece.count; i++) HS_LIST_PUSH(all->flow->weights, weights[i], error);
    return HS_OK;
}

// Weighs the heat that enters each cell from the next one along an axis.
static hs_status weigh_links(const weigher *all, hs_span piece, int axis) {
    const hs_mesh *mesh = all->model->mesh;
    double weights[HS_PIECE] = {0};
    for (int32_t i = 0; i < piece.count; i++) {
        hs_index next = hs_index_of(&mesh->grid, piece.row, piece.x + i);
        const int64_t index = next.at[axis];
        next.at[axis] = hs_neighbour_index(&mesh->grid, index, 2 * axis + 1);
        if (next.at[axis] < 0) continue;
        hs_plane plane = all->plane;
        if (axis == plane.axis && next.at[axis] <= index) plane.position -= mesh->problem->domain.size[axis];
        hs_plane_shares beyond;
        HS_TRY(hs_plane_divide_solid(all->boxer, &plane, WHOLE_SOLID, next, &beyond));
        weights[i] = (beyond.below - all->own[i].below) * (beyond.in_line + all->own[i].in_line) / 2;
    }
    return add_piece(all, &(hs_term_walk){piece, .side = 2 * axis + 1, .model = all->model}, weights);
}

// `first` is the x index of the cell that all->own starts with.
static hs_status weigh_term(const weigher *all, const hs_term_walk *at, int32_t first) {
    const hs_mesh *mesh = all->model->mesh;
    double weights[HS_PIECE];
    hs_term_weights(at, weights);
    for (int32_t i = 0; i < at->piece.count; i++) {
        const hs_index cell = hs_index_of(&mesh->grid, at->piece.row, at->piece.x + i);
        const hs_zone_choice heated = {at->term->region, HS_UNSET, HS_UNSET};
        const double below = all->own[at->piece.x + i - first].below;
        hs_plane_shares shares;
        HS_TRY(at->condition ? hs_plane_divide_patch(all->boxer, &all->plane, at->patch, cell, &shares)
                             : hs_plane_divide_solid(all->boxer, &all->plane, heated, cell, &shares));
        const bool is_over_volume =
            !at->condition || (at->side != HS_CUT_SIDE && at->side / 2 >= mesh->grid.dimensions);
        weights[i] *= is_over_volume ? (shares.below - below) * shares.in_line : shares.both - below * shares.in_line;
    }
    return add_piece(all, at, weights);
}

static hs_status weigh_piece(weigher *all, hs_span piece) {
    const hs_grid *grid = &all->model->mesh->grid;
    for (int32_t i = 0; i < piece.count; i++)
        HS_TRY(hs_plane_divide_solid(all->boxer, &all->plane, WHOLE_SOLID, hs_index_of(grid, piece.row, piece.x + i),
                                     &all->own[i]));
    for (int axis = 0; axis < grid->dimensions; axis++)
        if (axis != all->plane.axis || !all->is_last_layer) HS_TRY(weigh_links(all, piece, axis));
    HS_WALK_TERMS(at, all->model, piece) HS_TRY(weigh_term(all, &at, piece.x));
    return HS_OK;
}

static hs_status weigh_row(weigher *all, hs_span row) {
    const hs_spans *solid = &all->model->mesh->solid.spans;
    for (hs_range among = HS_SPANS_IN_ROW(*solid, row.row); among.low < among.high; among.low++) {
        const hs_span span = hs_span_clip(solid->items[among.low], row);
        for (int64_t done = 0; done < span.count; done += HS_PIECE) HS_TRY(weigh_piece(all, hs_span_piece(span, done)));
    }
    return HS_OK;
}

hs_status hs_plane_flow_create(const hs_model *model, const hs_plane *plane, hs_box part, hs_plane_flow *flow,
                               hs_error *error) {
    const hs_grid *grid = &model->mesh->grid;
    const int axis = plane->axis;
    HS_SCOPED(hs_boxer_free) hs_boxer boxer = hs_boxer_start(model->mesh, error);
    weigher all = {model, flow, &boxer, .plane = *plane};
    for (int64_t layer = part.low[axis]; layer < part.high[axis]; layer++) {
        hs_box box = part;
        box.low[axis] = hs_wrapped_index(grid, axis, layer);
        box.high[axis] = box.low[axis] + 1;
        const int64_t periods = (layer - box.low[axis]) / grid->cells[axis];
        all.plane.position = plane->position - (double)periods * model->problem->domain.size[axis];
        all.is_last_layer = layer + 1 == part.high[axis];
        for (int64_t z = box.low[2]; z < box.high[2]; z++)
            for (int64_t y = box.low[1]; y < box.high[1]; y++)
                HS_TRY(weigh_row(&all, (hs_span){hs_row_of(grid, (hs_index){{0, y, z}}), (int32_t)box.low[0],
                                                 (int32_t)(box.high[0] - box.low[0])}));
    }
    return HS_OK;
}

void hs_plane_flow_free(hs_plane_flow *flow) {
    free(flow->pieces.items);
    free(flow->weights.items);
}

// ---- The heat of a frame.

static hs_status read_patch(const hs_term_walk *at, hs_snapshot *snapshot, double *inflows, hs_error *error) {
    if (at->condition->channel >= 0) HS_TRY(hs_exchange_update(at->model, snapshot, at->condition->channel, error));
    hs_exchange exchanges[HS_PIECE];
    hs_fields_exchanges(snapshot, at, exchanges);
    hs_snapshot_offsets(at->model, snapshot, at->piece, inflows);
    for (int32_t i = 0; i < at->piece.count; i++) inflows[i] = hs_exchange_inflow(exchanges[i], inflows[i]);
    return HS_OK;
}

static hs_status read_source(const hs_term_walk *at, const hs_snapshot *snapshot, double *powers, hs_error *error) {
    const hs_model *model = at->model;
    const hs_stage_times when = hs_instant(snapshot->state.time);
    hs_boundary_values values;
    HS_TRY(hs_term_values_at(at->term, NULL, &when, &values, error));
    for (int32_t i = 0; i < at->piece.count; i++) {
        const hs_index cell = hs_index_of(&model->mesh->grid, at->piece.row, at->piece.x + i);
        const double temperature = hs_snapshot_temperature(model, snapshot, hs_cell_number(&model->mesh->grid, cell));
        double position[3];
        hs_cell_anchor(model->mesh, cell, position);
        powers[i] = hs_value_is_mixed(at->term->coefficient)
                        ? hs_value_at_temperature(at->term->coefficient, position, snapshot->state.time, temperature)
                        : hs_law_at(&values.law, model->problem->knots.items, temperature).value;
    }
    return HS_OK;
}

hs_status hs_plane_flow_read(const hs_plane_flow *flow, hs_snapshot *snapshot, double *watts, hs_error *error) {
    *watts = 0;
    for (int64_t k = 0; k < flow->pieces.count; k++) {
        const hs_term_walk *at = &flow->pieces.items[k].at;
        const double *weights = flow->weights.items + flow->pieces.items[k].first_weight;
        double values[HS_PIECE], areas[HS_PIECE];
        if (at->term)
            HS_TRY(at->condition ? read_patch(at, snapshot, values, error) : read_source(at, snapshot, values, error));
        else
            hs_fields_inflows(at->model, snapshot, at->piece, at->side, values, areas);
        for (int32_t i = 0; i < at->piece.count; i++) *watts += weights[i] * values[i] * (at->term ? 1 : areas[i]);
    }
    return HS_OK;
}
