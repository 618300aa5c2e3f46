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
    for (int i = 0; i < HS_CROSSING_ARRAYS; i++) {
        if (!hs_keeps_crossing_array(&problem->output, i)) continue;
        snapshot->crossings[i] = hs_calloc_large(cells, sizeof(double));
        if (!snapshot->crossings[i]) return HS_OUT_OF_MEMORY(error);
    }
    snapshot->exchanges = calloc((size_t)model->varying.count + 1, sizeof *snapshot->exchanges);
    if (!snapshot->exchanges) return HS_OUT_OF_MEMORY(error);
    HS_TRY(hs_coupler_state_create(model, &snapshot->couplers, error));
    HS_TRY(hs_coupler_state_create(model, &snapshot->settled, error));
    if (problem->probe_count && !hs_samples_are_given(&problem->output) && !problem->time.steady) {
        snapshot->probe_log = calloc(1, hs_probe_log_bytes(problem->probe_count));
        if (!snapshot->probe_log) return HS_OUT_OF_MEMORY(error);
    }
    return HS_OK;
}

const char *hs_state_array_name(hs_scheme scheme, int array) {
    static const char *const crossings[HS_CROSSING_ARRAYS] = {
        [HS_COOLING_RATE] = "cooling_rate", [HS_THERMAL_GRADIENT] = "thermal_gradient",
        [HS_LIQUID_LOSS] = "liquid_loss",   [HS_MELTED_AT] = "melted_at",
        [HS_FROZE_AT] = "froze_at",         [HS_COOLING_SINCE] = "cooling_since",
        [HS_COOLING_TIME] = "cooling_time"};
    return array < HS_RAW_ARRAYS ? scheme.layout->names[array] : crossings[array - HS_RAW_ARRAYS];
}

void hs_snapshot_free(hs_snapshot *snapshot) {
    hs_materials_free(&snapshot->materials);
    for (int i = 0; i < HS_RAW_ARRAYS; i++) free(snapshot->arrays[i]);
    for (int i = 0; i < HS_CROSSING_ARRAYS; i++) free(snapshot->crossings[i]);
    free(snapshot->freezings.items);
    free(snapshot->exchanges);
    hs_coupler_state_free(&snapshot->couplers);
    hs_coupler_state_free(&snapshot->settled);
    free(snapshot->probe_log);
    *snapshot = (hs_snapshot){0};
}
