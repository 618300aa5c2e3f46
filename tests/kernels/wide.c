#include "wide.h"

#include "cpu/engine.h"

extern const cpu_kernels HS_REAL_NAME(hs_cpu_kernels_wide);

hs_status HS_REAL_NAME(create_wide)(const hs_engine_spec *spec, hs_engine **engine, hs_error *error) {
    return hs_cpu_create(spec, &HS_REAL_NAME(hs_cpu_kernels_wide), engine, error);
}
