// The heat flux at each cell's centre: along each axis, the mean of the fluxes through the cell's two faces.
#include "post/fields.h"
#include "post/outputs.h"

static void evaluate(const hs_model *model, const hs_snapshot *snapshot, hs_span piece, double *values) {
    const int dimensions = model->mesh->grid.dimensions;
    for (int axis = 0; axis < dimensions; axis++) {
        double low[HS_PIECE], high[HS_PIECE];
        hs_fields_inflows(model, snapshot, piece, 2 * axis, low);
        hs_fields_inflows(model, snapshot, piece, 2 * axis + 1, high);
        for (int32_t i = 0; i < piece.count; i++) values[i * dimensions + axis] = (low[i] - high[i]) / 2;
    }
}

const hs_output_field hs_heat_flux_output = {
    "heat_flux", "heat flux", "W/m^2", .is_vector = true, .needs = HS_NEEDS_WATTS, .evaluate = evaluate};
