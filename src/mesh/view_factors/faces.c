// The enclosures' faces. A point of the true surface belongs to the whole face on which it lies, or else to the nearest
// foot on its boundary whose normal is like its own.
#include "mesh/patches.h"
#include "mesh/view_factors/survey.h"

static const double REACH = 0.75;      // in cells: how far from its foot a cut face is listed
static const double LEAST_ALIKE = 0.2; // the cosine between the normals of a point and of its face

typedef struct {
    int64_t cell;
    int32_t face;
} listing;

// Returns their number. `faces` may be null.
static int64_t list_own_faces(const hs_mesh *mesh, hs_view_face *faces) {
    int64_t count = 0;
    for (hs_range own = HS_OWN_SPANS(mesh, mesh->patches); own.low < own.high; own.low++) {
        const hs_patch *patch = &mesh->patches.items[own.low];
        if (!hs_is_in_enclosure(mesh, patch) || hs_is_plate_face(mesh, patch)) continue;
        for (int32_t k = 0; faces && k < patch->span.count; k++) {
            const hs_index cell = hs_index_of(&mesh->grid, patch->span.row, patch->span.x + k);
            const hs_cut_patch geometry = hs_patch_geometry(mesh, patch, cell);
            hs_view_face *face = &faces[count + k];
            *face = (hs_view_face){.area = geometry.area,
                                   .boundary = patch->boundary,
                                   .side = patch->side,
                                   .cell = hs_cell_number(&mesh->grid, cell)};
            for (int axis = 0; axis < 3; axis++) {
                face->foot[axis] = geometry.foot[axis], face->normal[axis] = geometry.normal[axis];
                face->widths[axis] = (float)mesh->grid.widths[axis][cell.at[axis]];
            }
        }
        count += patch->span.count;
    }
    return count;
}

static hs_box cells_of(const hs_grid *grid, const hs_view_face *face) {
    const hs_index cell = hs_cell_index(grid, face->cell);
    hs_box box;
    for (int axis = 0; axis < 3; axis++) {
        const bool spreads = face->side == HS_CUT_SIDE && axis < grid->dimensions;
        const double reach = REACH * face->widths[axis];
        box.low[axis] = spreads ? hs_max(hs_cell_at(grid, axis, face->foot[axis] - reach), cell.at[axis] - 4) : 0;
        box.high[axis] = spreads ? hs_min(hs_cell_at(grid, axis, face->foot[axis] + reach), cell.at[axis] + 4) + 1 : 0;
        if (box.high[axis] <= box.low[axis]) box.low[axis] = cell.at[axis], box.high[axis] = cell.at[axis] + 1;
    }
    return box;
}

static int compare_listings(const void *a, const void *b) {
    const listing *first = a, *second = b;
    return first->cell != second->cell ? (first->cell > second->cell ? 1 : -1) : first->face - second->face;
}

static hs_view_slot *slot_of(const hs_view_survey *survey, int64_t cell) {
    uint64_t place = (uint64_t)cell * 0x9e3779b97f4a7c15U >> (64 - survey->slot_bits);
    while (survey->slots[place].count && survey->slots[place].cell != cell)
        place = (place + 1) & ((UINT64_C(1) << survey->slot_bits) - 1);
    return &survey->slots[place];
}

static hs_status index_faces(hs_view_survey *survey) {
    const hs_grid *grid = &survey->mesh->grid;
    HS_SCOPED(hs_list_free) HS_LIST(listing) all = {0};
    HS_LIST_RESERVE(all, survey->face_count + 1, survey->error);
    for (int32_t face = 0; face < survey->face_count; face++) {
        const hs_box box = cells_of(grid, &survey->faces[face]);
        for (int64_t z = box.low[2]; z < box.high[2]; z++)
            for (int64_t y = box.low[1]; y < box.high[1]; y++)
                for (int64_t x = box.low[0]; x < box.high[0]; x++)
                    HS_LIST_PUSH(all, ((listing){hs_cell_number(grid, (hs_index){{x, y, z}}), face}), survey->error);
    }
    qsort(all.items, (size_t)all.count, sizeof *all.items, compare_listings);
    int64_t cells = 1;
    for (int64_t i = 1; i < all.count; i++) cells += all.items[i].cell != all.items[i - 1].cell;
    while (INT64_C(1) << survey->slot_bits < 2 * cells) survey->slot_bits++;
    HS_POOL_NEW(&survey->pool, survey->slots, INT64_C(1) << survey->slot_bits, survey->error);
    HS_POOL_NEW(&survey->pool, survey->candidates, all.count, survey->error);
    for (int32_t i = 0; i < all.count; i++) {
        hs_view_slot *slot = slot_of(survey, all.items[i].cell);
        if (!slot->count++) slot->cell = all.items[i].cell, slot->first = i;
        survey->candidates[i] = all.items[i].face;
    }
    return HS_OK;
}

hs_status hs_view_faces_gather(hs_view_survey *survey) {
    const hs_mesh *mesh = survey->mesh;
    int64_t own = list_own_faces(mesh, NULL), total = own;
    HS_TRY(hs_comm_add(mesh->slab.comm, &total, 1, survey->error));
    if (total > HS_MOST_VIEW_FACES)
        return HS_REJECT(survey->error, &mesh->problem->domain.origin,
                         "the boundaries with `enclosure` have %lld faces on this grid, and the limit is %d; use "
                         "larger cells, or `symmetry`",
                         (long long)total, HS_MOST_VIEW_FACES);
    HS_SCOPED(hs_pool_free) hs_pool scratch = {0};
    hs_view_face *faces = NULL;
    HS_POOL_NEW(&scratch, faces, own, survey->error);
    survey->face_count = list_own_faces(mesh, faces);
    void *all = NULL;
    const hs_status status =
        hs_comm_allgather(mesh->slab.comm, faces, &survey->face_count, sizeof *faces, &all, survey->error);
    survey->faces = all;
    return status == HS_OK ? index_faces(survey) : status;
}

const hs_view_slot *hs_view_slot_near(const hs_view_survey *survey, hs_index cell, int number) {
    const hs_grid *grid = &survey->mesh->grid;
    for (int axis = 0; number; axis++, number /= 3) {
        cell.at[axis] += number % 3 == 2 ? -1 : number % 3;
        if (cell.at[axis] < 0 || cell.at[axis] >= grid->cells[axis]) return NULL;
    }
    return slot_of(survey, hs_cell_number(grid, cell));
}

// Most grids are uniform, so that is tried before a search.
static hs_index cell_under(const hs_mesh *mesh, const hs_surface_point *at) {
    const hs_domain *domain = &mesh->problem->domain;
    hs_index cell = {{0}};
    for (int axis = 0; axis < domain->dimensions; axis++) {
        const double position = at->point[axis] - 4 * at->normal[axis] * hs_tolerance(domain, axis);
        const double cells = (double)mesh->grid.cells[axis], *edges = mesh->grid.edges[axis];
        const int64_t guess =
            (int64_t)hs_greater(hs_lesser((position - edges[0]) / domain->size[axis] * cells, cells - 1), 0);
        const bool is_right = position >= edges[guess] && position <= edges[guess + 1];
        cell.at[axis] = is_right ? guess : hs_cell_at(&mesh->grid, axis, position);
    }
    return cell;
}

static const hs_view_face *whole_face_at(const hs_view_survey *survey, const hs_view_slot *slot,
                                         const hs_surface_point *at) {
    if (fabs(at->normal[0]) + fabs(at->normal[1]) + fabs(at->normal[2]) > 1 + 1e-9) return NULL;
    for (int32_t i = slot->first; i < slot->first + slot->count; i++) {
        const hs_view_face *face = &survey->faces[survey->candidates[i]];
        const int axis = face->side / 2;
        if (face->side != HS_CUT_SIDE && face->normal[axis] * at->normal[axis] > 0.5 &&
            fabs(face->foot[axis] - at->point[axis]) * survey->mesh->per_tolerance[axis] < 16)
            return face;
    }
    return NULL;
}

// The square of the distance in cells, with more for a foot off the tangent plane and for a normal that differs.
static double mismatch(const hs_view_face *face, const hs_surface_point *at, double alike) {
    double distance = 0, rise = 0, depth = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double gap = at->point[axis] - face->foot[axis], cells = gap / face->widths[axis];
        const double across = at->normal[axis] * face->widths[axis];
        distance += cells * cells, rise += gap * at->normal[axis], depth += across * across;
    }
    return distance + 8 * rise * rise / depth + 3 * (1 - alike);
}

// If the cell lists no face of the boundary, its neighbours are searched, and any boundary will do as a last resort.
static int32_t nearest_element(const hs_view_survey *survey, hs_index cell, const hs_surface_point *at, int boundary) {
    int32_t nearest = HS_VIEW_LOST;
    double least = INFINITY;
    enum { OTHER_BOUNDARY = 1000 };
    for (int number = 0; number < HS_VIEW_NEIGHBOURS && (number != 1 || least > 1); number++) {
        const hs_view_slot *slot = hs_view_slot_near(survey, cell, number);
        for (int32_t i = 0; slot && i < slot->count; i++) {
            const hs_view_face *face = &survey->faces[survey->candidates[slot->first + i]];
            const double alike = hs_dot(face->normal, at->normal);
            if (alike < LEAST_ALIKE) continue;
            const double cost = mismatch(face, at, alike) + (face->boundary != boundary) * OTHER_BOUNDARY;
            if (cost < least) least = cost, nearest = face->element;
        }
    }
    return nearest;
}

hs_status hs_view_element_at(const hs_view_survey *survey, hs_caster *caster, const hs_surface_point *at,
                             int32_t *element) {
    const hs_problem *problem = survey->mesh->problem;
    const hs_index cell = cell_under(survey->mesh, at);
    const hs_view_face *whole = whole_face_at(survey, hs_view_slot_near(survey, cell, 0), at);
    *element = whole ? whole->element : HS_VIEW_OPEN;
    if (whole) return HS_OK;
    int boundary = HS_UNSET;
    HS_TRY(hs_boundary_before(caster, at, problem->boundary_count, &boundary));
    if (boundary != HS_UNSET && problem->boundaries[boundary].enclosure)
        *element = nearest_element(survey, cell, at, boundary);
    return HS_OK;
}

hs_surface_point hs_view_point_of(const hs_mesh *mesh, const hs_ray *ray, const hs_change *change) {
    const bool enters = hs_zone_material(mesh->zones, change->before) == HS_VOID;
    hs_surface_point at = {.side = HS_UNSET,
                           .beyond = hs_zone_owner(mesh->zones, enters ? change->before : change->after),
                           .zone = enters ? change->after : change->before};
    hs_ray_point(ray, change->t, at.point);
    for (int axis = 0; axis < 3; axis++) {
        at.normal[axis] = enters ? -change->normal[axis] : change->normal[axis];
        if (at.beyond == HS_OUTSIDE && at.normal[axis] != 0) at.side = 2 * axis + (at.normal[axis] > 0);
    }
    return at;
}
