// The formulas of formulas.h for single numbers, in C and in CUDA.
#pragma once

#include "numerics/real.h"

#define HS_NUMBER hs_real
#define HS_FORMULA(name) hs_##name
#define HS_FMA(a, b, c) HS_REAL_FMA(a, b, c)
#define HS_SPLAT(constant) ((hs_real)(constant))
#define HS_GREATER(a, b) ((a) > (b) ? (a) : (b))
#include "numerics/formulas.h"
