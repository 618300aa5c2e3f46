#include "physics/layer_rise.h"

#include "mesh/layer_heating.h"
#include "problem/time_course.h"

enum { LAGS_PER_OCTAVE = 16 }; // a varying source's time constant is rounded to these

// Returns the rise for each unit of a source's power.
static double rise_per_power(const hs_model *model, int index, hs_layer_rise rise) {
    const hs_source *source = &model->problem->sources[index];
    if (!hs_source_gives_layer_rise(source) || !hs_source_heats(model->mesh, source, rise.zone)) return 0;
    const double volume = source->is_density ? 1 : model->terms[index].cells->volume;
    return volume > 0 ? rise.per_density / volume : 0;
}

// Convolves a power with exp(-age / τ) / τ, by its means over ages that double. Before time zero it was off, unless the
// run starts from a steady state.
static double lagged_power(const hs_problem *problem, const hs_value *power, double time, double tau) {
    double sum = 0, young = 0;
    for (int octave = -5; octave <= 3 && young < time; octave++) {
        const double old = fmin(ldexp(tau, octave), time);
        sum += (exp(-young / tau) - exp(-old / tau)) * hs_value_mean(power, NULL, time - old, time - young);
        young = old;
    }
    const bool was_on = young < time || hs_needs_steady_state(problem);
    return was_on ? sum + exp(-young / tau) * hs_value_at(power, NULL, time - young) : sum;
}

static double power_felt(hs_rise_reader *reader, int source, double tau) {
    const hs_problem *problem = reader->model->problem;
    const hs_value *power = &problem->sources[source].power;
    if (!power->of_time) return power->constant * (hs_needs_steady_state(problem) ? 1 : -expm1(-reader->time / tau));
    if (problem->time.steady) return hs_value_at(power, NULL, reader->time);
    const int lag = (int)lround(LAGS_PER_OCTAVE * log2(fmax(tau, 1e-300)));
    __typeof__(*reader->remembered) *known = &reader->remembered[(unsigned)(lag + 7 * source) % HS_REMEMBERED_LAGS];
    if (!known->is_known || known->source != source || known->lag != lag) {
        known->is_known = true, known->source = source, known->lag = lag;
        known->power = lagged_power(problem, power, reader->time, exp2((double)lag / LAGS_PER_OCTAVE));
    }
    return known->power;
}

double hs_layer_rise_read(hs_rise_reader *reader, hs_layer_rise rise) {
    const hs_model *model = reader->model;
    double sum = 0;
    for (int i = 0; rise.per_density > 0 && i < model->problem->source_count; i++) {
        const double factor = rise_per_power(model, i, rise);
        if (factor == 0) continue;
        const double capacity = model->problem->materials[hs_zone_material(model->mesh->zones, rise.zone)].capacity;
        sum += factor * power_felt(reader, i, capacity * rise.per_density);
    }
    return sum;
}

// A source in the whole solid warms a coat and its host alike at first, so it counts only towards a steady state.
double hs_coat_constant_rise(const hs_model *model, const hs_condition *condition) {
    const hs_layer_rise rise = hs_rise_of_condition(model, condition);
    double sum = 0;
    for (int i = 0; rise.per_density > 0 && i < model->problem->source_count; i++)
        if (model->terms[i].is_constant &&
            (model->terms[i].region != HS_UNSET || hs_needs_steady_state(model->problem)))
            sum += rise_per_power(model, i, rise) * model->terms[i].coefficient->constant;
    return sum;
}

// A film draws the share G R of the rise away again. The exchange of a constant condition has done so already, for the
// constant sources.
double hs_coat_surface_rise(hs_rise_reader *reader, const hs_condition *condition, hs_exchange exchange) {
    const hs_layer_rise rise = hs_rise_of_condition(reader->model, condition);
    if (rise.per_density == 0 || condition->term->boundary->held) return 0;
    const double drawn = exchange.conductance * exchange.resistance;
    return (1 - drawn) * hs_layer_rise_read(reader, rise) +
           (condition->channel < 0 ? drawn * hs_coat_constant_rise(reader->model, condition) : 0);
}
