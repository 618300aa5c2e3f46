// The points from which an element's rays start. They lie on the true surface, and have its normals, so that a flat or
// convex body cannot see itself.
#include "mesh/view_factors/survey.h"

static const double GOLDEN = 0.6180339887498949;
static const double MARGIN = 1.25; // in cells: how far from a foot its face's surface may lie
enum { RAYS_PER_POINT = 6, LEAST_POINTS = 64, LINES_PER_POINT = 3, MOST_REPEATS = 64 };

typedef struct {
    hs_view_origin origin;
    double area;
    bool is_whole;
} scanned_point;

typedef HS_LIST(scanned_point) scanned_points;

// The second coordinate of a Fibonacci lattice, whose first is index / count.
static double golden_share(int index, double shift) {
    const double turns = index * GOLDEN + shift;
    return turns - floor(turns);
}

// `shares` are those of the face's area along each of its axes.
static hs_view_origin point_on_face(const hs_grid *grid, const hs_view_face *face, const double shares[2]) {
    const hs_index cell = hs_cell_index(grid, face->cell);
    hs_view_origin origin;
    for (int axis = 0, used = 0; axis < 3; axis++) {
        origin.point[axis] = face->foot[axis], origin.normal[axis] = face->normal[axis];
        if (axis == face->side / 2 || axis >= grid->dimensions) continue;
        const double from = grid->edges[axis][cell.at[axis]], to = grid->edges[axis][cell.at[axis] + 1];
        const double share = shares[used++];
        origin.point[axis] = grid->axisymmetric && axis == 0 ? sqrt(from * from + share * (to * to - from * from))
                                                             : from + share * (to - from);
    }
    return origin;
}

static void spread_over_faces(const hs_view_survey *survey, const hs_view_group *group, const double shifts[2],
                              int count, hs_view_origin *origins) {
    int64_t next = group->faces.low;
    double passed = 0;
    for (int i = 0; i < count; i++) {
        const double area = group->area * (i + shifts[0]) / count;
        while (next + 1 < group->faces.high && passed + survey->faces[survey->order[next]].area < area)
            passed += survey->faces[survey->order[next++]].area;
        const hs_view_face *face = &survey->faces[survey->order[next]];
        const double shares[2] = {(area - passed) / face->area, golden_share(i, shifts[1])};
        origins[i] = point_on_face(&survey->mesh->grid, face, shares);
    }
}

// A box round an element, whose last axis is its mean normal.
typedef struct {
    double axes[3][3];
    hs_bounds extent;
    double section; // across the normal, without the girth of a 2D model
} scan_box;

static scan_box box_round(const hs_view_survey *survey, const hs_view_group *group) {
    scan_box box = {.extent = HS_NO_BOUNDS, .section = 1};
    memcpy(box.axes[2], group->normal, sizeof group->normal);
    hs_perpendiculars(box.axes[2], box.axes[0], box.axes[1]);
    for (int64_t i = group->faces.low; i < group->faces.high; i++) {
        const hs_view_face *face = &survey->faces[survey->order[i]];
        for (int sign = -1; sign <= 1; sign += 2) {
            double corner[3];
            for (int k = 0; k < 3; k++)
                corner[k] = hs_dot(face->foot, box.axes[k]) + sign * MARGIN * hs_view_width(face, box.axes[k]);
            hs_bounds_include(&box.extent, corner);
        }
    }
    if (survey->mesh->grid.dimensions == 2) box.extent.from[1] = box.extent.to[1] = 0;
    for (int k = 0; k < survey->mesh->grid.dimensions - 1; k++) box.section *= box.extent.to[k] - box.extent.from[k];
    return box;
}

static hs_ray line_through(const scan_box *box, double first, double second) {
    const double *from = box->extent.from, *to = box->extent.to;
    const double start[3] = {from[0] + first * (to[0] - from[0]), from[1] + second * (to[1] - from[1]), from[2]};
    hs_ray line = {{0}, {0}};
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < 3; k++) line.from[axis] += start[k] * box->axes[k][axis];
        line.step[axis] = (to[2] - from[2]) * box->axes[2][axis];
    }
    return line;
}

// Sets a point's area to an element's share of it. It has none of a periodic image.
static hs_status share_at(const hs_view_survey *survey, hs_caster *caster, const hs_surface_point *at, int32_t element,
                          scanned_point *point) {
    const hs_domain *domain = &survey->mesh->problem->domain;
    for (int axis = 0; axis < domain->dimensions; axis++) {
        const double offset = at->point[axis] - domain->low[axis] - 4 * at->normal[axis] * hs_tolerance(domain, axis);
        if (offset < 0 || offset > domain->size[axis]) return HS_OK;
    }
    hs_view_owners owners;
    HS_TRY(hs_view_owners_at(survey, caster, at, &owners));
    for (int i = 0; i < owners.count; i++)
        if (owners.elements[i] == element) point->area += owners.shares[i];
    point->is_whole = owners.is_whole;
    return HS_OK;
}

// Casts a lattice of lines along the element's mean normal, and keeps the points at which they leave the solid by it.
static hs_status scan(const hs_view_survey *survey, hs_caster *caster, int32_t element, const double shifts[2],
                      const scan_box *box, int lines, scanned_points *found) {
    const hs_mesh *mesh = survey->mesh;
    const hs_view_group *group = &survey->groups.items[element];
    found->count = 0;
    for (int i = 0; i < lines; i++) {
        const hs_ray line = line_through(box, (i + shifts[0]) / lines, golden_share(i, shifts[1]));
        HS_TRY(hs_cast_anywhere(caster, &line));
        for (int64_t k = 0; k < caster->changes.count; k++) {
            const hs_change *change = &caster->changes.items[k];
            if (hs_zone_material(mesh->zones, change->before) == HS_VOID ||
                hs_zone_material(mesh->zones, change->after) != HS_VOID)
                continue;
            const hs_surface_point at = hs_view_point_of(mesh, &line, change);
            scanned_point point = {.area = 0};
            HS_TRY(share_at(survey, caster, &at, element, &point));
            if (point.area == 0) continue;
            const double slant = hs_greater(hs_dot(at.normal, group->normal), 0.1);
            point.area *= box->section / lines * hs_view_girth(mesh, at.point) / slant;
            memcpy(point.origin.point, at.point, sizeof at.point);
            memcpy(point.origin.normal, at.normal, sizeof at.normal);
            HS_LIST_PUSH(*found, point, survey->error);
        }
    }
    return HS_OK;
}

// The points on whole faces are first scaled to the area of those, which is known.
static double sum_areas(const hs_view_group *group, const scanned_points *found) {
    double on_whole = 0, sum = 0;
    for (int64_t i = 0; i < found->count; i++) on_whole += found->items[i].is_whole ? found->items[i].area : 0;
    for (int64_t i = 0; i < found->count; i++) {
        if (found->items[i].is_whole) found->items[i].area *= group->whole_area / on_whole;
        sum += found->items[i].area;
    }
    return sum;
}

hs_status hs_view_origins_spread(const hs_view_survey *survey, hs_caster *caster, int32_t element,
                                 const double shifts[2], int count, hs_view_origin *origins) {
    const hs_view_group *group = &survey->groups.items[element];
    double *territory = &survey->territories[element];
    if (!(group->area > 0)) return HS_OK;
    if (group->whole_area == group->area) {
        spread_over_faces(survey, group, shifts, count, origins);
        *territory = group->area;
        return HS_OK;
    }
    HS_SCOPED(hs_list_free) scanned_points found = {0};
    const scan_box box = box_round(survey, group);
    const int wanted = (int)hs_max(count / RAYS_PER_POINT, LEAST_POINTS);
    const double excess = box.section * fabs(hs_view_girth(survey->mesh, group->centre)) / group->area;
    const int lines = (int)(wanted * hs_lesser(LINES_PER_POINT, hs_greater(1, excess)));
    HS_TRY(scan(survey, caster, element, shifts, &box, lines, &found));
    if (3 * found.count < wanted) { // as for a wire that is much thinner than a cell
        const int more = (int)hs_min(wanted / hs_max(found.count, 1), MOST_REPEATS);
        HS_TRY(scan(survey, caster, element, shifts, &box, more * lines, &found));
    }
    *territory = sum_areas(group, &found);
    int64_t next = 0;
    double passed = 0;
    for (int i = 0; found.count && i < count; i++) {
        while (next + 1 < found.count && passed + found.items[next].area < *territory * (i + 0.5) / count)
            passed += found.items[next++].area;
        origins[i] = found.items[next].origin;
    }
    return HS_OK;
}
