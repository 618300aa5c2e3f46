// `heatsim devices`: lists the CPU and the GPUs.
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/warnings.h"
#include "run/device.h"

#include <omp.h>

static json_t *cpu_json(void) {
    json_t *sets = json_array();
    for (hs_isa isa = HS_ISA_PORTABLE; isa <= HS_ISA_AVX512; isa++)
        if (hs_cpu_supports(isa)) sets = hs_json_append(sets, json_string(hs_cpu_isa_name(isa)));
    return json_pack("{si ss so sI}", "threads", omp_get_max_threads(), "instruction_set", hs_cpu_isa_name(HS_ISA_BEST),
                     "instruction_sets", sets, "free_memory_bytes", (json_int_t)hs_memory_available());
}

static json_t *gpu_json(int index, const hs_gpu *gpu) {
    return json_pack("{so ss so sI sI si si si si s[iii] sb ss?}", "device", json_sprintf("cuda:%d", index), "name",
                     gpu->name, "capability", json_sprintf("%d.%d", gpu->capability[0], gpu->capability[1]),
                     "memory_bytes", (json_int_t)gpu->memory, "free_memory_bytes", (json_int_t)gpu->free_memory,
                     "multiprocessors", gpu->multiprocessors, "double_slowdown", gpu->double_slowdown,
                     "threads_per_block", gpu->threads_per_block, "shared_memory_per_block",
                     gpu->shared_memory_per_block, "max_grid", gpu->max_grid[0], gpu->max_grid[1], gpu->max_grid[2],
                     "usable", !gpu->unusable[0], "reason", gpu->unusable[0] ? gpu->unusable : NULL);
}

static void print_gpu(int index, const hs_gpu *gpu) {
    printf("cuda:%-3d %s, capability %d.%d, %s free of %s\n", index, gpu->name, gpu->capability[0], gpu->capability[1],
           hs_size_format(gpu->free_memory).text, hs_size_format(gpu->memory).text);
    printf("         %d multiprocessors; a block has up to %d threads and %s of shared memory; a grid up to %d x %d x "
           "%d blocks\n",
           gpu->multiprocessors, gpu->threads_per_block, hs_size_format(gpu->shared_memory_per_block).text,
           gpu->max_grid[0], gpu->max_grid[1], gpu->max_grid[2]);
    printf("         double precision runs at 1/%d of the rate of single\n", gpu->double_slowdown);
    if (gpu->unusable[0]) printf("         not usable: %s\n", gpu->unusable);
}

// A GPU that fails is listed as unusable, so that the others are still reported.
static hs_gpu inspect(int index) {
    hs_gpu gpu = {0};
    hs_error error;
    if (hs_gpu_start(index, &(hs_warnings){hs_print_warning, NULL}, &gpu, &error) != HS_OK)
        snprintf(gpu.unusable, sizeof gpu.unusable, "%.255s", error.message);
    return gpu;
}

hs_status hs_command_devices(const hs_options *options, hs_error *error) {
    if (options->test) return hs_command_test_devices(options, error);
    hs_error why_none = {"the driver was not asked"};
    const int count = options->request.no_driver ? 0 : hs_cuda_count(&why_none);
    if (options->json) {
        json_t *gpus = json_array();
        for (int i = 0; i < count; i++) {
            const hs_gpu gpu = inspect(i);
            gpus = hs_json_append(gpus, gpu_json(i, &gpu));
        }
        return hs_json_print(
            json_pack("{so so ss?}", "cpu", cpu_json(), "gpus", gpus, "why_no_gpu", count ? NULL : why_none.message),
            error);
    }
    printf("cpu      %d threads, %s, %s free\n", omp_get_max_threads(), hs_cpu_isa_name(HS_ISA_BEST),
           hs_size_format(hs_memory_available()).text);
    if (!count) printf("cuda     no usable GPU: %s\n", why_none.message);
    for (int i = 0; i < count; i++) {
        const hs_gpu gpu = inspect(i);
        print_gpu(i, &gpu);
    }
    return HS_OK;
}
