#include "post/probes.h"

#include "physics/conduction.h"

#include "physics/terms.h"
#include "post/fields.h"

// Returns one cell's estimate of the temperature offset at a point. In a corner between two quenched sides, the two
// corrections together would carry the estimate past the far-field temperature, so they are scaled to just reach it. A
// boundary whose values depend on position is exempt, because there the estimate may rightly go further.
static double estimate_from_cell(const hs_model *model, const hs_snapshot *snapshot, hs_index cell,
                                 const double offsets[3]) {
    const hs_span span = {hs_row_of(&model->mesh->grid, cell), (int32_t)cell.at[0], 1};
    // For each boundary face, how far its temperature lies from the cell's towards the far-field one, from 0 to 1.
    double far_fractions[HS_SIDES] = {0};
    HS_WALK_FACES(at, model, span) {
        const hs_exchange exchange = hs_fields_exchange(snapshot, at.condition);
        if (!at.term->of_position) far_fractions[at.side] = exchange.resistance * exchange.conductance;
    }
    double temperature = 0, boundary_correction = 0, total_fraction = 0;
    hs_snapshot_offsets(model, snapshot, span, &temperature);
    for (int axis = 0; axis < model->mesh->grid.dimensions; axis++) {
        const int side = 2 * axis + (offsets[axis] > 0);
        double inflow = 0;
        hs_fields_inflows(model, snapshot, span, side, &inflow);
        const double correction = fabs(offsets[axis]) * hs_fields_rise_to_face(model, snapshot, cell, axis, inflow);
        *(far_fractions[side] > 0 ? &boundary_correction : &temperature) += correction;
        total_fraction += fabs(offsets[axis]) * far_fractions[side];
    }
    return temperature + boundary_correction / fmax(total_fraction, 1);
}

double hs_probe_read(const hs_model *model, const hs_snapshot *snapshot, int probe) {
    const hs_probe_site *site = &model->mesh->probes[probe];
    double sum = 0, weights = 0;
    for (int i = 0; i < site->count; i++) {
        const int material = hs_material_at(model->mesh, hs_cell_number(&model->mesh->grid, site->cells[i].cell));
        double weight = 0;
        for (int axis = 0; axis < 3; axis++) weight += hs_conductivity(model, material, axis);
        sum += weight * estimate_from_cell(model, snapshot, site->cells[i].cell, site->cells[i].offset);
        weights += weight;
    }
    return snapshot->state.reference + sum / weights;
}
