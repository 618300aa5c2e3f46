// The field at time zero.
#pragma once

#include "model/model.h"

// Fills a snapshot whose arrays are zeroed: its fields, as offsets from the midpoint of their range, and its state.
// With a null snapshot, only checks the values.
hs_status hs_initial_fill(const hs_model *model, hs_snapshot *snapshot, hs_error *error);
