#include "solve/lowering.h"

#include "physics/conduction.h"

#include "physics/exchange.h"
#include "physics/terms.h"

double hs_lowering_scale(const hs_model *model) {
    return model->limits.conductance > 0 ? ldexp(1, -ilogb(model->limits.conductance)) : 1;
}

// Adds the terms on a span to the m and q of its cells. A term that varies adds only the constant part of its
// conductance, and only if `with_varying` is set.
static void fold_terms(const hs_model *model, hs_span span, double reference, hs_precision precision, double scale,
                       bool with_varying, hs_cell *cells) {
    HS_WALK_TERMS(at, model, span) {
        const bool is_constant = hs_piece_is_constant(&at);
        if (!is_constant && !(with_varying && at.condition)) continue;
        const hs_exchange steady =
            at.condition ? at.condition->steady : (hs_exchange){.gain = at.term->coefficient->constant};
        const double gain = is_constant ? hs_exchange_inflow_at_reference(steady, reference, precision) : 0;
        double weights[HS_PIECE];
        hs_term_weights(&at, weights);
        hs_cell *first = cells + (at.piece.x - span.x);
        for (int32_t i = 0; i < at.piece.count; i++) {
            first[i].m += scale * weights[i] * steady.conductance;
            first[i].q += scale * weights[i] * gain;
        }
    }
}

static void lower_piece(const hs_model *model, hs_span piece, double step, double scale, hs_cell *cells) {
    double values[HS_PIECE];
    hs_capacities(model, piece, values);
    for (int32_t i = 0; i < piece.count; i++) cells[i] = (hs_cell){.w = values[i] > 0 ? step / values[i] : 0};
    for (int axis = 0; axis < model->mesh->grid.dimensions; axis++) {
        hs_neighbour_conductances(model, piece, 2 * axis + 1, values);
        for (int32_t i = 0; i < piece.count; i++) cells[i].g[axis] = scale * values[i];
    }
}

static void lower_span(const hs_lowering *lowering, hs_span span, hs_cell *cells) {
    const hs_model *model = lowering->model;
    const double scale = hs_lowering_scale(model);
    for (int64_t done = 0; done < span.count; done += HS_PIECE)
        lower_piece(model, hs_span_piece(span, done), lowering->step / scale, scale, cells + done);
    fold_terms(model, span, lowering->reference, model->problem->precision, scale, true, cells);
}

void hs_lowering_constants(const hs_model *model, double reference, hs_span piece, double *m, double *q) {
    hs_cell cells[HS_PIECE];
    for (int32_t i = 0; i < piece.count; i++) cells[i].m = cells[i].q = 0;
    fold_terms(model, piece, reference, HS_DOUBLE, 1, false, cells);
    for (int32_t i = 0; i < piece.count; i++) {
        m[i] = cells[i].m;
        q[i] = cells[i].q;
    }
}

static void read_cells(const void *context, int64_t row, int64_t x, int64_t count, hs_cell *cells) {
    const hs_lowering *lowering = context;
    const hs_window *window = &lowering->window;
    for (int64_t done = 0; done < count;) {
        const int64_t from = hs_window_grid_index(window, 0, x + done);
        const int64_t length = hs_min(count - done, lowering->model->mesh->grid.cells[0] - from);
        lower_span(lowering, (hs_span){hs_window_grid_row(window, row), (int32_t)from, (int32_t)length}, cells + done);
        done += length;
    }
    // The cells at the window's high edges have no neighbour beyond them, so those conductances are zero.
    if (count > 0 && x + count == window->cells[0]) cells[count - 1].g[0] = 0;
    const int64_t at[3] = {0, row % window->cells[1], row / window->cells[1]};
    for (int axis = 1; axis < 3; axis++)
        for (int64_t i = 0; at[axis] + 1 == window->cells[axis] && i < count; i++) cells[i].g[axis] = 0;
}

hs_cell_reader hs_lowering_reader(const hs_lowering *lowering) {
    return (hs_cell_reader){read_cells, lowering};
}

// On square cells of one material, finite volumes with forward Euler steps reduce to the five-point FTCS scheme,
//
//     T += (k Δt / (ρc dx²)) (the sum of the four neighbours - 4 T).
//
// Each side of the domain acts through a ghost cell, whose temperature a T + b gives the edge cell the same heat flux
// as the boundary does: (k / dx) (ghost - T) = inflow(T). For the scheme, see LeVeque, Finite Difference Methods for
// Ordinary and Partial Differential Equations, 2007.
hs_uniform hs_lowering_uniform(const hs_lowering *lowering) {
    const hs_model *model = lowering->model;
    const hs_precision precision = model->problem->precision;
    const hs_material_law *law = &model->laws[model->problem->domain.material];
    const double width = model->mesh->grid.widths[0][0];
    hs_uniform uniform = {law->conductivity[0].value * lowering->step / (law->capacity * width * width),
                          {{1, 0}, {1, 0}, {1, 0}, {1, 0}}};
    for (int64_t i = 0; i < model->mesh->patches.count; i++) {
        const hs_exchange steady = model->conditions.items[model->patch_conditions[i]].steady;
        const double across = 2 * steady.resistance;
        // Computing b from the rounded a makes a cell at the far-field temperature stay there.
        const double a = hs_rounded(1 - steady.conductance * across, precision);
        const double far = hs_stored_offset(steady.far, lowering->reference, precision);
        uniform.sides[model->mesh->patches.items[i].side] = (hs_ghost){a, (1 - a) * far + steady.gain * across};
    }
    return uniform;
}
