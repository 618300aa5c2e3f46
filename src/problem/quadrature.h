// Numerical integration of an expression over time.
#pragma once

#include "problem/expression.h"

// The mean over an interval of time with no switch or narrow pulse in it.
double hs_expression_smooth_mean(hs_expression *expression, double from, double to);
