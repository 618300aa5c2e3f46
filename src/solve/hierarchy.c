// With e a cell's summed conductances, a face scores e1 e2 / ((e1 + e2) g): about 2 in a uniform 2D grid, and more as
// the face is weaker than the others of its cells. A plane has its worst face's score.
#include "solve/hierarchy.h"

static const float UNJOINED = 1e6F, FIRST_THRESHOLD = 6, LOOSENING = 1.19F;
static const double MOST_KEPT = 0.8; // of a level's cells

hs_lattice hs_lattice_of(int dimensions, const int64_t cells[3], const bool periodic[3]) {
    hs_lattice lattice = {.dimensions = dimensions, .colours = 2};
    for (int axis = 0; axis < 3; axis++) {
        lattice.cells[axis] = (int32_t)cells[axis];
        lattice.odd_ring[axis] = periodic[axis] && cells[axis] > 1 && cells[axis] % 2;
        lattice.rings |= periodic[axis];
        if (lattice.odd_ring[axis]) lattice.colours = 3;
    }
    return lattice;
}

hs_status hs_levels_add(const hs_workspace *work, hs_levels *levels, hs_lattice lattice, hs_error *error) {
    const int64_t count = hs_lattice_count(&lattice);
    hs_level level = {.lattice = lattice};
    for (int axis = 0; axis < lattice.dimensions; axis++) HS_DEVICE_NEW(work, level.g[axis], count, error);
    HS_DEVICE_NEW(work, level.m, count, error);
    HS_DEVICE_NEW(work, level.inverse, count, error);
    HS_DEVICE_NEW(work, level.colours, count, error);
    HS_DEVICE_NEW(work, level.x, count, error);
    HS_DEVICE_NEW(work, level.b, count, error);
    HS_LIST_PUSH(*levels, level, error);
    return HS_OK;
}

// The planes across an axis, as runs of `stride` cells that follow each other in memory.
#define EACH_RUN(lattice, axis, stride)                                                                                \
    for (int64_t first = 0, plane = 0; first < hs_lattice_count(lattice);                                              \
         first += (stride), plane = plane + 1 < (lattice)->cells[axis] ? plane + 1 : 0)

static int64_t stride_of(const hs_lattice *lattice, int axis) {
    return axis == 0 ? 1 : axis == 1 ? lattice->cells[0] : (int64_t)lattice->cells[0] * lattice->cells[1];
}

static void add_links(const hs_lattice *lattice, int axis, const float *g, float *sums) {
    const int64_t stride = stride_of(lattice, axis), last = lattice->cells[axis] - 1;
    EACH_RUN(lattice, axis, stride) {
        const int64_t back = plane ? -stride : last * stride;
        for (int64_t i = first; i < first + stride; i++) sums[i] += g[i] + g[i + back];
    }
}

static void score_planes(const hs_lattice *lattice, int axis, const float *g, const float *sums, float *scores) {
    const int64_t stride = stride_of(lattice, axis);
    EACH_RUN(lattice, axis, stride) {
        for (int64_t i = first; i < first + stride && plane + 1 < lattice->cells[axis]; i++) {
            const float own = sums[i], other = sums[i + stride];
            if (own == 0 || other == 0) continue; // beside a void
            const float score = g[i] > 0 ? own / (own + other) * other / g[i] : UNJOINED;
            if (score > scores[plane]) scores[plane] = score < UNJOINED ? score : UNJOINED;
        }
    }
}

// Returns the number of coarse planes.
static int32_t pair_planes(const float *scores, int32_t count, float threshold, int32_t *parents,
                           int32_t *first_children) {
    int32_t coarse = 0;
    for (int32_t i = 0; i < count; i++, coarse++) {
        first_children[coarse] = i;
        parents[i] = coarse;
        if (i + 1 < count && scores[i] <= threshold) parents[++i] = coarse;
    }
    first_children[coarse] = count;
    return coarse;
}

static hs_status score_level(const hs_workspace *work, const hs_level *level, hs_pool *pool, float *scores[3],
                             hs_error *error) {
    const hs_lattice *lattice = &level->lattice;
    const int64_t count = hs_lattice_count(lattice);
    float *g = NULL, *sums = NULL;
    HS_POOL_NEW(pool, g, count, error);
    HS_POOL_NEW(pool, sums, count, error);
    for (int axis = 0; axis < 3; axis++) HS_POOL_NEW(pool, scores[axis], lattice->cells[axis], error);
    for (int pass = 0; pass < 2; pass++) {
        for (int axis = 0; axis < hs_min(lattice->dimensions, 3); axis++) {
            HS_TRY(hs_download(work, g, level->g[axis], (size_t)count * sizeof *g, error));
            if (pass == 0)
                add_links(lattice, axis, g, sums);
            else
                score_planes(lattice, axis, g, sums, scores[axis]);
        }
    }
    return HS_OK;
}

static hs_status pair_level(const hs_workspace *work, hs_level *level, hs_pool *pool, int64_t coarse[3],
                            hs_error *error) {
    const int32_t *cells = level->lattice.cells;
    float *scores[3];
    int32_t *parents[3], *first_children[3];
    HS_TRY(score_level(work, level, pool, scores, error));
    for (int axis = 0; axis < 3; axis++) {
        HS_POOL_NEW(pool, parents[axis], cells[axis], error);
        HS_POOL_NEW(pool, first_children[axis], cells[axis] + 1, error);
    }
    float threshold = FIRST_THRESHOLD;
    do {
        for (int axis = 0; axis < 3; axis++)
            coarse[axis] = pair_planes(scores[axis], cells[axis], threshold, parents[axis], first_children[axis]);
        threshold *= LOOSENING;
    } while ((double)(coarse[0] * coarse[1] * coarse[2]) > MOST_KEPT * (double)hs_lattice_count(&level->lattice));
    for (int axis = 0; axis < 3; axis++) {
        HS_DEVICE_COPY(work, level->parents[axis], parents[axis], cells[axis], error);
        HS_DEVICE_COPY(work, level->first_children[axis], first_children[axis], coarse[axis] + 1, error);
    }
    return HS_OK;
}

hs_status hs_levels_coarsen(const hs_workspace *work, hs_levels *levels, const bool periodic[3], hs_error *error) {
    for (int64_t k = levels->count - 1; hs_lattice_count(&levels->items[k].lattice) > 1; k++) {
        hs_pool pool = {0};
        int64_t cells[3];
        const hs_status status = pair_level(work, &levels->items[k], &pool, cells, error);
        hs_pool_free(&pool);
        HS_TRY(status);
        const hs_lattice coarse = hs_lattice_of(levels->items[k].lattice.dimensions, cells, periodic);
        HS_TRY(hs_levels_add(work, levels, coarse, error));
        const hs_task task = {HS_COARSEN, coarse, .level = {levels->items[k], levels->items[k + 1]}};
        HS_TRY(hs_run(work, &task, NULL, error));
    }
    return HS_OK;
}
