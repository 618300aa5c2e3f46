// The longest explicit steps. With C a cell's capacity, G its conductances to other cells and M those to far
// temperatures, a step is bounded (no new extremes) up to C / (G + M), and by Gershgorin's theorem stable up to
// C / (G + M/2), each taken over all cells.
#pragma once

#include "model/model.h"

hs_status hs_limits_find(hs_model *model, hs_error *error);
