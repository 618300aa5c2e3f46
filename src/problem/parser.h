// Reads a formula into the terms of an expression.
#pragma once

#include "problem/expression.h"

// Parses `formula`, in which the caller has checked that each name is x, y, z, t, T, pi or a function. The new
// expression is put at the head of the list `chain`, even on failure. Messages quote `written`, the user's own
// spelling.
hs_status hs_expression_create(const char *formula, const char *written, const hs_units *units, const hs_origin *origin,
                               hs_expression **chain, hs_error *error);
