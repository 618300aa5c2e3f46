#include "feed/probing.h"

#include "model/exchange.h"
#include "model/faces.h"
#include "model/offsets.h"
#include "model/probes.h"

#include <stdlib.h>

// Along an axis a probe touches two cells at most, and needs their neighbours. A periodic seam puts a gap among them.
enum { MOST_BLOCKS = 5 };

hs_status hs_probing_allocate(const hs_model *model, hs_snapshot *sparse, hs_error *error) {
    sparse->field = calloc((size_t)hs_grid_count(&model->grid), hs_precision_size(model->precision));
    if (!sparse->field) return HS_OUT_OF_MEMORY(error);
    sparse->exchanges = calloc((size_t)model->varying.count + 1, sizeof *sparse->exchanges);
    return sparse->exchanges ? HS_OK : HS_OUT_OF_MEMORY(error);
}

static void add_cut(int32_t *cuts, int32_t *count, int64_t cut) {
    int32_t place = 0;
    while (place < *count && cuts[place] < cut) place++;
    if (place < *count && cuts[place] == cut) return;
    for (int32_t i = (*count)++; i > place; i--) cuts[i] = cuts[i - 1];
    cuts[place] = (int32_t)cut;
}

// Gives each cell that is needed a block of its own. Returns the number of blocks.
static int32_t cut_axis(const hs_grid *grid, const hs_probe_site *site, int axis, int32_t *cuts) {
    int32_t count = 0;
    for (int i = 0; i < site->count; i++) {
        const int64_t own = site->cells[i].cell.at[axis];
        const int64_t needed[] = {own, hs_beyond(grid, own, 2 * axis), hs_beyond(grid, own, 2 * axis + 1)};
        for (int k = 0; k < 3; k++) {
            if (needed[k] < 0) continue;
            add_cut(cuts, &count, needed[k]);
            add_cut(cuts, &count, needed[k] + 1);
        }
    }
    return count - 1;
}

static hs_status fetch(const hs_model *model, const hs_stepper *stepper, const hs_probe_site *site, void *field,
                       hs_error *error) {
    int32_t cuts[3][MOST_BLOCKS + 1];
    hs_blocks blocks = {.cuts = {cuts[0], cuts[1], cuts[2]}};
    for (int axis = 0; axis < 3; axis++) blocks.counts[axis] = cut_axis(&model->grid, site, axis, cuts[axis]);
    hs_extremes found[MOST_BLOCKS * MOST_BLOCKS * MOST_BLOCKS];
    HS_TRY(hs_stepper_extremes(stepper, &blocks, &(hs_extremes_target){.array = found}, error));
    for (int64_t i = 0; i < hs_blocks_count(&blocks); i++) {
        const int64_t line = i / blocks.counts[0];
        const hs_index cell = {
            {cuts[0][i % blocks.counts[0]], cuts[1][line % blocks.counts[1]], cuts[2][line / blocks.counts[1]]}};
        hs_offsets_write(field, model->precision, hs_number_of(&model->grid, cell), 1, &(double){found[i].low});
    }
    return HS_OK;
}

typedef struct {
    const hs_model *model;
    hs_snapshot *sparse;
    hs_status status;
    hs_error *error;
} face_update;

static void update_face(void *context, const hs_face_run *run, hs_span part) {
    (void)part;
    face_update *update = context;
    const int64_t channel = update->model->conditions.items[run->condition].channel;
    if (channel >= 0 && update->status == HS_OK)
        update->status = hs_exchange_update(update->model, update->sparse, channel, update->error);
}

static hs_status update_exchanges(const hs_model *model, const hs_probe_site *site, hs_snapshot *sparse,
                                  hs_error *error) {
    face_update update = {model, sparse, HS_OK, error};
    for (int i = 0; i < site->count; i++) {
        const hs_index cell = site->cells[i].cell;
        hs_faces_visit(model, (hs_span){hs_row_of(&model->grid, cell), (int32_t)cell.at[0], 1}, update_face, &update);
    }
    return update.status;
}

hs_status hs_probing_read(const hs_model *model, const hs_stepper *stepper, const hs_state *state, hs_snapshot *sparse,
                          int count, double *values, hs_error *error) {
    sparse->state = *state;
    for (int i = 0; i < count; i++) {
        HS_TRY(fetch(model, stepper, &model->probes[i], sparse->field, error));
        HS_TRY(update_exchanges(model, &model->probes[i], sparse, error));
        values[i] = hs_probe_read(model, sparse, i);
    }
    return HS_OK;
}
