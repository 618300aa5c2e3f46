#include "cli/device.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static hs_status read_isa(hs_isa *isa, hs_error *error) {
    const char *name = getenv("HEATSIM_ISA");
    *isa = HS_ISA_BEST;
    if (!name || !*name) return HS_OK;
    for (*isa = HS_ISA_PORTABLE; *isa <= HS_ISA_AVX512; (*isa)++)
        if (strcasecmp(name, hs_cpu_isa_name(*isa)) == 0 && hs_cpu_supports(*isa)) return HS_OK;
    return HS_REJECT(error, NULL, "HEATSIM_ISA is \"%s\", but this processor runs only portable%s%s", name,
                     hs_cpu_supports(HS_ISA_AVX2) ? ", avx2" : "", hs_cpu_supports(HS_ISA_AVX512) ? ", avx512" : "");
}

static hs_status choose_cpu(hs_precision precision, hs_device *device, hs_error *error) {
    hs_placement *placement = &device->placement;
    placement->backend = hs_cpu_backend(precision);
    HS_TRY(read_isa(&placement->isa, error));
    snprintf(device->id, sizeof device->id, "cpu");
    snprintf(device->description, sizeof device->description, "the CPU (%d thread%s, %s)", placement->threads,
             placement->threads == 1 ? "" : "s", hs_cpu_isa_name(placement->isa));
    return HS_OK;
}

static bool is_usable(int index, hs_gpu *gpu, hs_error *why_not) {
    if (hs_cuda_inspect(index, gpu, why_not) != HS_OK) return false;
    if (gpu->unusable[0]) hs_error_set(why_not, NULL, "cuda:%d (%s): %s", index, gpu->name, gpu->unusable);
    return !gpu->unusable[0];
}

// Looking at a GPU makes a context on it, so each rank starts at its own, and moves on only if that is of no use.
static bool choose_gpu(int wanted, hs_precision precision, hs_seat seat, hs_device *device) {
    hs_error *why_not = &device->why_not_gpu;
    const int count = hs_cuda_count(why_not);
    if (count > 0 && wanted >= count)
        hs_error_set(why_not, NULL, "there is no cuda:%d; the last GPU is cuda:%d", wanted, count - 1);
    for (int tried = 0; tried < count; tried++) {
        const int index = (seat.node_rank + tried) % count;
        hs_gpu gpu;
        if ((wanted != HS_UNSET && index != wanted) || !is_usable(index, &gpu, why_not)) continue;
        device->placement.backend = hs_cuda_backend(precision);
        device->placement.device = index;
        snprintf(device->id, sizeof device->id, "cuda:%d", index);
        snprintf(device->description, sizeof device->description, "cuda:%d (%s)", index, gpu.name);
        device->is_any_gpu = wanted == HS_UNSET;
        why_not->message[0] = '\0';
        return true;
    }
    return false;
}

void hs_device_use_threads(int threads) {
    if (threads) omp_set_num_threads(threads);
}

static hs_status choose(hs_device_choice choice, hs_precision precision, hs_seat seat, hs_device *device,
                        hs_error *error) {
    if (choice.kind == HS_DEVICE_CPU) return choose_cpu(precision, device, error);
    if (choose_gpu(choice.kind == HS_DEVICE_CUDA ? choice.index : HS_UNSET, precision, seat, device)) return HS_OK;
    if (choice.kind == HS_DEVICE_AUTO) return choose_cpu(precision, device, error);
    return HS_REJECT(error, NULL, "CUDA was asked for, but no GPU is usable: %s; use --device cpu, or auto",
                     device->why_not_gpu.message);
}

hs_status hs_device_choose(hs_device_choice choice, int threads, hs_precision precision, hs_seat seat,
                           hs_device *device, hs_error *error) {
    if (!threads && seat.core_sharers > 1 && !getenv("OMP_NUM_THREADS"))
        threads = (int)hs_max(omp_get_num_procs() / seat.core_sharers, 1);
    hs_device_use_threads(threads);
    *device = (hs_device){.placement = {.threads = omp_get_max_threads()}, .node_ranks = seat.node_ranks};
    HS_TRY(choose(choice, precision, seat, device, error));
    const size_t used = strlen(device->description);
    if (seat.ranks > 1)
        snprintf(device->description + used, sizeof device->description - used, ", as the first of %d ranks",
                 seat.ranks);
    return HS_OK;
}
