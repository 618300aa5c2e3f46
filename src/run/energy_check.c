// The global energy balance. A run passes if
//
//     |stored - entered| <= uncertainty + 0.01 (exchanged + sum over cells of |change in enthalpy|) / 2,
//
// where `entered` is the net heat that went into the solid, and `exchanged` counts heat in either direction as
// positive. Sampled surface flows are integrated by the trapezoidal rule.
#include "run/energy_check.h"

#include "physics/enthalpy.h"
#include "problem/curves.h"
#include "problem/time_course.h"
#include "solve/method.h"
#include "solve/start.h"

#include <float.h>

static const double MAX_IMBALANCE = 0.01; // as a fraction of the heat that moved
static const double ACCURACY = 1e-3;      // of the time stepping, as a fraction of the temperature range
// With constant loads, a heat flow is smooth over an interval of up to this fraction of the time since the start.
static const double SMOOTH_FRACTION = 0.125;

void hs_energy_add_sample(hs_energy_ledger *ledger, const hs_state *state, const hs_measures *measures) {
    const hs_measures *last = &ledger->last;
    const double length = state->time - ledger->last_time, resolution = fmax(length, state->step_size);
    const double inflow = (last->surface_inflow + measures->surface_inflow) / 2;
    const double outflow = (last->surface_outflow + measures->surface_outflow) / 2;
    if (ledger->samples) ledger->through_surface += (inflow + outflow) * length;
    if (ledger->samples && resolution <= SMOOTH_FRACTION * ledger->last_time) {
        ledger->stored += measures->stored - last->stored;
        ledger->entered += measures->sources - last->sources + (inflow - outflow) * length;
        ledger->uncertainty += resolution * (fabs(measures->surface_inflow - last->surface_inflow) +
                                             fabs(measures->surface_outflow - last->surface_outflow));
        ledger->exposure += measures->surface_conductance * length;
    }
    ledger->lowest = ledger->samples ? fmin(ledger->lowest, measures->solid.min) : measures->solid.min;
    ledger->highest = ledger->samples ? fmax(ledger->highest, measures->solid.max) : measures->solid.max;
    ledger->samples++;
    ledger->last_time = state->time;
    ledger->last = *measures;
}

// All in joules.
typedef struct {
    double stored, entered, uncertainty;
    double exchanged; // with the sources and the surroundings, in either direction
} energy_balance;

// Returns the time integral of a load's magnitude, or an upper bound on it if the load changes sign.
static double gross_integral(const hs_value *load, double time) {
    const bool changes_sign = load->of_time && load->lowest < 0 && load->highest > 0;
    return time * (changes_sign ? fmax(-load->lowest, load->highest) : fabs(hs_value_mean(load, NULL, 0, time)));
}

// Returns a power's greatest magnitude at the run's lowest and highest temperatures, at its start and its end.
static double greatest_power(const hs_problem *problem, const hs_value *power, const hs_state *state) {
    double greatest = 0;
    for (int corner = 0; corner < 4; corner++) {
        const double temperature = state->reference + (corner % 2 ? state->highest : state->lowest);
        const double time = corner < 2 ? 0 : state->time;
        const double watts = hs_curve_or_expression_at(problem, power, problem->domain.low, time, temperature);
        greatest = fmax(greatest, fabs(watts));
    }
    return greatest;
}

// Estimates the energy that the sources moved in either direction. For temperature-dependent powers only the net energy
// is recorded, in which a heater and a cooler cancel. Each is therefore assumed to have run at its greatest power
// throughout.
static double gross_source_energy(const hs_model *model, const hs_state *state, double net) {
    double gross = 0;
    for (int i = 0; i < model->problem->source_count; i++) {
        const hs_term *term = &model->terms[i];
        const hs_value *power = &model->problem->sources[i].power;
        gross += (term->cells ? term->magnitude : term->share) *
                 (power->of_temperature ? state->time * greatest_power(model->problem, power, state)
                                        : gross_integral(power, state->time));
    }
    return fmax(gross, fabs(net));
}

// Whether all the heat that crosses a boundary comes from the network, whose ledger is known.
static bool is_within_network(const hs_boundary *boundary) {
    const bool has_fluid = hs_boundary_has_fluid(boundary);
    const bool radiates_within = boundary->enclosure || (has_fluid && hs_radiates_to_ambient(boundary));
    for (int law = 0; law < HS_BOUNDARY_LAWS; law++)
        if (!hs_value_is_zero(&boundary->values[law]) &&
            (law == HS_LAW_flux || !(law == HS_LAW_radiation ? radiates_within : has_fluid)))
            return false;
    return !boundary->held;
}

// Returns false unless every boundary is insulated, is within the network, or has a prescribed flux whose integral is
// known.
static bool find_exact_balance(const hs_model *model, double time, const hs_measures *measures, energy_balance *found) {
    *found = (energy_balance){measures->stored, measures->sources, 0,
                              (measures->surface_inflow + measures->surface_outflow) * time};
    for (int i = 0; i < model->problem->boundary_count; i++) {
        const hs_boundary *boundary = &model->problem->boundaries[i];
        const hs_value *flux = &boundary->values[HS_LAW_flux];
        const double area = model->mesh->surfaces[i].area;
        if (area == 0 || (hs_boundary_is_coupled(boundary) && is_within_network(boundary))) continue;
        if (boundary->held || boundary->nonlinear || !hs_value_is_zero(&boundary->values[HS_LAW_convection]) ||
            (flux->of_time && flux->of_position))
            return false;
        found->entered += time * (flux->of_time ? area * hs_value_mean(flux, NULL, 0, time) : measures->heat_flows[i]);
        if (flux->of_time) found->exchanged += area * gross_integral(flux, time);
    }
    if (!hs_has_network(model->problem)) return true;
    const double *energies = measures->readings + model->problem->energy_reading;
    found->entered -= energies[1 + HS_INTO_STREAMS] + energies[1 + HS_INTO_SURROUNDINGS];
    for (int i = 0; i <= HS_LEDGER_ENTRIES; i++) found->exchanged += fabs(energies[i]);
    return true;
}

double hs_energy_imbalance(const hs_model *model, double time, const hs_measures *measures) {
    energy_balance found;
    const bool is_known = !model->problem->time.steady && model->problem->has_watts;
    return is_known && find_exact_balance(model, time, measures, &found) ? found.stored - found.entered : 0;
}

// Returns false where the sampled flows cannot be trusted: in a nonlinear model, under varying loads, and with explicit
// steps near their limit, which can oscillate between samples. The uncertainty allows for temperature errors within
// ACCURACY, which can show a flow that is not there or hide one that is.
static bool find_sampled_balance(const hs_schedule *schedule, const hs_energy_ledger *ledger, energy_balance *found) {
    const hs_model *model = schedule->model;

    const bool may_ring = schedule->scheme.method == HS_METHOD_EXPLICIT &&
                          schedule->longest / (double)schedule->substeps > HS_SAFETY * model->limits.bounded;
    const double range = ledger->highest - ledger->lowest;
    const double temperature_error = fmin(ACCURACY * range * ledger->exposure, ledger->through_surface) +
                                     hs_precision_epsilon(schedule->scheme.precision) * range * ledger->exposure;
    *found = (energy_balance){ledger->stored, ledger->entered, ledger->uncertainty + temperature_error,
                              ledger->through_surface};
    return !model->problem->nonlinear && !hs_has_couplers(model->problem) && !model->values_of_time.count && !may_ring;
}

// Returns the imbalance that round-off can explain, in joules. An isolated solid is also allowed one rounding of each
// cell in the run's precision.
static double round_off(const hs_model *model, const hs_snapshot *last, const hs_measures *measures, bool is_isolated) {
    const hs_state *state = &last->state;
    const hs_problem *problem = model->problem;
    const hs_statistics *solid = &measures->solid;
    double capacity = 0;
    for (int i = 0; i < problem->material_count; i++) capacity = fmax(capacity, model->laws[i].capacity * solid->size);
    const double offset = fmax(fabs(solid->max - state->reference), fabs(solid->min - state->reference));
    const double kelvin = offset + state->reference - problem->units.absolute_zero;
    return capacity * (16 * DBL_EPSILON * (double)(state->step + 1000) * kelvin +
                       (is_isolated ? hs_precision_epsilon(last->scheme.precision) * offset : 0));
}

static hs_status measure_change_since_start(const hs_model *model, const hs_placement *placement,
                                            const hs_snapshot *last, double *change, hs_error *error) {
    HS_SCOPED(hs_snapshot_free) hs_snapshot start = {0};
    HS_TRY(hs_snapshot_allocate(model, last->scheme, &start, error));
    HS_TRY(hs_start_fill(model, placement, &(hs_warnings){hs_ignore_warning, NULL}, &start, error));
    return hs_enthalpy_total(model, &start, last, change, error);
}

// Each joule that moves leaves one place and arrives at another, so it counts twice in the two sums.
static bool is_balanced(const energy_balance *found, double cells_change) {
    return fabs(found->stored - found->entered) <=
           found->uncertainty + MAX_IMBALANCE * (found->exchanged + cells_change) / 2;
}

hs_status hs_energy_check(const hs_schedule *schedule, const hs_placement *placement, const hs_energy_ledger *ledger,
                          const hs_snapshot *last, const hs_measures *measures, hs_error *error) {
    const hs_model *model = schedule->model;
    const double time = last->state.time;
    energy_balance found;
    if (model->problem->time.steady || !model->problem->has_watts) return HS_OK;
    const bool is_exact = find_exact_balance(model, time, measures, &found);
    if (!is_exact && !find_sampled_balance(schedule, ledger, &found)) return HS_OK;
    if (is_exact) found.entered += last->inherited_imbalance;
    found.exchanged += gross_source_energy(model, &last->state, measures->sources);
    found.uncertainty += round_off(model, last, measures, found.exchanged == 0);

    // The net change is a lower bound on the sum of the cells' absolute changes. It nearly always passes the check,
    // which saves rebuilding the initial field.
    double change = fabs(measures->stored);
    if (!is_balanced(&found, change)) HS_TRY(measure_change_since_start(model, placement, last, &change, error));
    if (is_balanced(&found, change)) return HS_OK;
    return HS_FAIL(error,
                   "the energy does not balance: %.4g J were stored where %.4g J entered%s. The results are kept, but "
                   "are not to be trusted. %s",
                   found.stored, found.entered, is_exact ? "" : " in the later part of the run",
                   last->scheme.precision == HS_SINGLE
                       ? "Single precision has most likely rounded away changes that are small against the range of "
                         "temperatures; use solver.precision = \"double\""
                       : "A specific heat that spans many powers of ten is the likely cause; bound it with min() where "
                         "the run does not go");
}
