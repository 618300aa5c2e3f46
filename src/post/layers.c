#include "post/layers.h"

#include <stdlib.h>

static const double ALLOWED_CHANGE = 0.05;

typedef struct {
    double drawn, meshed;
} layer_thickness;

static layer_thickness measure(const hs_mesh *mesh, int axis, double from, double to) {
    const double *edges = mesh->grid.edges[axis];
    const hs_range cells = hs_centres_within(&mesh->grid, &mesh->problem->domain, axis, from, to);
    return (layer_thickness){fmin(to, edges[mesh->grid.cells[axis]]) - fmax(from, edges[0]),
                             edges[cells.high] - edges[cells.low]};
}

static bool changed(const hs_mesh *mesh, int axis, layer_thickness layer) {
    return fabs(layer.meshed - layer.drawn) > ALLOWED_CHANGE * layer.drawn + hs_tolerance(&mesh->problem->domain, axis);
}

static void warn(const hs_mesh *mesh, hs_warning_counter *tally, const hs_region *region, const char *which, int axis,
                 layer_thickness layer) {
    const hs_units *units = &mesh->problem->units;
    if (!hs_warning_counter_shows(tally)) return;
    hs_warn(
        tally->warnings, &region->origin,
        "the grid changes the thickness of %s along %c from %.4g to %.4g %s; choose domain.cells so that grid lines "
        "fall on its edges, or use a graded grid (domain.cell_size)",
        which, "xyz"[axis], layer.drawn / units->length, layer.meshed / units->length, units->length_name);
}

static bool only_measures(const hs_problem *problem, int region) {
    if (problem->regions[region].material != HS_UNSET || problem->regions[region].initial.kind != HS_VALUE_ABSENT)
        return false;
    for (int i = 0; i < problem->source_count; i++)
        if (problem->sources[i].region == region && !problem->sources[i].gaussian.axes) return false;
    return true;
}

static void diagnose_region(const hs_mesh *mesh, int index, hs_warning_counter *tally) {
    const hs_region *region = &mesh->problem->regions[index];
    if (!mesh->regions[index].cells || only_measures(mesh->problem, index)) return;
    for (int axis = 0; axis < mesh->grid.dimensions; axis++) {
        if (region->shape.curved[axis]) continue;
        const layer_thickness layer =
            measure(mesh, axis, region->shape.bounds.from[axis], region->shape.bounds.to[axis]);
        if (changed(mesh, axis, layer)) warn(mesh, tally, region, "this layer", axis, layer);
    }
}

static bool paints_box(const hs_region *region) {
    return region->shape.type->is_box && region->material != HS_UNSET;
}

// Returns the material that the box regions give a point, before meshing. Outside the domain it returns HS_UNSET.
static int drawn_material(const hs_problem *problem, const double point[3]) {
    const hs_domain *domain = &problem->domain;
    for (int axis = 0; axis < domain->dimensions; axis++)
        if (point[axis] < domain->low[axis] || point[axis] > domain->low[axis] + domain->size[axis]) return HS_UNSET;
    for (int i = problem->region_count - 1; i >= 0; i--) {
        const hs_bounds *box = &problem->regions[i].shape.bounds;
        bool inside = paints_box(&problem->regions[i]);
        for (int axis = 0; inside && axis < domain->dimensions; axis++)
            inside = point[axis] >= box->from[axis] && point[axis] <= box->to[axis];
        if (inside) return problem->regions[i].material;
    }
    return domain->material;
}

// A side of a box region, or of the domain if `region` is null.
typedef struct {
    double at;
    const hs_region *region;
} box_side;

static int compare_sides(const void *a, const void *b) {
    const box_side *first = a, *second = b;
    if (first->at != second->at) return first->at < second->at ? -1 : 1;
    return ((uintptr_t)first->region > (uintptr_t)second->region) -
           ((uintptr_t)first->region < (uintptr_t)second->region);
}

// Whether two sides overlap when seen along the axis. If so, `middle` gets the centre of the overlap.
static bool face_each_other(const hs_domain *domain, int axis, const box_side *const pair[2], double middle[3]) {
    for (int across = 0; across < domain->dimensions; across++) {
        double from = domain->low[across], to = from + domain->size[across];
        for (int i = 0; i < 2 && across != axis; i++) {
            if (!pair[i]->region) continue;
            from = fmax(from, pair[i]->region->shape.bounds.from[across]);
            to = fmin(to, pair[i]->region->shape.bounds.to[across]);
        }
        if (to - from <= hs_tolerance(domain, across)) return false;
        middle[across] = (from + to) / 2;
    }
    return true;
}

// Whether the material between two sides differs from the materials just outside both of them. A void counts as a layer
// only if neither side is at the domain's edge.
static bool is_layer(const hs_problem *problem, int axis, const box_side *const pair[2], double point[3]) {
    const double margin = 2 * hs_tolerance(&problem->domain, axis);
    point[axis] = (pair[0]->at + pair[1]->at) / 2;
    const int inside = drawn_material(problem, point);
    point[axis] = pair[0]->at - margin;
    const int below = drawn_material(problem, point);
    point[axis] = pair[1]->at + margin;
    const int above = drawn_material(problem, point);
    return inside != below && inside != above && (inside != HS_VOID || (below != HS_UNSET && above != HS_UNSET));
}

// A cell whose centre lies exactly on a box's side belongs to the box, so it does not count towards the gap beside it.
static layer_thickness measure_between(const hs_mesh *mesh, int axis, const box_side *const pair[2]) {
    const double margin = 2 * hs_tolerance(&mesh->problem->domain, axis);
    const bool low_closed = pair[0]->region && pair[0]->region->shape.bounds.to[axis] == pair[0]->at;
    const bool high_closed = pair[1]->region && pair[1]->region->shape.bounds.from[axis] == pair[1]->at;
    const layer_thickness layer =
        measure(mesh, axis, pair[0]->at + margin * low_closed, pair[1]->at - margin * high_closed);
    return (layer_thickness){pair[1]->at - pair[0]->at, fmax(layer.meshed, 0)};
}

// Checks the gap from one side to the next side that faces it. The grid changes a gap by at most one cell, so a gap
// wider than a cell / ALLOWED_CHANGE needs no check.
static void diagnose_gap(const hs_mesh *mesh, int axis, const box_side *first, const box_side *end,
                         hs_warning_counter *tally) {
    const hs_domain *domain = &mesh->problem->domain;
    const double furthest = first->at + mesh->finest[axis] / ALLOWED_CHANGE;
    for (const box_side *next = first + 1; next < end && next->at < furthest; next++) {
        const box_side *const pair[2] = {first, next};
        double point[3] = {0};
        if (next->at - first->at <= hs_tolerance(domain, axis) || !face_each_other(domain, axis, pair, point)) continue;
        const layer_thickness layer = measure_between(mesh, axis, pair);
        if (first->region != next->region && changed(mesh, axis, layer) && is_layer(mesh->problem, axis, pair, point))
            warn(mesh, tally, next->region ? next->region : first->region, "the layer beside this box", axis, layer);
        return;
    }
}

static void diagnose_gaps(const hs_mesh *mesh, int axis, box_side *box_sides, hs_warning_counter *tally) {
    const hs_problem *problem = mesh->problem;
    const double low = problem->domain.low[axis], high = low + problem->domain.size[axis];
    const double tolerance = hs_tolerance(&problem->domain, axis);
    size_t count = 0;
    for (int i = 0; i < problem->region_count; i++) {
        const hs_region *region = &problem->regions[i];
        const double sides[2] = {region->shape.bounds.from[axis], region->shape.bounds.to[axis]};
        for (int k = 0; k < 2 && paints_box(region); k++)
            if (sides[k] >= low - tolerance && sides[k] <= high + tolerance)
                box_sides[count++] = (box_side){sides[k], region};
    }
    box_sides[count++] = (box_side){low, NULL};
    box_sides[count++] = (box_side){high, NULL};
    qsort(box_sides, count, sizeof *box_sides, compare_sides);
    for (size_t i = 0; i < count; i++) diagnose_gap(mesh, axis, &box_sides[i], box_sides + count, tally);
}

hs_status hs_diagnose_layers(const hs_mesh *mesh, hs_warning_counter *tally, hs_error *error) {
    const hs_problem *problem = mesh->problem;
    if (!problem->domain.cells[0]) return HS_OK; // a graded grid has a line on every edge
    for (int i = 0; i < problem->region_count; i++) diagnose_region(mesh, i, tally);
    if (tally->count) return HS_OK; // fixing those layers moves the grid lines, which changes the gaps too

    box_side *box_sides = calloc(2 * (size_t)problem->region_count + 2, sizeof *box_sides);
    if (!box_sides) return HS_OUT_OF_MEMORY(error);
    for (int axis = 0; axis < mesh->grid.dimensions; axis++) diagnose_gaps(mesh, axis, box_sides, tally);
    free(box_sides);
    return HS_OK;
}
