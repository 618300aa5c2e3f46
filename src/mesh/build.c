#include "mesh/build.h"

#include "mesh/cut/cut.h"
#include "mesh/grid_lines.h"
#include "mesh/paint.h"
#include "mesh/patches.h"
#include "mesh/probe_sites.h"
#include "mesh/sampler.h"

#include <stdlib.h>

static void keep_higher(void *into, const void *later) {
    if (*(const int32_t *)later > *(int32_t *)into) *(int32_t *)into = *(const int32_t *)later;
}

static hs_status find_tops(hs_mesh *mesh, hs_error *error) {
    const hs_grid *grid = &mesh->grid;
    const int64_t columns = grid->cells[0] * grid->cells[1];
    HS_POOL_NEW(&mesh->pool, mesh->tops, columns, error);
    for (int64_t i = 0; i < columns; i++) mesh->tops[i] = -1;
    for (hs_range own = HS_OWN_SPANS(mesh, mesh->patches); own.low < own.high; own.low++) {
        const hs_patch *patch = &mesh->patches.items[own.low];
        const hs_index cell = hs_index_of(grid, patch->span.row, patch->span.x);
        for (int32_t k = 0; patch->side == HS_TOP && k < patch->span.count; k++)
            mesh->tops[cell.at[1] * grid->cells[0] + cell.at[0] + k] = (int32_t)cell.at[2];
    }
    return hs_comm_reduce(mesh->slab.comm, mesh->tops, columns, sizeof *mesh->tops, keep_higher, error);
}

static const hs_shape *shape_of_item(const hs_problem *problem, int item) {
    if (item < problem->region_count) return &problem->regions[item].shape;
    const hs_shape *within = &problem->boundaries[item - problem->region_count].within;
    return within->type ? within : NULL;
}

// Returns the first item that has the same picture file as this one.
static int first_with_picture(const hs_problem *problem, int item) {
    const char *file = shape_of_item(problem, item)->picture_file;
    for (int i = 0; file && i < item; i++) {
        const hs_shape *shape = shape_of_item(problem, i);
        if (shape && shape->picture_file && strcmp(shape->picture_file, file) == 0) return i;
    }
    return item;
}

static hs_status place_shapes(hs_mesh *mesh, hs_error *error) {
    const hs_problem *problem = mesh->problem;
    const hs_domain *domain = &problem->domain;
    const int items = problem->region_count + problem->boundary_count;
    hs_shape_context context = hs_domain_context(domain, &mesh->pool);
    for (int axis = 0; axis < domain->dimensions; axis++) {
        context.finest[axis] = mesh->finest[axis];
        context.centres[axis] = (hs_positions){(double *)mesh->grid.centres[axis], mesh->grid.cells[axis]};
        for (int64_t i = 0; i < mesh->grid.cells[axis]; i++)
            context.widest[axis] = fmax(context.widest[axis], mesh->grid.widths[axis][i]);
        mesh->per_tolerance[axis] = 1 / context.tolerance[axis];
    }
    const hs_shape **shapes = NULL;
    HS_POOL_NEW(&mesh->pool, shapes, items, error); // NOLINT(bugprone-sizeof-expression): the items are pointers
    HS_POOL_NEW(&mesh->pool, mesh->pictures, items, error);
    for (int i = 0; i < items; i++) {
        shapes[i] = shape_of_item(problem, i);
        if (!shapes[i] || !shapes[i]->picture_file) continue;
        const int first = first_with_picture(problem, i);
        if (first == i)
            HS_TRY(hs_picture_place(mesh, shapes[i]->picture_file, &shapes[i]->origin, &mesh->pictures[i], error));
        mesh->pictures[i] = mesh->pictures[first];
    }
    HS_POOL_NEW(&mesh->pool, mesh->zones, 1, error);
    HS_TRY(hs_zones_start(problem, &mesh->pool, mesh->zones, error));
    return hs_shape_tree_create(shapes, mesh->pictures, items, context, &mesh->shapes, error);
}

hs_status hs_mesh_create_shapes(const hs_problem *problem, const hs_readers *readers, hs_mesh **result,
                                hs_error *error) {
    hs_mesh *mesh = *result = calloc(1, sizeof *mesh);
    if (!mesh) return HS_OUT_OF_MEMORY(error);
    mesh->problem = problem;
    mesh->readers = readers;
    HS_TRY(hs_grid_lines_place(mesh, error));
    mesh->slab = hs_slab_whole(mesh->grid.dimensions, mesh->grid.cells);
    return place_shapes(mesh, error);
}

hs_status hs_mesh_create(const hs_problem *problem, const hs_readers *readers, const hs_slab *slab, hs_mesh **result,
                         hs_error *error) {
    HS_TRY(hs_mesh_create_shapes(problem, readers, result, error));
    hs_mesh *mesh = *result;
    if (slab) mesh->slab = *slab;
    HS_TRY(hs_mesh_cut(mesh, error));
    HS_TRY(hs_paint_regions(mesh, error));
    HS_TRY(hs_patches_list(mesh, error));
    if (problem->has_beam) HS_TRY(find_tops(mesh, error));
    return hs_probe_sites_find(mesh, error);
}

void hs_mesh_destroy(hs_mesh *mesh) {
    if (!mesh) return;
    for (int i = 0; mesh->regions && i < mesh->problem->region_count; i++) free(mesh->regions[i].spans.items);
    if (mesh->all_solid_spans.items != mesh->solid.spans.items) free(mesh->all_solid_spans.items);
    free(mesh->solid.spans.items);
    for (int i = 0; mesh->pictures && i < mesh->problem->region_count + mesh->problem->boundary_count; i++)
        if (mesh->pictures[i].picture.pixels && first_with_picture(mesh->problem, i) == i)
            free(mesh->pictures[i].picture.pixels);
    for (int i = 0; mesh->probes && i < mesh->problem->probe_count; i++) free(mesh->probes[i].terms.items);
    if (mesh->zones) free(mesh->zones->list.items);
    free(mesh->cuts.cells.items);
    free(mesh->cuts.portions.items);
    free(mesh->cuts.links.items);
    free(mesh->cuts.patches.items);
    free(mesh->cuts.facets.items);
    free(mesh->cuts.layers.items);
    free(mesh->patches.items);
    free(mesh->overlaps.items);
    hs_pool_free(&mesh->pool);
    free(mesh);
}

double hs_mesh_bytes(const hs_problem *problem, const int64_t cells[3], const hs_slab *slab) {
    const double rows = (double)hs_slab_held_layers(slab) * (double)slab->layer_rows;
    const double index = hs_paint_needs_owners(problem) ? rows * (double)cells[0] * sizeof(uint16_t) : 0;
    return index + rows * sizeof(hs_span) + (double)(cells[0] + cells[1] + cells[2]) * 3 * sizeof(double);
}
