// The tasks of algebra.h on the CPU. Cells go in chunks of a fixed size, whose totals are added in order, so the number
// of threads changes no bit.
#include "backend.h"
#include "base/memory.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 2048, LONGEST_ROW = CHUNK, FEWEST_SHARED = 8 * CHUNK };

// No sum is reordered and nothing is fused, so wider vectors change no bit.
#ifdef __x86_64__
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif

struct hs_space {
    int threads;
    hs_pool pool;
    hs_totals totals;
    HS_LIST(hs_totals) parts; // of each chunk
};

static hs_status create(int device, int threads, hs_space **space, hs_error *error) {
    (void)device;
    *space = calloc(1, sizeof **space);
    if (!*space) return HS_OUT_OF_MEMORY(error);
    (*space)->threads = threads ? threads : omp_get_max_threads();
    return HS_OK;
}

static void destroy(hs_space *space) {
    if (!space) return;
    hs_pool_free(&space->pool);
    free(space->parts.items);
    free(space);
}

static hs_status allocate(hs_space *space, size_t bytes, void **array, hs_error *error) {
    *array = hs_pool_alloc(&space->pool, bytes, 1);
    return *array ? HS_OK : HS_OUT_OF_MEMORY(error);
}

static hs_status copy(hs_space *space, void *to, const void *from, size_t bytes, hs_error *error) {
    (void)space, (void)error;
    if (bytes) memcpy(to, from, bytes);
    return HS_OK;
}

// The kind and the dimensions are constants wherever these are used, so that each case compiles to its own loop.
HS_INLINE void do_cell(hs_task_kind kind, int dimensions, const hs_task *task, const hs_site *site, hs_totals *totals) {
#define DO_CELL(name, function, member, gathers)                                                                       \
    if (kind == (name)) hs_task_##function(&task->member, dimensions, site, totals);
    HS_CELL_TASKS(DO_CELL)
}

// The cell `by` further along a row than `first`, and at neither of its ends.
HS_INLINE hs_site inner_site(const hs_site *first, int32_t by) {
    const int64_t i = first->i + by;
    return (hs_site){i,
                     {i - 1, first->low[1] + by, first->low[2] + by},
                     {i + 1, first->high[1] + by, first->high[2] + by},
                     {first->at[0] + by, first->at[1], first->at[2]}};
}

HS_INLINE void do_lone_cell(hs_task_kind kind, int dimensions, const hs_task *task, hs_site site, hs_totals *totals) {
    if (kind != HS_RELAX || hs_site_colour(&task->lattice, &site) == task->level.colour)
        do_cell(kind, dimensions, task, &site, totals);
}

// Along a row the colours alternate, and a third one may be absent. Whole vectors of cells are relaxed, and every other
// result is dropped; only those can have read what another thread is writing.
HS_INLINE void relax_inner(int dimensions, const hs_task *task, const hs_site *first, int32_t from, int32_t to) {
    const hs_site even = inner_site(first, from), odd = inner_site(first, from + 1);
    if (hs_site_colour(&task->lattice, &even) != task->level.colour)
        from = hs_site_colour(&task->lattice, &odd) == task->level.colour ? from + 1 : to;
    float relaxed[LONGEST_ROW];
#pragma GCC ivdep
    for (int32_t by = from; by < to; by++) {
        const hs_site site = inner_site(first, by);
        relaxed[by] = hs_relaxed(&task->level.level, dimensions, &site);
    }
    float *x = task->level.level.x + first->i;
    for (int32_t by = from; by < to; by += 2) x[by] = relaxed[by];
}

// `count` cells of one row.
HS_INLINE void do_row(hs_task_kind kind, int dimensions, const hs_task *task, hs_site first, int32_t count,
                      hs_totals *totals) {
    const int32_t width = task->lattice.cells[0];
    const int32_t from = first.at[0] == 0;
    const int32_t to = count - (first.at[0] + count == width);
    if (from) do_lone_cell(kind, dimensions, task, first, totals);
    if (kind == HS_RELAX) {
        relax_inner(dimensions, task, &first, from, to);
    } else {
#pragma GCC ivdep
        for (int32_t by = from; by < to; by++) {
            const hs_site site = inner_site(&first, by);
            do_cell(kind, dimensions, task, &site, totals);
        }
    }
    if (to < count && width > 1) {
        hs_site last = inner_site(&first, to);
        last.high[0] = last.i + 1 - width;
        do_lone_cell(kind, dimensions, task, last, totals);
    }
}

HS_INLINE hs_totals do_cells(hs_task_kind kind, int dimensions, const hs_task *given, int64_t begin, int64_t end) {
    const hs_task task = *given; // a copy, which the compiler knows that no store can change
    hs_totals totals = {{0}, {0}};
    while (begin < end) {
        const hs_site first = hs_site_of(&task.lattice, begin);
        const int32_t count = (int32_t)hs_min(hs_min(end - begin, LONGEST_ROW), task.lattice.cells[0] - first.at[0]);
        do_row(kind, dimensions, &task, first, count, &totals);
        begin += count;
    }
    return totals;
}

#define DEFINE_CELLS(name, function, member, gathers)                                                                  \
    WIDE static hs_totals chunk_##function(const hs_task *task, int64_t begin, int64_t end) {                          \
        return task->lattice.dimensions == 2 ? do_cells(name, 2, task, begin, end)                                     \
                                             : do_cells(name, 3, task, begin, end);                                    \
    }
#define DEFINE_LIST(name, function, member, gathers)                                                                   \
    static hs_totals chunk_##function(const hs_task *task, int64_t begin, int64_t end) {                               \
        hs_totals totals = {{0}, {0}};                                                                                 \
        for (int64_t i = begin; i < end; i++) hs_task_##function(&task->member, i, &totals);                           \
        return totals;                                                                                                 \
    }
HS_CELL_TASKS(DEFINE_CELLS)
HS_LIST_TASKS(DEFINE_LIST)

#define CHUNK_OF(name, function, member, gathers) [name] = chunk_##function,
static hs_totals (*const chunks[])(const hs_task *, int64_t,
                                   int64_t) = {HS_CELL_TASKS(CHUNK_OF) HS_LIST_TASKS(CHUNK_OF)};

static hs_status run(hs_space *space, const hs_task *task, hs_error *error) {
    const int64_t count = task->entries ? task->entries : hs_lattice_count(&task->lattice);
    const int64_t parts = (count + CHUNK - 1) / CHUNK;
    HS_LIST_RESERVE(space->parts, parts, error);
    hs_totals *totals = space->parts.items;
    if (count < FEWEST_SHARED || space->threads == 1) {
        for (int64_t i = 0; i < parts; i++)
            totals[i] = chunks[task->kind](task, i * CHUNK, hs_min(count, (i + 1) * CHUNK));
    } else {
#pragma omp parallel for schedule(static) num_threads(space->threads)
        for (int64_t i = 0; i < parts; i++)
            totals[i] = chunks[task->kind](task, i * CHUNK, hs_min(count, (i + 1) * CHUNK));
    }
    for (int64_t i = 0; i < parts; i++) hs_totals_add(&space->totals, &totals[i]);
    return HS_OK;
}

static hs_status run_small(hs_space *space, const hs_task *tasks, int count, hs_error *error) {
    (void)space, (void)error;
    for (int i = 0; i < count; i++) chunks[tasks[i].kind](&tasks[i], 0, hs_lattice_count(&tasks[i].lattice));
    return HS_OK;
}

static hs_status collect(hs_space *space, hs_totals *totals, hs_error *error) {
    (void)error;
    *totals = space->totals;
    space->totals = (hs_totals){{0}, {0}};
    return HS_OK;
}

static hs_status extremes(hs_space *space, const double *field, const hs_lattice *lattice, const hs_blocks *blocks,
                          const hs_extremes_target *target, hs_error *error) {
    (void)space;
    if (!target->array) return HS_FAIL(error, "only a GPU can write to a surface");
    const int64_t strides[] = {1, lattice->cells[0], (int64_t)lattice->cells[0] * lattice->cells[1]};
    hs_cpu_extremes_f64(field, strides, blocks, target->array);
    return HS_OK;
}

const hs_algebra hs_cpu_algebra = {create, destroy, allocate, copy, copy, run, run_small, collect, extremes};
