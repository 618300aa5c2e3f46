// A resumed run takes its grid from its result.
#pragma once

#include "comm/comm.h"
#include "io/model_description.h"
#include "problem/problem.h"

// Sets the domain's `edges` from the result at `path`, unless its settings give that same grid. A result that cannot be
// read, or that is of another domain, is left for hs_store_open to refuse. All ranks call this together.
hs_status hs_resumed_grid_take(hs_comm *comm, const char *path, hs_problem *problem, hs_error *error);
// Does the same from a result's description. That of any rank but the first has no dimensions.
hs_status hs_described_grid_take(hs_comm *comm, const hs_model_description *result, hs_problem *problem,
                                 hs_error *error);
// Whether the problem's grid has the result's edges, to within a share of the domain's size.
bool hs_grid_is_described(const hs_problem *problem, const hs_model_description *result, double slack);
