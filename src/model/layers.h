// Finds the layers whose thickness the grid changes: boxes, extents in z, and what is left between the sides of boxes.
#pragma once

#include "model/review.h"

hs_status hs_layers_review(const hs_model *model, hs_tally *tally, hs_error *error);
