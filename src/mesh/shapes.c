#include "mesh/shapes.h"

#include "mesh/bits.h"
#include "mesh/sampler.h"

#include <stdlib.h>

static void mark_between(const hs_mesh *mesh, const hs_placed_shape *placed, double from, double to, uint64_t *bits) {
    const hs_range cells = hs_centres_within(&mesh->grid, &mesh->problem->domain, 0, from, to);
    hs_bits_set(bits, (hs_range){hs_max(cells.low, placed->cells[0].low), hs_min(cells.high, placed->cells[0].high)});
}

static void mark_circle(const hs_mesh *mesh, const hs_placed_shape *placed, double y, uint64_t *bits) {
    const hs_shape *circle = placed->shape;
    const double rise = fmax(fabs(y - circle->center[1]) - hs_tolerance(&mesh->problem->domain, 1), 0);
    const double half_chord = sqrt(fmax((circle->radius - rise) * (circle->radius + rise), 0));
    mark_between(mesh, placed, circle->center[0] - half_chord, circle->center[0] + half_chord, bits);
}

// Returns the x at which a non-horizontal edge crosses height y, or the x of its nearer end if it does not reach y.
static double edge_x(const double low[2], const double high[2], double y) {
    return low[0] + (high[0] - low[0]) * fmin(fmax((y - low[1]) / (high[1] - low[1]), 0), 1);
}

// A scanline fill: marks the inside by the even-odd rule, and also any cell centre that lies on an edge.
static void mark_polygon(const hs_mesh *mesh, const hs_placed_shape *placed, double y, uint64_t *bits) {
    const hs_shape *polygon = placed->shape;
    const double tolerance = hs_tolerance(&mesh->problem->domain, 1);
    size_t crossings = 0;
    for (int i = 0; i < polygon->corner_count; i++) {
        const double *a = polygon->corners[i], *b = polygon->corners[(i + 1) % polygon->corner_count];
        const double *low = a[1] < b[1] ? a : b, *high = a[1] < b[1] ? b : a;
        if (y < low[1] - tolerance || y > high[1] + tolerance) continue;
        const bool horizontal = low[1] == high[1];
        const double from = horizontal ? low[0] : edge_x(low, high, y - tolerance);
        const double to = horizontal ? high[0] : edge_x(low, high, y + tolerance);
        mark_between(mesh, placed, fmin(from, to), fmax(from, to), bits);
        if (y >= low[1] && y < high[1]) placed->crossings[crossings++] = edge_x(low, high, y);
    }
    qsort(placed->crossings, crossings, sizeof(double), hs_compare_numbers);
    for (size_t i = 0; i + 1 < crossings; i += 2)
        mark_between(mesh, placed, placed->crossings[i], placed->crossings[i + 1], bits);
}

static hs_status mark_where(const hs_mesh *mesh, const hs_placed_shape *placed, hs_index cell, uint64_t *bits,
                            hs_error *error) {
    const hs_value *where = &placed->shape->where;
    for (int64_t x = placed->cells[0].low; x < placed->cells[0].high; x++) {
        double centre[3];
        cell.at[0] = x;
        hs_cell_centre(&mesh->grid, cell, centre);
        const double inside = hs_value_at(where, centre, 0);
        HS_TRY(hs_value_check(where, inside, centre, 0, error));
        if (inside != 0) hs_bits_set(bits, (hs_range){x, x + 1});
    }
    return HS_OK;
}

static void mark_image(const hs_mesh *mesh, const hs_placed_shape *placed, hs_index cell, uint64_t *bits) {
    for (int64_t x = placed->cells[0].low; x < placed->cells[0].high; x++) {
        cell.at[0] = x;
        const uint16_t *pixel = hs_picture_at(mesh, &placed->picture, cell);
        if (hs_pixel_color(pixel) == placed->shape->color && hs_pixel_is_opaque(pixel))
            hs_bits_set(bits, (hs_range){x, x + 1});
    }
}

hs_status hs_shape_mark(const hs_mesh *mesh, const hs_placed_shape *placed, int64_t row, uint64_t *bits,
                        hs_error *error) {
    const hs_index cell = hs_index_of(&mesh->grid, row, 0);
    const double y = mesh->grid.centres[1][cell.at[1]];
    switch (placed->shape->kind) {
    case HS_SHAPE_BOX:
        hs_bits_set(bits, placed->cells[0]);
        break;
    case HS_SHAPE_CIRCLE:
        mark_circle(mesh, placed, y, bits);
        break;
    case HS_SHAPE_POLYGON:
        mark_polygon(mesh, placed, y, bits);
        break;
    case HS_SHAPE_WHERE:
        return mark_where(mesh, placed, cell, bits, error);
    case HS_SHAPE_IMAGE:
        mark_image(mesh, placed, cell, bits);
        break;
    }
    return HS_OK;
}
