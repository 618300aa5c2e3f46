// Recognises positions that were read as the values of a CSV grid, because no heading marks them. Only the extent of
// the model reveals them, so this check waits until the field is placed.
#pragma once

#include "problem/problem.h"

// `extent` is that of the cells that the field is for.
hs_status hs_field_layout_check(const hs_value *value, const hs_domain *domain, const hs_bounds *extent,
                                hs_error *error);
