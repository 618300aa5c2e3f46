#include "report/error_json.h"

const double *hs_errors_of(const hs_simulation *simulation) {
    return hs_simulation_is_finished(simulation) ? simulation->estimate.errors : NULL;
}

static json_t *errors_json(const hs_problem *problem, const double *errors) {
    json_t *root = json_pack("{s{} s{} s{} s{}}", "temperature", "probes", "regions", "boundaries");
    for (int64_t i = 0; i < hs_quantity_count(problem); i++) {
        const hs_quantity quantity = hs_quantity_of(problem, i);
        root = hs_json_set_at(root, quantity.keys, 3, hs_json_number(errors[i]));
    }
    return root;
}

static json_t *accuracy_json(const hs_problem *problem, const hs_estimate *estimate) {
    json_t *names = json_array();
    for (int64_t i = 0; i < hs_quantity_count(problem); i++)
        if (isinf(estimate->errors[i])) names = hs_json_append(names, json_string(hs_quantity_name(problem, i).text));
    return json_pack("{so so so so}", "asked",
                     hs_json_number(problem->domain.is_chosen ? problem->domain.accuracy : NAN), "reached",
                     hs_json_number(estimate->reached), "limit",
                     hs_json_text(estimate->limit ? hs_limit_names[estimate->limit] : ""), "not_converging", names);
}

double hs_user_line(const hs_problem *problem, int axis, int64_t index) {
    return hs_units_from_si(problem->domain.lines[axis].at[index], problem->units.length);
}

// The keys are those of the overrides that give this grid.
static json_t *grid_json(const hs_problem *problem) {
    json_t *lines = json_object();
    for (int axis = 0; axis < problem->domain.dimensions; axis++) {
        json_t *along = json_array();
        for (int64_t i = 0; i < problem->domain.lines[axis].count; i++)
            along = hs_json_append(along, json_real(hs_user_line(problem, axis, i)));
        lines = hs_json_set(lines, (char[]){(char)('x' + axis), 0}, along);
    }
    json_t *grid = json_pack("{so si}", "domain.lines", lines, "domain.refine", problem->domain.refine);
    return problem->time.refine ? hs_json_set(grid, "time.refine", json_integer(problem->time.refine)) : grid;
}

static json_t *add_run_extremes(json_t *summary, const hs_problem *problem, const double *values) {
    const int64_t first = hs_run_quantities(problem, HS_UNSET);
    const bool has_any = values && !problem->time.steady;
    summary = hs_json_set(summary, "lowest", has_any ? json_pack("{sn s{}}", "temperature", "probes") : json_null());
    summary = hs_json_set(summary, "highest", has_any ? json_pack("{sn s{}}", "temperature", "probes") : json_null());
    for (int64_t i = first; has_any && i < hs_quantity_count(problem); i++) {
        const hs_quantity quantity = hs_quantity_of(problem, i);
        summary = hs_json_set_at(summary, quantity.keys, 3, hs_json_number(values[i]));
    }
    return summary;
}

json_t *hs_error_json_add(json_t *summary, const hs_simulation *simulation) {
    const hs_problem *problem = simulation->setup.problem;
    const double *errors = hs_errors_of(simulation);
    summary = add_run_extremes(summary, problem, errors ? simulation->estimate.values : NULL);
    summary = hs_json_set(summary, "error", errors ? errors_json(problem, errors) : json_null());
    summary = hs_json_set(summary, "accuracy", errors ? accuracy_json(problem, &simulation->estimate) : json_null());
    return hs_json_set(summary, "grid", problem->domain.is_chosen ? grid_json(problem) : json_null());
}
