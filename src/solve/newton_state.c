#include "solve/newton_state.h"

#include "physics/sources.h"
#include "solve/device_state.h"

#include <float.h>

hs_status hs_newton_run(hs_newton *newton, hs_task_kind kind, hs_balance_arguments args, hs_totals *totals,
                        hs_error *error) {
    const hs_task task = {kind, newton->task.lattice,
                          .balance = {.state = newton->task.state, .lattice = newton->task.lattice, .args = args}};
    return hs_run(&newton->work, &task, totals, error);
}

hs_status hs_newton_download_offsets(hs_newton *newton, hs_error *error) {
    const int64_t count = hs_lattice_count(&newton->task.lattice);
    if (!newton->offsets) HS_POOL_NEW(&newton->pool, newton->offsets, count, error);
    return hs_download(&newton->work, newton->offsets, newton->task.state.temperature, (size_t)count * sizeof(double),
                       error);
}

hs_status hs_newton_update_properties(hs_newton *newton, double rate, hs_error *error) {
    HS_TRY(hs_newton_run(newton, HS_UPDATE_PROPERTIES, (hs_balance_arguments){.rate = rate}, &newton->property_totals,
                         error));
    newton->found.highest = newton->property_totals.maxima[HS_HIGHEST];
    newton->found.lowest = -newton->property_totals.maxima[HS_LOWEST];
    newton->found.range_status = (hs_range_status)newton->property_totals.maxima[HS_RANGE_STATUS];
    return newton->task.state.resistivities[0] ? hs_device_state_set_conductances(&newton->work, &newton->task, error)
                                               : HS_OK;
}

hs_status hs_newton_fit_loads(hs_newton *newton, hs_error *error) {
    if (!newton->stage_loads.mixed) return HS_OK;
    newton->fault.message[0] = '\0';
    HS_TRY(hs_newton_download_offsets(newton, error));
    HS_TRY(
        hs_stage_loads_fit(&newton->stage_loads, newton->offsets, newton->task.state.reference, &newton->fault, error));
    newton->is_faulty = newton->fault.message[0];
    return hs_comm_any(newton->model->mesh->slab.comm, &newton->is_faulty, error);
}

hs_status hs_newton_evaluate(hs_newton *newton, double rate, bool with_norms, hs_error *error) {
    const hs_device_state *state = &newton->task.state;
    hs_evaluation *found = &newton->found;
    hs_totals flows, totals;
    HS_TRY(hs_newton_fit_loads(newton, error));
    HS_TRY(hs_newton_run(newton, HS_BALANCE, (hs_balance_arguments){.rate = rate}, NULL, error));
    HS_TRY(hs_stage_loads_apply(&newton->stage_loads, &newton->task, error));
    HS_TRY(hs_collect(&newton->work, &newton->task.lattice, &flows, error));
    found->power = flows.sums[HS_POWER];
    found->power_in = flows.sums[HS_POWER_IN];
    found->range_status = newton->is_faulty ? HS_INVALID
                                            : (hs_range_status)fmax(flows.maxima[HS_RANGE_STATUS],
                                                                    newton->property_totals.maxima[HS_RANGE_STATUS]);
    if (!with_norms) return HS_OK;

    const double reference_size = newton->model->problem->nonlinear ? fabs(state->reference) : 0;
    HS_TRY(hs_newton_run(newton, HS_RESIDUAL_NORMS, (hs_balance_arguments){.norms = {.reference_size = reference_size}},
                         &totals, error));
    found->residual_norm = totals.sums[HS_RESIDUAL_NORM];
    found->net = totals.sums[HS_NET];
    // The device's sum can miss the constant sources, because they may cancel against the boundaries in `q` and `m`.
    found->flow = fmax(flows.sums[HS_ALL_FLOWS], hs_constant_sources(newton->model).gross) / 2;
    found->stored = flows.sums[HS_STORED];
    found->net_noise = 4 * DBL_EPSILON * (flows.sums[HS_OUTER_MAGNITUDE] + totals.sums[HS_OUTER_MAGNITUDE]);
    found->net_noise += newton->hold_noise + newton->constant_noise;
    found->noise = found->net_noise + 4 * DBL_EPSILON * totals.sums[HS_MAGNITUDE];
    found->diagonal = totals.sums[HS_DIAGONAL];
    found->stiffest = totals.maxima[HS_STIFFEST];
    return HS_OK;
}

bool hs_newton_runs_away(const hs_newton *newton) {
    return newton->model->problem->nonlinear &&
           newton->task.state.reference + newton->found.highest > HS_RUNAWAY_TEMPERATURE;
}

hs_surface_flux hs_newton_surface(const hs_newton *newton, int64_t channel, double cell) {
    hs_boundary_values around = hs_stage_face_values(&newton->stage_loads, channel);
    hs_surface_flux flux;
    hs_error ignored; // the range check reports a value that is not allowed
    (void)hs_condition_solve(newton->model, hs_varying_condition(newton->model, channel), newton->stage_loads.time,
                             cell, &around, &flux, &ignored);
    return flux;
}
