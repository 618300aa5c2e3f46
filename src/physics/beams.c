#include "physics/beams.h"

#include "mesh/holdings.h"
#include "mesh/patches.h"
#include "physics/gaussian.h"
#include "problem/curves.h"

static bool is_placed_beam(const hs_model *model, const hs_term *term) {
    return term->footprint && hs_is_beam(model, term->gaussian);
}

bool hs_beams_may_light(const hs_model *model, const hs_patch *patch, double time) {
    if (!model->problem->has_beam || (patch->side != HS_TOP && patch->cut == HS_UNSET)) return false;
    const double *edges = model->mesh->grid.edges[1] + patch->span.row % model->mesh->grid.cells[1];
    bool may = patch->cut != HS_UNSET;
    for (const hs_term *term = model->terms; !may && term < model->terms + model->problem->source_count; term++)
        may = is_placed_beam(model, term) &&
              hs_gaussian_share_between(model, term->gaussian, 1, hs_table_at(&term->gaussian->path[1], time), edges[0],
                                        edges[1]) > 0;
    return may;
}

static double power_at(const hs_model *model, const hs_term *term, double time, double temperature) {
    hs_expression expression = term->footprint->power;
    hs_value power = *term->coefficient;
    power.expression = &expression;
    const double watts = power.of_temperature
                             ? hs_curve_or_expression_at(model->problem, &power, NULL, time, temperature)
                             : hs_value_at(&power, NULL, time);
    return isfinite(watts) ? watts : 0;
}

static double share_on_face(const hs_model *model, const hs_term *term, const hs_patch *patch, int64_t cell,
                            double time) {
    const hs_mesh *mesh = model->mesh;
    const hs_gaussian_footprint *footprint = term->footprint;
    const hs_index at = hs_cell_index(&mesh->grid, cell);
    const double centre[3] = {hs_table_at(&term->gaussian->path[0], time), hs_table_at(&term->gaussian->path[1], time),
                              0};
    const bool is_top = patch->side == HS_TOP && mesh->tops[at.at[1] * mesh->grid.cells[0] + at.at[0]] == at.at[2];
    const hs_weighted_box face = {hs_bounds_of_cell(&mesh->grid, at), 1};
    const double whole = is_top ? hs_gaussian_share_in(model, term->gaussian, centre, &face, 1) : 0;
    const int64_t number = patch - mesh->patches.items, index = hs_receiver_from(footprint, cell, number);
    if (index == footprint->receivers.count) return whole;
    const hs_receiver *receiver = &footprint->receivers.items[index];
    if (receiver->cell != cell || receiver->patch != number || receiver->is_plain) return whole;
    double share = whole;
    for (hs_range own = hs_deposits_from(footprint, (hs_range){receiver->column, receiver->column + 1});
         own.low < own.high; own.low++) {
        const hs_deposit *deposit = &footprint->deposits.items[own.low];
        if (deposit->receiver != index) continue;
        share +=
            deposit->weight *
            (deposit->box_count ? hs_gaussian_share_in(model, term->gaussian, centre,
                                                       footprint->boxes.items + deposit->first_box, deposit->box_count)
                                : whole);
    }
    return share;
}

hs_beam_flux hs_beam_flux_on(const hs_model *model, const hs_coupler_state *couplers, const hs_patch *patch,
                             int64_t cell, double time, double temperature) {
    hs_beam_flux flux = {0, 0};
    if (!model->problem->has_beam || (patch->side != HS_TOP && patch->cut == HS_UNSET)) return flux;
    for (const hs_term *term = model->terms; term < model->terms + model->problem->source_count; term++) {
        const double share = is_placed_beam(model, term) ? share_on_face(model, term, patch, cell, time) : 0;
        if (share == 0) continue;
        const double area = hs_patch_geometry(model->mesh, patch, hs_cell_index(&model->mesh->grid, cell)).area;
        *(hs_beam_is_seen(term) ? &flux.seen : &flux.unseen) +=
            hs_control_factor(model->problem, couplers, term->control) * power_at(model, term, time, temperature) *
            share / area;
    }
    return flux;
}
