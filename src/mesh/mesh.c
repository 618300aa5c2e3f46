#include "mesh/mesh.h"

void hs_mesh_materials(const hs_mesh *mesh, int64_t first, int64_t count, int16_t *materials) {
    for (int64_t i = 0; i < count; i++) materials[i] = (int16_t)hs_material_at(mesh, first + i);
}

static int64_t row_of_item(const void *items, size_t size, int64_t index) {
    return ((const hs_span *)((const char *)items + (size_t)index * size))->row;
}

hs_range hs_spans_find(const void *items, int64_t count, size_t size, hs_range rows) {
    if (!count || rows.high <= row_of_item(items, size, 0) || rows.low > row_of_item(items, size, count - 1))
        return (hs_range){0, 0};
    hs_range found = {0, 0};
    HS_BISECT(found.low, count, i, row_of_item(items, size, i) < rows.low);
    HS_BISECT(found.high, count, i, row_of_item(items, size, i) < rows.high);
    return found;
}

hs_phrase hs_cell_format(const hs_mesh *mesh, hs_index cell) {
    double centre[3];
    hs_cell_centre(&mesh->grid, cell, centre);
    return hs_position_format(mesh->problem, centre);
}

void hs_mesh_volumes(const hs_mesh *mesh, hs_span cells, double scale, double *volumes) {
    const hs_index first = hs_index_of(&mesh->grid, cells.row, cells.x);
    const double factor = scale * hs_row_factor(&mesh->metrics, first.at[1], first.at[2]);
    for (int32_t i = 0; i < cells.count; i++) volumes[i] = factor * mesh->metrics.columns[cells.x + i];
}

void hs_mesh_integrate(const hs_mesh *mesh, hs_span cells, double *densities) {
    const hs_index first = hs_index_of(&mesh->grid, cells.row, cells.x);
    const double factor = hs_row_factor(&mesh->metrics, first.at[1], first.at[2]);
    for (int32_t i = 0; i < cells.count; i++) densities[i] = densities[i] * mesh->metrics.columns[cells.x + i] * factor;
}

double hs_mesh_span_volume(const hs_mesh *mesh, hs_span cells) {
    const hs_index first = hs_index_of(&mesh->grid, cells.row, cells.x);
    const double from = mesh->grid.edges[0][cells.x], to = mesh->grid.edges[0][cells.x + cells.count];
    return (to - from) * hs_revolution_factor(&mesh->grid, (from + to) / 2) *
           hs_row_factor(&mesh->metrics, first.at[1], first.at[2]);
}

void hs_mesh_areas(const hs_mesh *mesh, hs_span cells, int side, double *areas) {
    const hs_index first = hs_index_of(&mesh->grid, cells.row, cells.x);
    const double *columns = hs_face_columns(&mesh->metrics, side) + cells.x;
    const double factor = hs_face_row_factor(&mesh->metrics, first.at[1], first.at[2], side);
    for (int32_t i = 0; i < cells.count; i++) areas[i] = columns[i] * factor;
}
