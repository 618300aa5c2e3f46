#include "mesh/shapes.h"

#include "mesh/bits.h"

// Returns the first of the shape's cells along x whose centre is not below a position.
static int64_t first_from(const hs_mesh *mesh, const hs_placed_shape *placed, double x) {
    const hs_range cells = placed->cells[0];
    return cells.low + hs_count_below(mesh->grid.centres[0] + cells.low, cells.high - cells.low, x);
}

hs_status hs_shape_mark(const hs_mesh *mesh, const hs_placed_shape *placed, hs_shape_query *query, hs_scanline *line,
                        uint64_t *bits) {
    const hs_shape *shape = placed->shape;
    query->picture = &placed->picture;
    if (shape->type->is_box) {
        hs_bits_set(bits, placed->cells[0]);
    } else if (shape->type->chords) {
        line->chords.count = 0;
        HS_TRY(shape->type->chords(shape->settings, query, line));
        for (int64_t i = 0; i < line->chords.count; i++) {
            const hs_chord chord = line->chords.items[i];
            hs_bits_set(bits, (hs_range){first_from(mesh, placed, chord.from - query->tolerance[0]),
                                         first_from(mesh, placed, chord.to + query->tolerance[0])});
        }
    } else {
        for (int64_t x = placed->cells[0].low; x < placed->cells[0].high && query->status == HS_OK; x++) {
            query->point[0] = mesh->grid.centres[0][x];
            if (shape->type->inside(shape->settings, query)) hs_bits_set(bits, (hs_range){x, x + 1});
        }
    }
    return query->status;
}
