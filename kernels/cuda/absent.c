// The CUDA entry points of a build without CUDA.
#include "backend.h"

static const char NO_CUDA[] = "this build has no CUDA; install the CUDA toolkit (nvcc) and build again";

int hs_cuda_count(hs_error *why_none) {
    hs_error_set(why_none, NULL, "%s", NO_CUDA);
    return 0;
}

hs_status hs_cuda_inspect(int device, hs_gpu *gpu, hs_error *error) {
    (void)device;
    (void)gpu;
    return HS_FAIL(error, "%s", NO_CUDA);
}

const hs_backend *hs_cuda_backend(hs_precision precision) {
    (void)precision;
    return NULL;
}
