// The precision of a kernel's translation unit. Each is compiled twice, with HS_REAL_BITS as 32 and as 64.
#pragma once

#include "numerics/inline.h"

#if HS_REAL_BITS == 32
typedef float hs_real;
#define HS_REAL_FMA fmaf
#define HS_REAL_NAME(name) name##_f32
#elif HS_REAL_BITS == 64
typedef double hs_real;
#define HS_REAL_FMA fma
#define HS_REAL_NAME(name) name##_f64
#else
#error "HS_REAL_BITS must be 32 or 64"
#endif
