#include "physics/conditions.h"

#include "mesh/patches.h"
#include "physics/conduction.h"
#include "physics/exchange.h"
#include "physics/face_flux.h"
#include "physics/layer_rise.h"

#include <stdlib.h>

typedef HS_LIST(int32_t) condition_list;

static hs_condition condition_of_face(const hs_model *model, const hs_patch *patch, int32_t number) {
    const hs_mesh *mesh = model->mesh;
    const hs_index cell = hs_index_of(&mesh->grid, patch->span.row, patch->span.x + number);
    const hs_term *term = &model->terms[model->problem->source_count + patch->boundary];
    const hs_cut_patch face = hs_patch_geometry(mesh, patch, cell);
    const hs_law *conductivity = &model->laws[patch->material].conductivity[face.axis];
    return (hs_condition){.term = term,
                          .ordinal = -1,
                          .material = patch->material,
                          .axis = (int16_t)face.axis,
                          .nonlinear = term->nonlinear || conductivity->curve.count,
                          .is_cut = patch->cut != HS_UNSET,
                          .cell = hs_cell_number(&mesh->grid, cell),
                          .resistance = face.length / conductivity->value + face.barrier,
                          .barrier = face.barrier,
                          .position = {face.foot[0], face.foot[1], face.foot[2]},
                          .patch = patch - mesh->patches.items,
                          .area = face.area,
                          .area_per_volume = face.area / hs_mesh_volume(mesh, hs_cell_number(&mesh->grid, cell)),
                          .channel = -1,
                          .fluid = HS_UNSET,
                          .element = HS_UNSET};
}

static hs_status add_condition(hs_model *model, hs_condition condition, hs_error *error) {
    const hs_term *term = condition.term;
    if (model->conditions.count == INT32_MAX)
        return HS_REJECT(error, &term->boundary->origin, "more than %d faces have values of their own", INT32_MAX);
    if (term->flux) HS_TRY(hs_face_flux_start(&condition, &condition.flux_factor, error));
    // The run may never reach the nominal temperature, so a convection that is out of range there is not an error.
    const double nominal = model->nominal_temperatures[condition.material];
    const hs_status status = hs_exchange_at(model, &condition, 0, nominal, &condition.steady, error);
    if (!term->coefficient->of_temperature) HS_TRY(status);
    condition.highest_conductance = condition.steady.conductance;
    if (term->of_time || condition.nonlinear) {
        condition.steady = (hs_exchange){
            .conductance = term->coefficient->of_time || condition.nonlinear ? 0 : condition.steady.conductance};
        condition.channel = model->varying.count;
        HS_LIST_PUSH(model->varying, (int32_t)model->conditions.count, error);
    } else { // the film sees the cell through any heated coat, which makes it seem warmer
        condition.steady.gain -= condition.steady.conductance * hs_coat_constant_rise(model, &condition);
    }
    HS_LIST_PUSH(model->conditions, condition, error);
    return HS_OK;
}

// Gives the index of an existing condition that the face can share, or else of a new one.
static hs_status find_condition(hs_model *model, const hs_condition *wanted, condition_list *shared, int32_t *index,
                                hs_error *error) {
    for (int64_t i = shared->count - 1; i >= 0 && hs_condition_is_shared(wanted); i--) {
        const hs_condition *other = &model->conditions.items[ *index = shared->items[i]];
        if (other->resistance == wanted->resistance && other->material == wanted->material &&
            hs_conductivity(model, other->material, other->axis) ==
                hs_conductivity(model, wanted->material, wanted->axis))
            return HS_OK;
    }
    *index = (int32_t)model->conditions.count;
    if (hs_condition_is_shared(wanted)) HS_LIST_PUSH(*shared, *index, error);
    return add_condition(model, *wanted, error);
}

static hs_status add_patch(hs_model *model, int64_t number, condition_list *shared, hs_error *error) {
    const hs_patch *patch = &model->mesh->patches.items[number];
    hs_term *term = &model->terms[model->problem->source_count + patch->boundary];
    for (int32_t face = 0; face < patch->span.count; face++) {
        const hs_condition wanted = condition_of_face(model, patch, face);
        int32_t index = 0;
        HS_TRY(find_condition(model, &wanted, &shared[patch->boundary], &index, error));
        if (face == 0) model->patch_conditions[number] = index;
        hs_condition *found = &model->conditions.items[index];
        if (found->ordinal < 0 && hs_owns_row(model->mesh, patch->span.row)) found->ordinal = term->conditions++;
        if (hs_condition_is_shared(found)) break;
    }
    return HS_OK;
}

// Numbers this rank's conditions after those of the earlier ranks, whose counts by term are in `earlier`.
static void follow_earlier_ranks(void *context, void *earlier) {
    const hs_model *model = context;
    int64_t *counts = earlier;
    for (int64_t i = 0; i < model->conditions.count; i++) {
        hs_condition *condition = &model->conditions.items[i];
        if (condition->ordinal >= 0) condition->ordinal += counts[condition->term - model->terms];
    }
    for (int i = 0; i < model->term_count; i++) counts[i] += model->terms[i].conditions;
}

hs_status hs_conditions_list(hs_model *model, hs_error *error) {
    const hs_mesh *mesh = model->mesh;
    condition_list *shared = NULL; // each boundary's conditions that several faces may share
    int64_t *counts = NULL;
    HS_POOL_NEW(&model->pool, model->patch_conditions, mesh->patches.count, error);
    HS_POOL_NEW(&model->pool, shared, hs_surface_count(model->problem), error);
    HS_POOL_NEW(&model->pool, counts, model->term_count, error);
    hs_status status = HS_OK;
    for (int64_t i = 0; status == HS_OK && i < mesh->patches.count; i++) status = add_patch(model, i, shared, error);
    for (int i = 0; i < hs_surface_count(model->problem); i++) free(shared[i].items);
    HS_TRY(status);
    HS_TRY(hs_comm_relay(mesh->slab.comm, counts, (size_t)model->term_count * sizeof *counts, follow_earlier_ranks,
                         model, error));
    for (int i = 0; i < model->term_count; i++) model->terms[i].conditions = counts[i];
    return HS_OK;
}
