// Where each source's power goes.
#pragma once

#include "model/model.h"

hs_status hs_sources_place(hs_model *model, hs_error *error);

// Calls `visit` for each piece of the cells that a source over a region heats, with the watts that each cell gets for
// a power of one. Any thread may call it while the one that evaluates the problem's values waits.
typedef void hs_share_visitor(void *context, int source, hs_span piece, const double *shares);
void hs_source_visit(const hs_model *model, int source, hs_span cells, hs_share_visitor *visit, void *context);

// Whether a source goes into the cells' constant q, rather than into a load or a spot.
static inline bool hs_heater_is_steady(const hs_heater *heater) {
    return heater->cells && heater->channel < 0;
}
