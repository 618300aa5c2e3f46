#include "mesh/shapes.h"

#include "mesh/bits.h"

static hs_status mark_chords(const hs_mesh *mesh, const hs_placed_shape *placed, const hs_shape_query *query,
                             hs_scanline *line, uint64_t *bits) {
    const hs_range within = placed->cells[0];
    line->chords.count = 0;
    HS_TRY(placed->shape->type->chords(placed->shape->settings, query, line));
    for (int64_t i = 0; i < line->chords.count; i++) {
        const hs_chord chord = line->chords.items[i];
        const hs_range cells = hs_centres_within(&mesh->grid, &mesh->problem->domain, 0, chord.from, chord.to);
        hs_bits_set(bits, (hs_range){hs_max(cells.low, within.low), hs_min(cells.high, within.high)});
    }
    return HS_OK;
}

hs_status hs_shape_mark(const hs_mesh *mesh, const hs_placed_shape *placed, int64_t row, hs_scanline *line,
                        uint64_t *bits, hs_error *error) {
    const hs_shape *shape = placed->shape;
    if (shape->type->is_box) {
        hs_bits_set(bits, placed->cells[0]);
        return HS_OK;
    }
    hs_shape_query query = {.picture = &placed->picture, .error = error};
    for (int axis = 0; axis < 3; axis++) query.tolerance[axis] = hs_tolerance(&mesh->problem->domain, axis);
    hs_cell_centre(&mesh->grid, hs_index_of(&mesh->grid, row, 0), query.point);
    if (shape->type->chords) return mark_chords(mesh, placed, &query, line, bits);
    for (int64_t x = placed->cells[0].low; x < placed->cells[0].high && query.status == HS_OK; x++) {
        query.point[0] = mesh->grid.centres[0][x];
        if (shape->type->inside(shape->settings, &query)) hs_bits_set(bits, (hs_range){x, x + 1});
    }
    return query.status;
}
