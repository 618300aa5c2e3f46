// The temperature at each cell's centre. Every result has it.
#include "post/outputs.h"

static void evaluate(const hs_model *model, const hs_snapshot *snapshot, hs_span piece, double *values) {
    hs_snapshot_offsets(model, snapshot, piece, values);
    for (int32_t i = 0; i < piece.count; i++) values[i] += snapshot->state.reference;
}

const hs_output_field hs_temperature_output = {"temperature", "temperature", .evaluate = evaluate};
