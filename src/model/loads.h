// The cells that time-dependent boundaries and sources act on. A boundary's weight is area / capacity and its channel
// holds J/m²; a source's weight is share / capacity and its channel holds the power times the step.
#pragma once

#include "backend.h"
#include "base/window.h"
#include "model/model.h"

typedef struct {
    HS_LIST(hs_load) loads;
    HS_LIST(hs_term) terms;
    hs_pool pool;
    hs_loads view; // what the back end takes
} hs_load_list;

// `list` starts zeroed, and is to be freed whatever happens.
hs_status hs_loads_list(const hs_model *model, const hs_window *window, hs_load_list *list, hs_error *error);
void hs_loads_free(hs_load_list *list);

// About how many bytes an engine needs for them, at most.
double hs_loads_bytes(const hs_model *model);
