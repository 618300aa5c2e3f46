// Chooses the precision and the instruction set at run time.
#include "cpu/isa.h"

const hs_backend *hs_cpu_backend(hs_precision precision) {
    return precision == HS_SINGLE ? &hs_cpu_backend_f32 : &hs_cpu_backend_f64;
}

bool hs_cpu_supports(hs_isa isa) {
#ifdef __x86_64__
    if (isa == HS_ISA_AVX2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == HS_ISA_AVX512) return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
#endif
    return isa == HS_ISA_BEST || isa == HS_ISA_PORTABLE;
}

hs_isa hs_cpu_resolve(hs_isa isa) {
    if (isa != HS_ISA_BEST) return isa;
    if (hs_cpu_supports(HS_ISA_AVX512)) return HS_ISA_AVX512;
    return hs_cpu_supports(HS_ISA_AVX2) ? HS_ISA_AVX2 : HS_ISA_PORTABLE;
}

const char *hs_cpu_isa_name(hs_isa isa) {
    static const char *const names[] = {
        [HS_ISA_PORTABLE] = "portable", [HS_ISA_AVX2] = "avx2", [HS_ISA_AVX512] = "avx512"};
    return names[hs_cpu_resolve(isa)];
}
