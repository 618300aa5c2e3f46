// The grid that a problem asks for: uniform or graded, then refined.
#pragma once

#include "model/model.h"

// How many cells there will be along each axis, without taking their memory.
hs_status hs_mesh_count(const hs_problem *problem, int64_t cells[3], hs_error *error);
hs_status hs_mesh_build(hs_model *model, hs_error *error);
