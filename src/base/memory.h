// Ownership helpers: a pool that is freed at once, and arrays that grow.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// As calloc, but on huge pages where the system allows, which fill several times faster.
void *hs_calloc_large(size_t count, size_t size);

// Starts zeroed. Whatever comes from it lives until hs_pool_free.
typedef struct {
    struct hs_pool_block *last;
} hs_pool;

// Zeroed memory, or null when there is none. A count of zero is allowed.
void *hs_pool_alloc(hs_pool *pool, size_t count, size_t size);
// A formatted string, or null when there is no memory.
char *hs_pool_print(hs_pool *pool, const char *format, ...) __attribute__((format(printf, 2, 3)));
void hs_pool_free(hs_pool *pool);

// Points `pointer` at `count` zeroed items from the pool, or returns from the calling function.
#define HS_POOL_NEW(pool, pointer, count, error)                                                                       \
    do {                                                                                                               \
        (pointer) = hs_pool_alloc(pool, (size_t)(count), sizeof(__typeof__(*(pointer))));                              \
        if (!(pointer)) return HS_OUT_OF_MEMORY(error);                                                                \
    } while (0)

// A growing array. It starts zeroed, and its owner frees `items`.
#define HS_LIST(type)                                                                                                  \
    struct {                                                                                                           \
        __typeof__(type) *items;                                                                                       \
        int64_t count, capacity;                                                                                       \
    }

// Returns storage for at least `needed` items and updates `capacity`, or returns null and leaves both as they were.
void *hs_list_grow(void *items, int64_t *capacity, int64_t needed, size_t size);

// Each returns from the calling function when there is no memory.
#define HS_LIST_RESERVE(list, needed, error)                                                                           \
    do {                                                                                                               \
        if ((needed) > (list).capacity || !(list).items) {                                                             \
            void *grown_ = hs_list_grow((list).items, &(list).capacity, needed, sizeof *(list).items);                 \
            if (!grown_) return HS_OUT_OF_MEMORY(error);                                                               \
            (list).items = grown_;                                                                                     \
        }                                                                                                              \
    } while (0)
#define HS_LIST_PUSH(list, item, error)                                                                                \
    do {                                                                                                               \
        HS_LIST_RESERVE(list, (list).count + 1, error);                                                                \
        (list).items[(list).count++] = (item);                                                                         \
    } while (0)

// A size as people read it, such as "1.5 GiB".
typedef struct {
    char text[32];
} hs_size_text;
hs_size_text hs_size_format(double bytes);

// What this process can still take of the host's memory, within its control group and address-space limits.
double hs_memory_available(void);
// The same, if so many processes divide the host and the group. The address space is each one's own.
double hs_memory_share(int processes);
// The least limit of the control groups that a file like /proc/self/cgroup lists, under their `mount`; or infinity.
double hs_memory_group_limit(const char *groups, const char *mount);
// The most that this process has had in use at once.
double hs_memory_peak(void);

#ifdef __cplusplus
}
#endif
