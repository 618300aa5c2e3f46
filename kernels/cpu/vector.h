// Vectors of HS_VECTOR_BYTES, and the formulas for them. This is the only file that names an instruction; any width
// compiles for any processor.
#pragma once

#include "numerics/stencil.h"

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if HS_REAL_BITS == 32
typedef int32_t lane_index;
#define X86_NAME(prefix, name) prefix##_##name##_ps
#else
typedef int64_t lane_index;
#define X86_NAME(prefix, name) prefix##_##name##_pd
#endif

#if HS_VECTOR_BYTES == 64 && defined(__AVX512F__)
#define X86(name) X86_NAME(_mm512, name)
#elif HS_VECTOR_BYTES == 32 && defined(__AVX2__)
#define X86(name) X86_NAME(_mm256, name)
#elif HS_VECTOR_BYTES == 16 && defined(__x86_64__)
#define X86(name) X86_NAME(_mm, name)
#endif

#define LANES (HS_VECTOR_BYTES * 8 / HS_REAL_BITS)
#define UNROLLED _Pragma("GCC unroll 16")

typedef hs_real vector __attribute__((vector_size(HS_VECTOR_BYTES)));
typedef hs_real loose_vector __attribute__((vector_size(HS_VECTOR_BYTES), aligned(sizeof(hs_real))));
typedef lane_index index_vector __attribute__((vector_size(HS_VECTOR_BYTES)));

enum { CACHE_LINE = 64, LINE_CELLS = CACHE_LINE / sizeof(hs_real) };

HS_INLINE vector load(const hs_real *from) {
    return *(const loose_vector *)from;
}

HS_INLINE void store(hs_real *to, vector value) {
    *(loose_vector *)to = value;
}

HS_INLINE vector splat(hs_real value) {
    return value - (vector){0}; // a sum would lose the sign of zero
}

// `mask` is the result of comparing vectors.
HS_INLINE vector choose(index_vector mask, vector yes, vector no) {
    return (vector)((mask & (index_vector)yes) | (~mask & (index_vector)no));
}

HS_INLINE vector fused(vector a, vector b, vector c) {
#if defined(X86) && defined(__FMA__)
    return X86(fmadd)(a, b, c);
#elif defined(__aarch64__) && HS_VECTOR_BYTES == 16
    return _Generic((hs_real)0, float : vfmaq_f32, double : vfmaq_f64)(c, a, b);
#else
    vector result;
    UNROLLED for (int lane = 0; lane < LANES; lane++) result[lane] = HS_REAL_FMA(a[lane], b[lane], c[lane]);
    return result;
#endif
}

HS_INLINE vector greater(vector a, vector b) {
#ifdef X86
    return X86(max)(a, b);
#else
    return choose((index_vector)(a > b), a, b);
#endif
}

// Stores to an aligned address without first reading its line into the cache. Other threads see it after end_streams.
HS_INLINE void stream(hs_real *to, vector value) {
#ifdef X86
    X86(stream)(to, value);
#else
    store(to, value);
#endif
}

HS_INLINE void end_streams(void) {
#ifdef X86
    _mm_sfence();
#endif
}

#define HS_NUMBER vector
#define HS_FORMULA(name) vector_##name
#define HS_FMA(a, b, c) fused(a, b, c)
#define HS_SPLAT(constant) splat(constant)
#define HS_GREATER(a, b) greater(a, b)
#include "numerics/formulas.h"
