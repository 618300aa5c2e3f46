// Bounds on an expression, and on its first two derivatives, as one variable ranges over an interval. Unlike samples,
// bounds cannot miss a narrow feature. They may be wider than the true range, but converge to it as the interval
// narrows.
#pragma once

#include "problem/calculus.h"
#include "problem/expression.h"

// Bounds a term as `variable` goes from `from` to `to`. The other variables keep their current values. Times are in
// seconds.
hs_term_bounds hs_term_bounds_over(hs_expression *expression, int term, hs_variable variable, double from, double to);
