// The highest temperature that each cell has had at any step so far.
#include "post/outputs.h"

static void evaluate(const hs_model *model, const hs_snapshot *snapshot, hs_span piece, double *values) {
    hs_offsets_read(snapshot->peak, snapshot->scheme.precision, hs_span_place(model->mesh, piece), piece.count, values);
    for (int32_t i = 0; i < piece.count; i++) values[i] += snapshot->state.reference;
}

const hs_output_field hs_peak_temperature_output = {"peak_temperature", "peak temperature", .needs = HS_NEEDS_PEAK,
                                                    .evaluate = evaluate};
