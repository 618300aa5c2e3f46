#include "physics/snapshot.h"

#include <stdlib.h>
#include <string.h>

hs_status hs_materials_copy(const hs_model *model, const hs_materials *from, hs_materials *copy, hs_error *error) {
    const size_t law_bytes = (size_t)model->problem->material_count * sizeof(hs_material_law);
    const size_t knot_bytes = (size_t)model->problem->knots.count * sizeof(hs_knot);
    *copy = (hs_materials){malloc(law_bytes), malloc(knot_bytes + 1)};
    if (!copy->laws || !copy->knots) return HS_OUT_OF_MEMORY(error);
    memcpy(copy->laws, from ? from->laws : model->laws, law_bytes);
    if (knot_bytes) memcpy(copy->knots, from ? from->knots : model->problem->knots.items, knot_bytes);
    return HS_OK;
}

void hs_materials_free(hs_materials *materials) {
    free(materials->laws);
    free(materials->knots);
}

hs_status hs_snapshot_allocate(const hs_model *model, hs_scheme scheme, hs_snapshot *snapshot, hs_error *error) {
    snapshot->scheme = scheme;
    HS_TRY(hs_materials_copy(model, NULL, &snapshot->materials, error));
    const size_t cells = (size_t)hs_slab_held_cells(&model->mesh->slab), size = hs_precision_size(scheme.precision);
    const hs_problem *problem = model->problem;
    for (int i = 0; i < HS_RAW_ARRAYS; i++) {
        if (!hs_state_has_array(problem, scheme, i)) continue;
        snapshot->arrays[i] = hs_calloc_large(cells, size);
        if (!snapshot->arrays[i]) return HS_OUT_OF_MEMORY(error);
    }
    snapshot->exchanges = calloc((size_t)model->varying.count + 1, sizeof *snapshot->exchanges);
    if (!snapshot->exchanges) return HS_OUT_OF_MEMORY(error);
    if (problem->probe_count && problem->output.sample_every == 0 && !problem->time.steady) {
        snapshot->probe_log = calloc(1, hs_probe_log_bytes(problem->probe_count));
        if (!snapshot->probe_log) return HS_OUT_OF_MEMORY(error);
    }
    return HS_OK;
}

void hs_snapshot_free(hs_snapshot *snapshot) {
    hs_materials_free(&snapshot->materials);
    for (int i = 0; i < HS_RAW_ARRAYS; i++) free(snapshot->arrays[i]);
    free(snapshot->exchanges);
    free(snapshot->probe_log);
    *snapshot = (hs_snapshot){0};
}
