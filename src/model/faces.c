#include "model/faces.h"

#include "model/conduction.h"
#include "model/exchange.h"
#include "model/history.h"

#include <stdlib.h>

// What lies beyond an exposed face is given as a void's owner, or as this.
enum { DOMAIN_EDGE = -1 };
enum { SCANNED_BINS = 1000000 };

typedef HS_LIST(int32_t) condition_list;

typedef struct {
    hs_model *model;
    condition_list *shared; // by boundary: its conditions, if they do not depend on position
    bool named_sides[HS_SIDES], named_voids;
} lister;

static bool names(const hs_boundary *boundary, int side, int beyond) {
    if (beyond == DOMAIN_EDGE) return boundary->sides[side];
    for (int i = 0; i < boundary->void_count; i++)
        if (boundary->voids[i] + 1 == beyond) return true;
    return boundary->every_void;
}

static bool lies_within(const hs_domain *domain, const hs_bounds *bounds, const double position[3]) {
    for (int axis = 0; axis < domain->dimensions; axis++) {
        const double tolerance = hs_tolerance(domain, axis);
        if (position[axis] < bounds->from[axis] - tolerance || position[axis] > bounds->to[axis] + tolerance)
            return false;
    }
    return true;
}

static hs_status note_overlap(hs_model *model, int earlier, int later, hs_error *error) {
    model->surfaces[earlier].faces_lost++;
    for (int64_t i = model->overlaps.count - 1; i >= 0; i--) {
        hs_overlap *overlap = &model->overlaps.items[i];
        if (overlap->earlier == earlier && overlap->later == later) {
            overlap->faces++;
            return HS_OK;
        }
    }
    HS_LIST_PUSH(model->overlaps, ((hs_overlap){earlier, later, 1}), error);
    return HS_OK;
}

static hs_status add_condition(hs_model *model, hs_condition condition, hs_error *error) {
    const hs_boundary *boundary = &model->problem->boundaries[condition.boundary];
    if (model->conditions.count == INT32_MAX)
        return HS_REJECT(error, &boundary->origin, "more than %d faces have values of their own", INT32_MAX);
    // The run may never be at the nominal temperature, so a value need not be allowed there.
    const hs_problem *problem = model->problem;
    const hs_status status = hs_exchange_at(problem, &condition, 0, problem->nominal, &condition.steady, error);
    if (!boundary->convection.of_temperature) HS_TRY(status);
    condition.highest_conductance = condition.steady.conductance;
    condition.channel = -1;
    condition.rank = model->surfaces[condition.boundary].conditions++;
    if (hs_boundary_of_time(boundary) || condition.nonlinear) {
        condition.steady = (hs_exchange){
            .conductance = boundary->convection.of_time || condition.nonlinear ? 0 : condition.steady.conductance};
        condition.channel = model->varying.count;
        HS_LIST_PUSH(model->varying, (int32_t)model->conditions.count, error);
    }
    HS_LIST_PUSH(model->conditions, condition, error);
    return HS_OK;
}

static hs_status find_condition(lister *list, const hs_condition *wanted, int32_t *index, hs_error *error) {
    hs_model *model = list->model;
    condition_list *shared = &list->shared[wanted->boundary];
    for (int64_t i = shared->count - 1; i >= 0 && !wanted->nonlinear; i--) {
        *index = shared->items[i];
        if (model->conditions.items[*index].resistance == wanted->resistance) return HS_OK;
    }
    *index = (int32_t)model->conditions.count;
    HS_TRY(add_condition(model, *wanted, error));
    if (!wanted->nonlinear && !hs_boundary_of_position(&model->problem->boundaries[wanted->boundary]))
        HS_LIST_PUSH(*shared, *index, error);
    return HS_OK;
}

static hs_status add_to_runs(hs_model *model, hs_face_run face, hs_error *error) {
    hs_face_run *last = model->faces.count ? &model->faces.items[model->faces.count - 1] : NULL;
    if (last && last->span.row == face.span.row && last->span.x + last->span.count == face.span.x &&
        last->side == face.side && last->condition == face.condition)
        last->span.count++;
    else
        HS_LIST_PUSH(model->faces, face, error);
    return HS_OK;
}

static hs_status add_face(lister *list, hs_index cell, int side, int beyond, hs_error *error) {
    hs_model *model = list->model;
    const hs_problem *problem = model->problem;
    const hs_grid *grid = &model->grid;
    hs_condition condition = {.boundary = HS_UNSET};
    hs_face_centre(grid, cell, side, condition.position);
    for (int i = problem->boundary_count - 1; i >= 0; i--) {
        const hs_boundary *boundary = &problem->boundaries[i];
        if (!names(boundary, side, beyond) || !lies_within(&problem->domain, &boundary->within, condition.position))
            continue;
        if (condition.boundary == HS_UNSET)
            condition.boundary = i;
        else
            HS_TRY(note_overlap(model, i, condition.boundary, error));
    }
    if (condition.boundary == HS_UNSET) return HS_OK;

    condition.cell = hs_number_of(grid, cell);
    const int material = hs_material_at(model, condition.cell);
    condition.material = (int16_t)material;
    condition.axis = (int16_t)(side / 2);
    condition.nonlinear = hs_boundary_is_nonlinear(&problem->boundaries[condition.boundary]) ||
                          problem->materials[material].varying[side / 2].of_temperature;
    condition.resistance = hs_half_resistance(model, material, side / 2, cell.at[side / 2]);
    hs_face_run face = {{hs_row_of(grid, cell), (int32_t)cell.at[0], 1}, side, 0};
    const double area = hs_face_area(grid, cell, side);
    condition.area_per_capacity = area / (problem->materials[material].capacity * hs_column_factor(grid, cell.at[0]) *
                                          hs_row_factor(grid, face.span.row));
    HS_TRY(find_condition(list, &condition, &face.condition, error));
    model->surfaces[condition.boundary].faces++;
    model->surfaces[condition.boundary].area += area;
    return add_to_runs(model, face, error);
}

// The faces on one side of a span of solid cells.
static hs_status list_side(lister *list, hs_span solid, int side, hs_error *error) {
    const hs_model *model = list->model;
    const int axis = side / 2;
    if (axis == 0) solid = (hs_span){solid.row, side ? solid.x + solid.count - 1 : solid.x, 1};
    hs_index cell = hs_index_of(&model->grid, solid.row, solid.x), next = cell;
    next.at[axis] = hs_beyond(&model->grid, cell.at[axis], side);
    const bool at_edge = next.at[axis] < 0;
    if (at_edge ? !list->named_sides[side] : !list->named_voids) return HS_OK;

    for (int32_t i = 0; i < solid.count; i++, cell.at[0]++, next.at[0]++) {
        const int beyond = at_edge ? DOMAIN_EDGE : hs_owner_at(model, hs_number_of(&model->grid, next));
        if (at_edge || model->owner_materials[beyond] == HS_VOID) HS_TRY(add_face(list, cell, side, beyond, error));
    }
    return HS_OK;
}

// Values of both position and time are too many to scan them all, so each face is tried at some times, and some faces
// at all times.
static hs_status try_times(hs_model *model, const hs_condition *condition, hs_error *error) {
    const hs_problem *problem = model->problem;
    const hs_value *convection = &problem->boundaries[condition->boundary].convection;
    double *highest = &model->surfaces[condition->boundary].highest_convection;
    const int64_t times = hs_min(hs_max(2000000 / model->varying.count, 4), 1024);
    for (int64_t i = 1; i <= times; i++) {
        const double time = problem->time.end * (double)i / (double)times;
        hs_exchange exchange;
        HS_TRY(hs_exchange_between(problem, condition, time, time, &exchange, error));
        if (convection->of_time) *highest = fmax(*highest, hs_value_at(convection, condition->position, time));
    }
    return HS_OK;
}

static void note_highest(void *context, const hs_condition *condition, hs_extent extent) {
    hs_surface *surface = (hs_surface *)context + condition->boundary;
    surface->highest_convection = fmax(surface->highest_convection, extent.highest);
}

// The step must suit the highest convection of the run. Where that travels, any face of the boundary may meet it.
static hs_status find_highest_conductances(hs_model *model, hs_error *error) {
    const double end = model->problem->time.end;
    for (int i = 0; i < model->problem->boundary_count; i++) {
        const hs_history history = {&model->problem->boundaries[i].convection, NULL, end, 1e-7 * end};
        if (history.value->of_position && !history.value->of_temperature)
            hs_history_of_faces(model, i, history, SCANNED_BINS, note_highest, model->surfaces);
    }
    for (int64_t i = 0; i < model->varying.count; i++) {
        const hs_condition *condition = &model->conditions.items[model->varying.items[i]];
        if (!condition->nonlinear && hs_boundary_of_position(&model->problem->boundaries[condition->boundary]))
            HS_TRY(try_times(model, condition, error));
    }
    for (int64_t i = 0; i < model->varying.count; i++) {
        hs_condition *condition = &model->conditions.items[model->varying.items[i]];
        const hs_value *convection = &model->problem->boundaries[condition->boundary].convection;
        if (!convection->of_time || convection->of_temperature) continue;
        const double highest =
            convection->of_position ? model->surfaces[condition->boundary].highest_convection : convection->highest;
        condition->highest_conductance =
            fmax(condition->highest_conductance, hs_film_conductance(highest, condition->resistance));
    }
    return HS_OK;
}

static hs_status list_faces(lister *list, hs_error *error) {
    hs_model *model = list->model;
    for (int i = 0; i < model->problem->boundary_count; i++) {
        const hs_boundary *boundary = &model->problem->boundaries[i];
        for (int side = 0; side < HS_SIDES; side++) list->named_sides[side] |= boundary->sides[side];
        list->named_voids |= boundary->every_void || boundary->void_count > 0;
    }
    for (int64_t first = 0, end = 0; first < model->solid.spans.count; first = end) {
        const hs_span *spans = model->solid.spans.items;
        while (end < model->solid.spans.count && spans[end].row == spans[first].row) end++;
        for (int side = 0; side < HS_SIDES; side++)
            for (int64_t i = first; i < end; i++) HS_TRY(list_side(list, spans[i], side, error));
    }
    return find_highest_conductances(model, error);
}

hs_status hs_faces_list(hs_model *model, hs_error *error) {
    const int count = model->problem->boundary_count;
    lister list = {.model = model};
    HS_POOL_NEW(&model->pool, model->surfaces, count, error);
    HS_POOL_NEW(&model->pool, list.shared, count, error);
    const hs_status status = list_faces(&list, error);
    for (int i = 0; i < count; i++) free(list.shared[i].items);
    return status;
}

// The first of a row's runs that reaches cell `x` on this side, or lies beyond it.
static int64_t find_run(const hs_face_run *runs, hs_range among, int side, int32_t x) {
    while (among.low < among.high) {
        const int64_t middle = among.low + (among.high - among.low) / 2;
        const hs_face_run *run = &runs[middle];
        if (run->side < side || (run->side == side && run->span.x + run->span.count <= x))
            among.low = middle + 1;
        else
            among.high = middle;
    }
    return among.low;
}

void hs_faces_visit(const hs_model *model, hs_span cells, hs_face_visitor *visit, void *context) {
    const hs_face_run *runs = model->faces.items;
    const hs_range row = HS_SPANS_IN_ROW(model->faces, cells.row);
    for (int side = 0; side < HS_SIDES; side++)
        for (int64_t i = find_run(runs, row, side, cells.x);
             i < row.high && runs[i].side == side && runs[i].span.x < cells.x + cells.count; i++)
            visit(context, &runs[i], hs_span_clip(runs[i].span, cells));
}
