#include "mesh/build.h"

#include "mesh/grid_lines.h"
#include "mesh/paint.h"
#include "mesh/patches.h"
#include "mesh/probe_sites.h"

#include <stdlib.h>

static hs_status find_tops(hs_mesh *mesh, hs_error *error) {
    const hs_grid *grid = &mesh->grid;
    const int64_t columns = grid->cells[0] * grid->cells[1];
    HS_POOL_NEW(&mesh->pool, mesh->tops, columns, error);
    for (int64_t i = 0; i < columns; i++) mesh->tops[i] = -1;
    for (int64_t i = 0; i < mesh->all_solid_spans.count; i++) {
        const hs_span span = mesh->all_solid_spans.items[i];
        const hs_index cell = hs_index_of(grid, span.row, span.x);
        for (int32_t k = 0; k < span.count; k++)
            mesh->tops[cell.at[1] * grid->cells[0] + span.x + k] = (int32_t)cell.at[2];
    }
    return HS_OK;
}

hs_status hs_mesh_create(const hs_problem *problem, const hs_readers *readers, const hs_slab *slab, hs_mesh **result,
                         hs_error *error) {
    hs_mesh *mesh = *result = calloc(1, sizeof *mesh);
    if (!mesh) return HS_OUT_OF_MEMORY(error);
    mesh->problem = problem;
    mesh->readers = readers;
    HS_TRY(hs_grid_lines_place(mesh, error));
    mesh->slab = slab ? *slab : hs_slab_whole(mesh->grid.dimensions, mesh->grid.cells);
    HS_TRY(hs_paint_regions(mesh, error));
    for (int i = 0; i < problem->source_count && !mesh->tops; i++)
        if (problem->sources[i].gaussian.axes == 2 && mesh->grid.dimensions == 3) HS_TRY(find_tops(mesh, error));
    HS_TRY(hs_patches_list(mesh, error));
    return hs_probe_sites_find(mesh, error);
}

void hs_mesh_destroy(hs_mesh *mesh) {
    if (!mesh) return;
    for (int i = 0; mesh->regions && i < mesh->problem->region_count; i++) free(mesh->regions[i].spans.items);
    if (mesh->all_solid_spans.items != mesh->solid.spans.items) free(mesh->all_solid_spans.items);
    free(mesh->solid.spans.items);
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
