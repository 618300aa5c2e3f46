// Gives each boundary face its condition.
#pragma once

#include "physics/model.h"

hs_status hs_conditions_list(hs_model *model, hs_error *error);
