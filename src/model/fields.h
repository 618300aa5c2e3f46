// Temperatures and heat fluxes of a snapshot, a piece of a row at a time.
#pragma once

#include "model/model.h"

// `snapshot` starts zeroed, and is to be freed whatever happens.
hs_status hs_snapshot_allocate(const hs_model *model, hs_snapshot *snapshot, hs_error *error);
void hs_snapshot_free(hs_snapshot *snapshot);

void hs_fields_offsets(const hs_model *model, const hs_snapshot *snapshot, hs_span piece, double *offsets);
// What a run of boundary faces exchanges, with its far temperature as an offset.
hs_exchange hs_fields_exchange(const hs_model *model, const hs_snapshot *snapshot, const hs_face_run *run);
// How much warmer a face is than its solid cell, when this flux enters by it.
double hs_fields_rise(const hs_model *model, const hs_snapshot *snapshot, hs_index cell, int axis, double inflow);
double hs_fields_liquid(const hs_model *model, const hs_snapshot *snapshot, int64_t cell); // the fraction
// The W/m² that enter each cell through one side, as the solver has it.
void hs_fields_inflows(const hs_model *model, const hs_snapshot *snapshot, hs_span piece, int side, double *inflows);
