#include "post/quantities.h"

#include "problem/bridge.h"

const char *const hs_limit_names[] = {"none", "max_cells", "memory", "steps", "no_progress", NULL};

hs_quantity hs_quantity_of(const hs_problem *problem, int64_t number) {
    static const char *const members[] = {"min", "mean", "max", "heat_flow"};
    if (number < hs_probe_quantity(0))
        return (hs_quantity){{"temperature", members[number]}, (hs_quantity_role)number, 0};
    if (number < hs_region_quantities(problem, 0)) {
        const int probe = (int)(number - hs_probe_quantity(0));
        return (hs_quantity){{"probes", problem->probes[probe].name}, HS_READING, probe};
    }
    if (hs_quantity_is_over_run(problem, number)) {
        const int rest = (int)(number - hs_run_quantities(problem, HS_UNSET)), probe = rest / 2 - 1;
        const char *side = rest % 2 ? "highest" : "lowest";
        if (probe < 0) return (hs_quantity){{side, "temperature"}, rest ? HS_MAXIMUM : HS_MINIMUM, 0};
        return (hs_quantity){{side, "probes", problem->probes[probe].name}, HS_READING, probe};
    }
    if (number >= hs_reading_quantities(problem)) {
        const int index = problem->estimated_readings.items[number - hs_reading_quantities(problem)];
        const hs_coupler_reading *own = &problem->readings.items[index];
        if (problem->bridge && index == problem->bridge->readings.frsi)
            return (hs_quantity){
                {own->keys[0], own->keys[1]}, hs_bridge_difference(problem) > 0 ? HS_MINIMUM : HS_MAXIMUM, index};
        return (hs_quantity){{own->keys[0], own->keys[1], own->keys[2]}, own->units ? HS_HEAT_FLOW : HS_READING, index};
    }
    const bool is_region = number < hs_boundary_quantities(problem, 0);
    const int rest = (int)(number - (is_region ? hs_region_quantities : hs_boundary_quantities)(problem, 0));
    const int each = HS_HEAT_FLOW + !is_region, index = rest / each;
    const char *name = is_region ? problem->regions[index].name : problem->boundaries[index].name;
    return (hs_quantity){
        {is_region ? "regions" : "boundaries", name, members[rest % each]}, (hs_quantity_role)(rest % each), index};
}

hs_phrase hs_quantity_name(const hs_problem *problem, int64_t number) {
    const hs_quantity quantity = hs_quantity_of(problem, number);
    hs_phrase name = hs_phrase_format("%s.%s", quantity.keys[0], quantity.keys[1]);
    if (quantity.keys[2]) hs_phrase_append(&name, ".%s", quantity.keys[2]);
    return name;
}

hs_reading hs_reading_at(double value, const double at[3]) {
    return (hs_reading){value, {at ? at[0] : NAN, at ? at[1] : NAN, at ? at[2] : NAN}, NAN, false};
}

double hs_quantity_scale(const hs_problem *problem, int64_t number) {
    const hs_bridge *bridge = problem->bridge;
    if (!bridge || number < hs_reading_quantities(problem)) return 1;
    const int index = hs_quantity_of(problem, number).index;
    if (index == bridge->readings.frsi) return fabs(hs_bridge_difference(problem));
    const bool is_uf = bridge->frame_width > 0 && index == bridge->readings.uf;
    return fabs(hs_bridge_unit_flow(problem)) * (is_uf ? bridge->frame_width : 1);
}

static hs_reading read_bridge(const hs_problem *problem, const double *readings, int index) {
    const hs_bridge *bridge = problem->bridge;
    if (index != bridge->readings.frsi)
        return hs_reading_at(readings[bridge->readings.conductance] * hs_bridge_unit_flow(problem), NULL);
    return hs_bridge_coldest(problem, readings);
}

hs_reading hs_bridge_coldest(const hs_problem *problem, const double *readings) {
    const hs_bridge *bridge = problem->bridge;
    double at[3] = {0};
    for (int axis = 0; axis < problem->domain.dimensions; axis++)
        at[axis] = readings[bridge->readings.coldest_at + axis] * problem->units.length;
    const double rise = readings[bridge->readings.frsi] * hs_bridge_difference(problem);
    return hs_reading_at(hs_bridge_temperature(problem, HS_OUTSIDE_FACE) + rise, at);
}

hs_reading hs_quantity_read(const hs_problem *problem, const hs_measures *measures, int64_t number) {
    const hs_quantity quantity = hs_quantity_of(problem, number);
    if (number >= hs_reading_quantities(problem) && problem->bridge)
        return read_bridge(problem, measures->readings, quantity.index);
    if (number >= hs_reading_quantities(problem)) return hs_reading_at(measures->readings[quantity.index], NULL);
    if (quantity.role == HS_READING)
        return hs_reading_at(measures->probes[quantity.index], problem->probes[quantity.index].at);
    if (quantity.role == HS_HEAT_FLOW) return hs_reading_at(measures->heat_flows[quantity.index], NULL);
    const hs_statistics *set = number < hs_probe_quantity(0)                 ? &measures->solid
                               : number < hs_boundary_quantities(problem, 0) ? &measures->regions[quantity.index]
                                                                             : &measures->surfaces[quantity.index];
    return quantity.role == HS_MINIMUM   ? hs_reading_at(set->min, set->min_at)
           : quantity.role == HS_MAXIMUM ? hs_reading_at(set->max, set->max_at)
                                         : hs_reading_at(set->mean, NULL);
}
