// Spans of solid cells that touch are joined into sets.
#include "model/anchors.h"

#include "model/surroundings.h"

typedef struct {
    const hs_model *model;
    int64_t *leaders; // by span; one more stands for the outside
    bool *anchored;
} sets;

static int64_t leader_of(const sets *all, int64_t span) {
    while (all->leaders[span] != span) span = all->leaders[span] = all->leaders[all->leaders[span]];
    return span;
}

static void join(const sets *all, int64_t first, int64_t second) {
    all->leaders[leader_of(all, first)] = leader_of(all, second);
}

// The spans that share a cell with `cells`.
static hs_range spans_at(const sets *all, hs_span cells) {
    const hs_span *spans = all->model->outline.items;
    const hs_range row = HS_SPANS_IN_ROW(all->model->outline, cells.row);
    int64_t low = row.low;
    for (int64_t high = row.high; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (spans[middle].x + spans[middle].count <= cells.x)
            low = middle + 1;
        else
            high = middle;
    }
    int64_t end = low;
    while (end < row.high && spans[end].x < cells.x + cells.count) end++;
    return (hs_range){low, end};
}

static void join_cells(const sets *all, int64_t span, hs_span cells) {
    for (hs_range spans = spans_at(all, cells); spans.low < spans.high; spans.low++) join(all, spans.low, span);
}

static void anchor_cells(const sets *all, hs_span cells) {
    for (hs_range spans = spans_at(all, cells); spans.low < spans.high; spans.low++) all->anchored[spans.low] = true;
}

static void either(void *into, const void *later) {
    *(bool *)into |= *(const bool *)later;
}

static void join_neighbours(const sets *all, int64_t index) {
    const hs_grid *grid = &all->model->grid;
    const hs_span span = all->model->outline.items[index];
    for (int axis = 0; axis < grid->dimensions; axis++) {
        hs_index next = hs_index_of(grid, span.row, axis ? span.x : span.x + span.count - 1);
        next.at[axis] = hs_beyond(grid, next.at[axis], 2 * axis + 1);
        if (next.at[axis] >= 0)
            join_cells(all, index, (hs_span){hs_row_of(grid, next), (int32_t)next.at[0], axis ? span.count : 1});
    }
}

static bool is_anchor(const hs_problem *problem, const hs_condition *condition) {
    const hs_boundary *boundary = &problem->boundaries[condition->boundary];
    return boundary->temperature.kind != HS_VALUE_ABSENT || boundary->convection.of_temperature ||
           hs_value_at(&boundary->convection, condition->position, 0) > 0 ||
           hs_value_at(&boundary->emissivity, condition->position, 0) > 0;
}

// The region that gave a cell its material, or else the last that holds it.
static const hs_region *region_at(const hs_model *model, hs_span cell) {
    const int owner = hs_owner_at(model, cell.row * model->grid.cells[0] + cell.x);
    if (owner) return &model->problem->regions[owner - 1];
    for (int i = model->problem->region_count - 1; i >= 0; i--) {
        const hs_range row = HS_SPANS_IN_ROW(model->regions[i].spans, cell.row);
        for (int64_t k = row.low; k < row.high; k++)
            if (hs_span_clip(model->regions[i].spans.items[k], cell).count > 0) return &model->problem->regions[i];
    }
    return NULL;
}

static hs_status reject_loose(const sets *all, int64_t first, hs_error *error) {
    const hs_model *model = all->model;
    const hs_span *spans = model->outline.items;
    const hs_region *region = NULL;
    for (int64_t i = first; i < model->outline.count && hs_owns_row(model, spans[i].row) && !region; i++)
        if (leader_of(all, i) == leader_of(all, first)) region = region_at(model, spans[i]);
    return HS_REJECT(error, region ? &region->origin : &model->problem->domain.origin,
                     "the solid %s%s%sat %s has no path to a fixed or ambient temperature, so it has no steady state; "
                     "give it a boundary with `temperature`, `convection` or `emissivity`, or make it void",
                     region ? "of the region \"" : "", region ? region->name : "", region ? "\" " : "",
                     hs_cell_format(model, hs_index_of(&model->grid, spans[first].row, spans[first].x)).text);
}

static hs_status check_sets(sets *all, hs_pool *pool, hs_error *error) {
    const hs_model *model = all->model;
    const int64_t outside = model->outline.count;
    HS_POOL_NEW(pool, all->leaders, outside + 1, error);
    HS_POOL_NEW(pool, all->anchored, outside, error);
    for (int64_t i = 0; i <= outside; i++) all->leaders[i] = i;
    for (int64_t i = 0; i < outside; i++) join_neighbours(all, i);
    for (int64_t i = 0; i < model->faces.count; i++) {
        const hs_face_run *run = &model->faces.items[i];
        if (is_anchor(model->problem, &model->conditions.items[run->condition])) anchor_cells(all, run->span);
    }
    // A power that falls as its cells warm, such as that of blood flow, holds them too.
    for (int i = 0; i < model->problem->source_count; i++) {
        const hs_cell_set *cells = model->heaters[i].cells;
        for (int64_t k = 0; cells && model->problem->sources[i].power.of_temperature && k < cells->spans.count; k++)
            anchor_cells(all, cells->spans.items[k]);
    }
    HS_TRY(hs_comm_fold(model->slab.comm, all->anchored, outside, sizeof(bool), either, error));
    for (int64_t i = 0; i < outside; i++)
        if (all->anchored[i]) join(all, i, outside);
    const hs_range own = HS_OWN_SPANS(model, model->outline);
    for (int64_t i = own.low; i < own.high; i++)
        if (leader_of(all, i) != leader_of(all, outside)) return reject_loose(all, i, error);
    return HS_OK;
}

hs_status hs_anchors_check(const hs_model *model, hs_error *error) {
    hs_pool pool = {0};
    const hs_status status = check_sets(&(sets){.model = model}, &pool, error);
    hs_pool_free(&pool);
    return status;
}
