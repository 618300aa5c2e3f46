#include "run/device.h"

#include <glib.h>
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

static void describe(hs_device *device, const char *name, const char *detail) {
    const int used = snprintf(device->description, sizeof device->description, "%s (%.256s)", name, detail);
    if (device->rank_info.ranks > 1)
        snprintf(device->description + used, sizeof device->description - (size_t)used, ", as the first of %d ranks",
                 device->rank_info.ranks);
}

void hs_device_use_threads(int threads) {
    if (threads) omp_set_num_threads(threads);
}

hs_status hs_device_init(int threads, hs_precision precision, hs_rank_info rank_info, hs_device *device,
                         hs_error *error) {
    if (!threads && rank_info.core_sharers > 1 && !getenv("OMP_NUM_THREADS"))
        threads = (int)hs_max(omp_get_num_procs() / rank_info.core_sharers, 1);
    hs_device_use_threads(threads);
    threads = omp_get_max_threads();
    *device = (hs_device){{hs_cpu_backend(precision), .threads = threads}, rank_info, "cpu", .gpu_sharers = 1};
    HS_TRY(read_isa(&device->placement.isa, error));
    const hs_phrase detail =
        hs_phrase_format("%d thread%s, %s", threads, threads == 1 ? "" : "s", hs_cpu_isa_name(device->placement.isa));
    describe(device, "the CPU", detail.text);
    return HS_OK;
}

// Starting a GPU creates a context on it. Each rank therefore begins with the GPU that matches its index on the node,
// and tries others only if that one is unsuitable.
hs_gpu_order hs_device_list_gpus(int wanted, hs_rank_info rank_info, hs_error *why_none) {
    const int total = hs_cuda_count(why_none);
    if (wanted == HS_UNSET) return (hs_gpu_order){rank_info.node_rank, total, total};
    if (total > 0 && wanted >= total)
        hs_error_set(why_none, NULL, "there is no cuda:%d; the last GPU is cuda:%d", wanted, total - 1);
    return (hs_gpu_order){wanted, wanted < total, total};
}

hs_status hs_gpu_start(int index, const hs_warnings *warnings, hs_gpu *gpu, hs_error *error) {
    HS_TRY(hs_cuda_describe(index, gpu, error));
    if (gpu->compiles_ptx)
        hs_warn(warnings, NULL,
                "this build has no machine code for cuda:%d (%s), so the driver compiles the kernels, which can take a "
                "minute the first time; to avoid that, build with -Dgpu_arch=sm_%d%d and a toolkit that has it",
                index, gpu->name, gpu->capability[0], gpu->capability[1]);
    return hs_cuda_inspect(index, gpu, error);
}

bool hs_device_try_gpu(int index, hs_precision precision, const hs_warnings *warnings, hs_device *device,
                       hs_error *why_not) {
    hs_gpu gpu;
    if (hs_gpu_start(index, warnings, &gpu, why_not) != HS_OK) return false;
    if (gpu.unusable[0]) {
        hs_error_set(why_not, NULL, "cuda:%d (%s): %s", index, gpu.name, gpu.unusable);
        return false;
    }
    device->gpu = gpu;
    device->placement.backend = hs_cuda_backend(precision);
    device->placement.device = index;
    snprintf(device->id, sizeof device->id, "cuda:%d", index);
    describe(device, device->id, gpu.name);
    return true;
}

hs_status hs_device_take_gpu(int wanted, hs_precision precision, const hs_warnings *warnings, hs_device *device,
                             hs_error *error) {
    hs_error why_not = {""};
    const hs_gpu_order gpus = hs_device_list_gpus(wanted, device->rank_info, &why_not);
    for (int k = 0; k < gpus.count; k++) {
        if (!hs_device_try_gpu((gpus.first + k) % gpus.total, precision, warnings, device, &why_not)) continue;
        device->is_any_gpu = wanted == HS_UNSET;
        return HS_OK;
    }
    return HS_REJECT(error, NULL, "CUDA was asked for, but no GPU is usable: %s; use --device cpu, or auto",
                     why_not.message);
}

void hs_device_postpone(hs_device_choice choice, hs_device *device) {
    const char *kind = choice.kind == HS_DEVICE_AUTO ? "auto" : "cuda";
    snprintf(device->id, sizeof device->id, choice.index == HS_UNSET ? "%s" : "%s:%d", kind, choice.index);
    describe(device, device->id, "the driver was not asked");
    device->is_postponed = true;
}

// A launcher may show each rank different GPUs under the same numbers, so the ranks compare the GPUs' UUIDs.
hs_status hs_device_count_sharers(hs_comm *comm, hs_device *device, hs_error *error) {
    if (!hs_comm_is_parallel(comm)) return HS_OK;
    const size_t size = sizeof device->gpu.uuid;
    int64_t count = hs_device_is_gpu(device);
    g_autofree void *all = NULL;
    HS_TRY(hs_comm_allgather(comm, device->gpu.uuid, &count, size, &all, error));
    int sharers = 0;
    for (int64_t i = 0; i < count; i++)
        sharers += memcmp((const char *)all + (size_t)i * size, device->gpu.uuid, size) == 0;
    device->gpu_sharers = (int)hs_max(sharers, 1);
    return HS_OK;
}
