#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

void *hs_calloc_large(size_t count, size_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    char *memory = calloc(count, size);
    const size_t lead = -(uintptr_t)memory % HUGE_PAGE;
    if (memory && count * size > lead + HUGE_PAGE)
        (void)madvise(memory + lead, count * size - lead, MADV_HUGEPAGE); // a hint
    return memory;
}

struct hs_pool_block {
    struct hs_pool_block *earlier;
    max_align_t data[];
};

void *hs_pool_alloc(hs_pool *pool, size_t count, size_t size) {
    if (size && count > (SIZE_MAX - sizeof(struct hs_pool_block)) / size) return NULL;
    struct hs_pool_block *block = hs_calloc_large(1, sizeof *block + count * size);
    if (!block) return NULL;
    block->earlier = pool->last;
    pool->last = block;
    return block->data;
}

char *hs_pool_print(hs_pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : hs_pool_alloc(pool, (size_t)length + 1, 1);
    if (!text) return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void hs_pool_free(hs_pool *pool) {
    while (pool->last) {
        struct hs_pool_block *block = pool->last;
        pool->last = block->earlier;
        free(block);
    }
}

void *hs_list_grow(void *items, int64_t *capacity, int64_t needed, size_t size) {
    const int64_t larger = *capacity + *capacity / 2 + 4, wanted = needed > larger ? needed : larger;
    void *grown = reallocarray(items, (size_t)wanted, size);
    if (grown) *capacity = wanted;
    return grown;
}

hs_size_text hs_size_format(double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++) bytes /= 1024;
    hs_size_text size;
    snprintf(size.text, sizeof size.text, unit ? "%.1f %s" : "%.0f %s", bytes, units[unit]);
    return size;
}

// The number after `label` at the start of a line of a kernel's file; infinity where there is none.
static double kernel_number(const char *path, const char *label) {
    FILE *file = fopen(path, "r");
    if (!file) return INFINITY;
    double number = INFINITY;
    char line[256];
    while (isinf(number) && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0) continue;
        char *start = line + strlen(label), *end = NULL;
        const double read = strtod(start, &end);
        if (end != start) number = read;
    }
    fclose(file);
    return number;
}

double hs_memory_peak(void) {
    return 1024 * kernel_number("/proc/self/status", "VmHWM:");
}

double hs_memory_available(void) {
    double available = 1024 * kernel_number("/proc/meminfo", "MemAvailable:");
    available = fmin(available, kernel_number("/sys/fs/cgroup/memory.max", ""));
    available = fmin(available, kernel_number("/sys/fs/cgroup/memory/memory.limit_in_bytes", ""));
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        available =
            fmin(available, fmax(0, (double)limit.rlim_cur - 1024 * kernel_number("/proc/self/status", "VmSize:")));
    return available;
}
