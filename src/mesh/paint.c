// Each row is rasterised from the last region to the first, so that a cell is written once however many shapes cover
// it.
#include "mesh/paint.h"

#include "comm/sums.h"
#include "mesh/bits.h"
#include "mesh/sampler.h"
#include "mesh/shapes.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int region;
    hs_range cells;
} region_run;

// What one rank finds out about a region, apart from its sums.
typedef struct {
    hs_box marked; // the bounding box of the cells in its shape; empty at first
    hs_region_loss loss;
} region_findings;

typedef struct {
    hs_mesh *mesh;
    hs_pool pool;
    hs_placed_shape *placed_shapes;
    HS_LIST(void *) pictures;
    hs_shape_query query; // its point is on the current row
    hs_scanline line;
    int *in_layer, in_layer_count; // the regions that reach the current z layer, last region first
    size_t words;
    uint64_t *shape, *claimed, *solid; // bit sets of the row: in the current shape, given a material, and solid
    HS_LIST(region_run) region_runs;   // the cells of the current row that each region has taken
    bool *is_heated;
    // These have an entry for each region, and a last one for the solid.
    hs_sums volumes;
    int64_t *counts;
    // These have an entry for each region.
    hs_sums lost_volumes;
    region_findings *findings;
} rasteriser;

static void release(rasteriser *paint) {
    for (int64_t i = 0; i < paint->pictures.count; i++) free(paint->pictures.items[i]);
    free(paint->pictures.items);
    free(paint->line.chords.items);
    free(paint->line.crossings.items);
    free(paint->region_runs.items);
    hs_sums_free(&paint->volumes);
    hs_sums_free(&paint->lost_volumes);
    hs_pool_free(&paint->pool);
}

bool hs_paint_needs_owners(const hs_problem *problem) {
    for (int i = 0; i < problem->region_count; i++) {
        const int material = problem->regions[i].material;
        if (material != HS_UNSET && material != problem->domain.material) return true;
    }
    return false;
}

static hs_status find_picture(rasteriser *paint, int region, hs_error *error) {
    hs_placed_shape *placed = &paint->placed_shapes[region];
    const char *file = placed->shape->picture_file;
    for (const hs_placed_shape *earlier = paint->placed_shapes; earlier < placed; earlier++) {
        if (earlier->shape->picture_file && strcmp(earlier->shape->picture_file, file) == 0) {
            placed->picture = earlier->picture;
            return HS_OK;
        }
    }
    HS_LIST_RESERVE(paint->pictures, paint->pictures.count + 1, error);
    HS_TRY(hs_picture_place(paint->mesh, file, &placed->shape->origin, &placed->picture, error));
    paint->pictures.items[paint->pictures.count++] = placed->picture.picture.pixels;
    return HS_OK;
}

static hs_status prepare(rasteriser *paint, hs_error *error) {
    hs_mesh *mesh = paint->mesh;
    const hs_problem *problem = mesh->problem;
    paint->words = (size_t)hs_bits_words((hs_range){0, mesh->grid.cells[0]}).high;
    HS_POOL_NEW(&paint->pool, paint->shape, paint->words, error);
    HS_POOL_NEW(&paint->pool, paint->claimed, paint->words, error);
    HS_POOL_NEW(&paint->pool, paint->solid, paint->words, error);
    HS_POOL_NEW(&paint->pool, paint->placed_shapes, problem->region_count, error);
    HS_POOL_NEW(&paint->pool, paint->in_layer, problem->region_count, error);
    HS_POOL_NEW(&mesh->pool, mesh->regions, problem->region_count, error);
    HS_POOL_NEW(&mesh->pool, mesh->owner_materials, problem->region_count + 1, error);
    if (hs_paint_needs_owners(problem)) HS_POOL_NEW(&mesh->pool, mesh->owners, hs_slab_held_cells(&mesh->slab), error);
    HS_POOL_NEW(&paint->pool, paint->counts, problem->region_count + 1, error);
    HS_TRY(hs_sums_start(mesh->slab.comm, problem->region_count + 1, &paint->volumes, error));
    HS_TRY(hs_sums_start(mesh->slab.comm, problem->region_count + 1, &paint->lost_volumes, error));
    HS_POOL_NEW(&paint->pool, paint->findings, problem->region_count, error);
    HS_POOL_NEW(&paint->pool, paint->is_heated, problem->region_count, error);
    for (int i = 0; i < problem->source_count; i++)
        if (problem->sources[i].region != HS_UNSET) paint->is_heated[problem->sources[i].region] = true;

    mesh->owner_materials[0] = (int16_t)problem->domain.material;
    for (int i = 0; i < problem->region_count; i++) {
        const hs_shape *shape = &problem->regions[i].shape;
        hs_placed_shape *placed = &paint->placed_shapes[i];
        mesh->owner_materials[i + 1] = (int16_t)problem->regions[i].material;
        placed->shape = shape;
        for (int axis = 0; axis < 3; axis++)
            placed->cells[axis] = hs_centres_within(&mesh->grid, &problem->domain, axis, shape->bounds.from[axis],
                                                    shape->bounds.to[axis]);
        if (shape->picture_file) HS_TRY(find_picture(paint, i, error));
    }
    return HS_OK;
}

static hs_cell_set *set_of(hs_mesh *mesh, int index) {
    return index < mesh->problem->region_count ? &mesh->regions[index] : &mesh->solid;
}

static double volume_of(const hs_mesh *mesh, int64_t row, hs_range cells) {
    return hs_mesh_span_volume(mesh, (hs_span){row, (int32_t)cells.low, (int32_t)(cells.high - cells.low)});
}

static void count_cells(rasteriser *paint, int set, int64_t row, hs_range cells) {
    if (!hs_owns_row(paint->mesh, row)) return;
    paint->counts[set] += cells.high - cells.low;
    hs_sums_add(&paint->volumes, set, volume_of(paint->mesh, row, cells));
}

static void enclose(hs_box *box, const hs_box *other) {
    if (other->low[0] == other->high[0]) return;
    if (box->low[0] == box->high[0]) *box = *other;
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = hs_min(box->low[axis], other->low[axis]);
        box->high[axis] = hs_max(box->high[axis], other->high[axis]);
    }
}

// Keeps the lowest few region indices in sorted order, so that the list does not depend on the order in which they
// arrive.
static void add_covering_region(hs_region_loss *loss, int region) {
    for (int i = 0; i < loss->covering_count; i++) {
        const int listed = loss->covering_regions[i];
        if (listed == region) return;
        if (listed < region) continue;
        loss->covering_regions[i] = region;
        region = listed;
    }
    if (loss->covering_count < HS_COVERING_REGIONS_KEPT) loss->covering_regions[loss->covering_count++] = region;
}

// Records the cells of the current shape to which later regions have given a material.
static void note_loss(rasteriser *paint, int region, int64_t row) {
    const hs_range cells = paint->placed_shapes[region].cells[0];
    for (int64_t i = 0; i < paint->region_runs.count; i++) {
        const region_run *later = &paint->region_runs.items[i];
        if (paint->mesh->problem->regions[later->region].material == HS_UNSET) continue;
        const int64_t end = hs_min(later->cells.high, cells.high);
        for (hs_range run = hs_bits_run(paint->shape, hs_max(later->cells.low, cells.low), end); run.low < run.high;
             run = hs_bits_run(paint->shape, run.high, end)) {
            hs_sums_add(&paint->lost_volumes, region, volume_of(paint->mesh, row, run));
            add_covering_region(&paint->findings[region].loss, later->region);
        }
    }
}

// Records the lost volume and the bounds of the region's shape in this row, before later regions' cells are removed
// from it.
static void inspect_shape(rasteriser *paint, int region, int64_t row) {
    if (!hs_owns_row(paint->mesh, row)) return;
    if (paint->is_heated[region]) note_loss(paint, region, row);
    if (paint->placed_shapes[region].shape->type->bounds) return;
    const hs_range cells = paint->placed_shapes[region].cells[0];
    const hs_index start = hs_index_of(&paint->mesh->grid, row, 0);
    for (hs_range run = hs_bits_run(paint->shape, cells.low, cells.high); run.low < run.high;
         run = hs_bits_run(paint->shape, run.high, cells.high))
        enclose(&paint->findings[region].marked,
                &(hs_box){{run.low, start.at[1], start.at[2]}, {run.high, start.at[1] + 1, start.at[2] + 1}});
}

static hs_status add_solid_cells(rasteriser *paint, int set, int64_t row, hs_range cells, hs_error *error) {
    hs_spans *spans = &set_of(paint->mesh, set)->spans;
    for (hs_range run = hs_bits_run(paint->solid, cells.low, cells.high); run.low < run.high;
         run = hs_bits_run(paint->solid, run.high, cells.high)) {
        HS_LIST_PUSH(*spans, ((hs_span){row, (int32_t)run.low, (int32_t)(run.high - run.low)}), error);
        count_cells(paint, set, row, run);
    }
    return HS_OK;
}

// Gives the region those cells of its shape to which no later region has given a material.
static hs_status paint_region(rasteriser *paint, int region, int64_t row, hs_error *error) {
    hs_mesh *mesh = paint->mesh;
    const hs_placed_shape *placed = &paint->placed_shapes[region];
    const int material = mesh->problem->regions[region].material;
    const hs_range cells = placed->cells[0], words = hs_bits_words(cells);
    const int64_t start = hs_span_place(mesh, (hs_span){.row = row});
    uint64_t *shape = paint->shape;
    for (int64_t word = words.low; word < words.high; word++) shape[word] = 0;
    HS_TRY(hs_shape_mark(mesh, placed, &paint->query, &paint->line, shape));
    inspect_shape(paint, region, row);
    for (int64_t word = words.low; word < words.high; word++) shape[word] &= ~paint->claimed[word];

    for (hs_range run = hs_bits_run(shape, cells.low, cells.high); run.low < run.high;
         run = hs_bits_run(shape, run.high, cells.high)) {
        HS_LIST_PUSH(paint->region_runs, ((region_run){region, run}), error);
        if (material == HS_VOID) count_cells(paint, region, row, run);
        if (material == HS_UNSET) continue;
        hs_bits_set(paint->claimed, run);
        if (material != HS_VOID) hs_bits_set(paint->solid, run);
        for (int64_t x = run.low; mesh->owners && x < run.high; x++) mesh->owners[start + x] = (uint16_t)(region + 1);
    }
    return HS_OK;
}

static hs_status paint_row(rasteriser *paint, int64_t row, int64_t y, hs_error *error) {
    hs_mesh *mesh = paint->mesh;
    memset(paint->claimed, 0, paint->words * sizeof(uint64_t));
    memset(paint->solid, 0, paint->words * sizeof(uint64_t));
    paint->region_runs.count = 0;
    hs_cell_centre(&mesh->grid, hs_index_of(&mesh->grid, row, 0), paint->query.point);
    for (int i = 0; i < paint->in_layer_count; i++) {
        const hs_range rows = paint->placed_shapes[paint->in_layer[i]].cells[1];
        if (y >= rows.low && y < rows.high) HS_TRY(paint_region(paint, paint->in_layer[i], row, error));
    }
    if (mesh->problem->domain.material != HS_VOID)
        for (size_t word = 0; word < paint->words; word++) paint->solid[word] |= ~paint->claimed[word];

    for (int64_t i = 0; i < paint->region_runs.count; i++) {
        const region_run *taken = &paint->region_runs.items[i];
        HS_TRY(add_solid_cells(paint, taken->region, row, taken->cells, error));
    }
    return add_solid_cells(paint, mesh->problem->region_count, row, (hs_range){0, mesh->grid.cells[0]}, error);
}

static hs_status combine_ranks(rasteriser *paint, hs_error *error) {
    hs_mesh *mesh = paint->mesh;
    const int regions = mesh->problem->region_count;
    HS_TRY(hs_comm_add(mesh->slab.comm, paint->counts, regions + 1, error));
    HS_TRY(hs_sums_finish(&paint->volumes, error));
    for (int i = 0; i <= regions; i++) {
        hs_cell_set *set = set_of(mesh, i);
        set->cells = paint->counts[i];
        set->volume = paint->volumes.totals[i];
        set->has_solid = set->cells && (i == regions || mesh->problem->regions[i].material != HS_VOID);
    }
    return HS_OK;
}

static void merge_findings(void *into, const void *later) {
    region_findings *all = into;
    const region_findings *part = later;
    enclose(&all->marked, &part->marked);
    for (int i = 0; i < part->loss.covering_count; i++) add_covering_region(&all->loss, part->loss.covering_regions[i]);
}

static hs_status finish_findings(rasteriser *paint, hs_error *error) {
    hs_mesh *mesh = paint->mesh;
    const int regions = mesh->problem->region_count;
    HS_TRY(hs_comm_reduce(mesh->slab.comm, paint->findings, regions, sizeof(region_findings), merge_findings, error));
    HS_TRY(hs_sums_finish(&paint->lost_volumes, error));
    for (int i = 0; i < regions; i++) {
        const hs_placed_shape *placed = &paint->placed_shapes[i];
        hs_cell_set *set = &mesh->regions[i];
        set->loss = paint->findings[i].loss;
        set->loss.volume = paint->lost_volumes.totals[i];
        set->bounds = paint->findings[i].marked;
        for (int axis = 0; placed->shape->type->bounds && axis < 3; axis++) {
            set->bounds.low[axis] = placed->cells[axis].low;
            set->bounds.high[axis] = placed->cells[axis].high;
        }
    }
    memcpy(mesh->solid.bounds.high, mesh->grid.cells, sizeof mesh->grid.cells);
    return HS_OK;
}

static hs_status gather_solid_spans(hs_mesh *mesh, hs_error *error) {
    const hs_problem *problem = mesh->problem;
    bool needed = hs_needs_steady_state(problem);
    for (int i = 0; i < problem->source_count; i++) needed |= problem->sources[i].gaussian.axes > 0;
    if (!mesh->slab.comm) mesh->all_solid_spans = mesh->solid.spans;
    if (!mesh->slab.comm || !needed) return HS_OK;
    const hs_range own = HS_OWN_SPANS(mesh, mesh->solid.spans);
    void *all = NULL;
    mesh->all_solid_spans.count = own.high - own.low;
    const hs_status status = hs_comm_allgather(mesh->slab.comm, own.high ? mesh->solid.spans.items + own.low : NULL,
                                               &mesh->all_solid_spans.count, sizeof(hs_span), &all, error);
    mesh->all_solid_spans.items = all;
    return status;
}

hs_status hs_paint_regions(hs_mesh *mesh, hs_error *error) {
    HS_SCOPED(release) rasteriser paint = {.mesh = mesh, .query.error = error};
    for (int axis = 0; axis < 3; axis++) paint.query.tolerance[axis] = hs_tolerance(&mesh->problem->domain, axis);
    const hs_slab *slab = &mesh->slab;
    HS_TRY(prepare(&paint, error));
    for (int64_t z = 0; z < mesh->grid.cells[2]; z++) {
        if (slab->axis == 2 && !hs_slab_reaches(slab, z, slab->margin)) continue;
        paint.in_layer_count = 0;
        for (int i = mesh->problem->region_count - 1; i >= 0; i--) {
            const hs_range layers = paint.placed_shapes[i].cells[2];
            if (z >= layers.low && z < layers.high) paint.in_layer[paint.in_layer_count++] = i;
        }
        for (int64_t y = 0; y < mesh->grid.cells[1]; y++)
            if (slab->axis == 2 || hs_slab_reaches(slab, y, slab->margin))
                HS_TRY(paint_row(&paint, z * mesh->grid.cells[1] + y, y, error));
    }
    HS_TRY(combine_ranks(&paint, error));
    HS_TRY(finish_findings(&paint, error));
    if (!mesh->solid.cells)
        return HS_REJECT(error, &mesh->problem->domain.origin,
                         "every cell is void; give the domain, or a region that holds a cell's centre, a material");
    return gather_solid_spans(mesh, error);
}
