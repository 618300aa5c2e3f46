#include "mesh/patches.h"

#include <glib.h>

// What lies beyond an exposed face is identified by the owner of the void cell there, or by this value.
enum { DOMAIN_EDGE = -1 };

typedef struct {
    hs_mesh *mesh;
    bool named_sides[HS_SIDES], named_voids;
} face_list_builder;

static bool names_face(const hs_boundary *boundary, int side, int beyond) {
    if (beyond == DOMAIN_EDGE) return boundary->sides[side];
    for (int i = 0; i < boundary->void_count; i++)
        if (boundary->voids[i] + 1 == beyond) return true;
    return boundary->every_void;
}

static bool lies_within(const hs_domain *domain, const hs_bounds *bounds, const double position[3]) {
    for (int axis = 0; axis < 3 && axis < domain->dimensions; axis++) {
        const double tolerance = hs_tolerance(domain, axis);
        if (position[axis] < bounds->from[axis] - tolerance || position[axis] > bounds->to[axis] + tolerance)
            return false;
    }
    return true;
}

static hs_status note_overlap(hs_mesh *mesh, hs_overlap found, hs_error *error) {
    for (int64_t i = mesh->overlaps.count - 1; i >= 0; i--) {
        hs_overlap *overlap = &mesh->overlaps.items[i];
        if (overlap->earlier == found.earlier && overlap->later == found.later) {
            overlap->faces += found.faces;
            return HS_OK;
        }
    }
    HS_LIST_PUSH(mesh->overlaps, found, error);
    return HS_OK;
}

// Adds a face to the last patch if it continues that one.
static hs_status add_to_patches(hs_mesh *mesh, hs_patch face, hs_error *error) {
    hs_patch *last = mesh->patches.count ? &mesh->patches.items[mesh->patches.count - 1] : NULL;
    if (last && last->span.row == face.span.row && last->span.x + last->span.count == face.span.x &&
        last->side == face.side && last->material == face.material && last->boundary == face.boundary)
        last->span.count++;
    else
        HS_LIST_PUSH(mesh->patches, face, error);
    return HS_OK;
}

static hs_status add_face(hs_mesh *mesh, hs_index cell, int side, int beyond, hs_error *error) {
    const hs_problem *problem = mesh->problem;
    const hs_grid *grid = &mesh->grid;
    hs_patch face = {{hs_row_of(grid, cell), (int32_t)cell.at[0], 1},
                     (int16_t)side,
                     (int16_t)hs_material_at(mesh, hs_cell_number(grid, cell)),
                     HS_UNSET};
    const bool own = hs_owns_row(mesh, face.span.row);
    double centre[3];
    hs_face_centre(grid, cell, side, centre);
    for (int i = problem->boundary_count - 1; i >= 0; i--) {
        const hs_boundary *boundary = &problem->boundaries[i];
        if (!names_face(boundary, side, beyond) || !lies_within(&problem->domain, &boundary->within, centre)) continue;
        if (face.boundary == HS_UNSET)
            face.boundary = i;
        else if (own)
            HS_TRY(note_overlap(mesh, (hs_overlap){i, face.boundary, 1}, error));
    }
    if (face.boundary == HS_UNSET) return HS_OK;
    if (own) {
        mesh->surfaces[face.boundary].faces++;
        mesh->surfaces[face.boundary].area += hs_face_area(&mesh->metrics, cell.at[0], cell.at[1], cell.at[2], side);
    }
    return add_to_patches(mesh, face, error);
}

// Lists the boundary faces on one side of a span of solid cells.
static hs_status list_side(const face_list_builder *list, hs_span solid, int side, hs_error *error) {
    hs_mesh *mesh = list->mesh;
    const int axis = side / 2;
    if (axis == 0) solid = (hs_span){solid.row, side ? solid.x + solid.count - 1 : solid.x, 1};
    hs_index cell = hs_index_of(&mesh->grid, solid.row, solid.x), next = cell;
    next.at[axis] = hs_neighbour_index(&mesh->grid, cell.at[axis], side);
    const bool at_edge = next.at[axis] < 0;
    if (at_edge ? !list->named_sides[side] : !list->named_voids) return HS_OK;

    for (int32_t i = 0; i < solid.count; i++, cell.at[0]++, next.at[0]++) {
        const int beyond = at_edge ? DOMAIN_EDGE : hs_owner_at(mesh, hs_cell_number(&mesh->grid, next));
        if (at_edge || mesh->owner_materials[beyond] == HS_VOID) HS_TRY(add_face(mesh, cell, side, beyond, error));
    }
    return HS_OK;
}

static void add_surfaces(void *context, void *earlier) {
    const hs_mesh *mesh = context;
    hs_surface *totals = earlier;
    for (int i = 0; i < mesh->problem->boundary_count; i++) {
        totals[i].faces += mesh->surfaces[i].faces;
        totals[i].area += mesh->surfaces[i].area;
    }
}

// Combines every rank's surface totals and overlaps into those of the whole grid.
static hs_status combine_ranks(hs_mesh *mesh, hs_error *error) {
    const int boundaries = mesh->problem->boundary_count;
    hs_surface *totals = NULL;
    HS_POOL_NEW(&mesh->pool, totals, boundaries, error);
    HS_TRY(hs_comm_relay(mesh->slab.comm, totals, (size_t)boundaries * sizeof *totals, add_surfaces, mesh, error));
    mesh->surfaces = totals;

    g_autofree void *all = NULL;
    int64_t count = mesh->overlaps.count;
    HS_TRY(hs_comm_allgather(mesh->slab.comm, mesh->overlaps.items, &count, sizeof(hs_overlap), &all, error));
    mesh->overlaps.count = 0;
    for (int64_t i = 0; i < count; i++) {
        const hs_overlap overlap = ((const hs_overlap *)all)[i];
        totals[overlap.earlier].faces_lost += overlap.faces;
        HS_TRY(note_overlap(mesh, overlap, error));
    }
    return HS_OK;
}

hs_status hs_patches_list(hs_mesh *mesh, hs_error *error) {
    HS_POOL_NEW(&mesh->pool, mesh->surfaces, mesh->problem->boundary_count, error);
    face_list_builder list = {.mesh = mesh};
    const hs_slab *slab = &mesh->slab;
    for (int i = 0; i < mesh->problem->boundary_count; i++) {
        const hs_boundary *boundary = &mesh->problem->boundaries[i];
        for (int side = 0; side < HS_SIDES; side++) list.named_sides[side] |= boundary->sides[side];
        list.named_voids |= boundary->every_void || boundary->void_count > 0;
    }
    for (int64_t first = 0, end = 0; first < mesh->solid.spans.count; first = end) {
        const hs_span *spans = mesh->solid.spans.items;
        while (end < mesh->solid.spans.count && spans[end].row == spans[first].row) end++;
        if (!hs_slab_reaches(slab, spans[first].row / slab->layer_rows, hs_max(slab->margin - 1, 0))) continue;
        for (int side = 0; side < HS_SIDES; side++)
            for (int64_t i = first; i < end; i++) HS_TRY(list_side(&list, spans[i], side, error));
    }
    return combine_ranks(mesh, error);
}

// Returns the first of a row's patches that is on this side and reaches cell `x`, or else the next in sorted order.
static int64_t find_patch(const hs_patch *patches, hs_range among, int side, int32_t x) {
    HS_BISECT(among.low, among.high, i,
              patches[i].side < side || (patches[i].side == side && patches[i].span.x + patches[i].span.count <= x));
    return among.low;
}

int64_t hs_patch_next(const hs_mesh *mesh, hs_range among, hs_span cells) {
    while (among.low < among.high) {
        const hs_patch *patch = &mesh->patches.items[among.low];
        if (hs_span_clip(patch->span, cells).count > 0) break;
        among.low = find_patch(mesh->patches.items, among, patch->side + (patch->span.x >= cells.x), cells.x);
    }
    return among.low;
}
