#include "library/linear_system.h"

#include "config/tree.h"
#include "physics/assembly.h"
#include "physics/connectivity.h"
#include "physics/initial.h"
#include "post/probes.h"
#include "problem/names.h"
#include "solve/shifted.h"

#include <string.h>

static const double REST_REDUCTION = 1e-9;

typedef struct hs_linear_system {
    hs_shifted operators;
    hs_snapshot snapshot; // holds the vector that is being read
    hs_pool pool;
    double time_zero, *powers; // the rows of the sources' tables
    double *start, *drive;     // the initial offsets, and the net watts into each cell there with the sources off
    HS_LIST(int) regions;      // those that are outputs, with HS_UNSET for the whole solid
    int64_t outputs;           // those, and then the probes
    double *constants;         // the outputs at offsets of zero
} hs_linear_system;

void hs_linear_system_destroy(hs_linear_system *system) {
    if (!system) return;
    hs_shifted_free(&system->operators);
    hs_snapshot_free(&system->snapshot);
    hs_pool_free(&system->pool);
    free(system->regions.items);
    free(system);
}

// A null vector stands for zeros.
static hs_status read_outputs(hs_session *session, const double *vector, double *outputs, hs_error *error) {
    hs_linear_system *system = session->linear;
    const hs_model *model = session->run.setup.model;
    double *field = system->snapshot.field;
    for (int64_t i = 0; i < system->operators.count; i++)
        field[hs_place_of(model->mesh, system->operators.cells[i])] =
            hs_stored_offset(vector ? vector[i] : 0, 0, HS_DOUBLE);
    HS_TRY(hs_measures_linear_means(model, &system->snapshot, &session->run.measures, system->regions.items,
                                    system->regions.count, outputs, error));
    for (int i = 0; i < model->problem->probe_count; i++)
        outputs[system->regions.count + i] = hs_probe_read_linear(model, &system->snapshot, i);
    return HS_OK;
}

static hs_status read_changes(hs_session *session, const double *vector, double *outputs, hs_error *error) {
    HS_TRY(read_outputs(session, vector, outputs, error));
    for (int64_t i = 0; i < session->linear->outputs; i++) outputs[i] -= session->linear->constants[i];
    return HS_OK;
}

static hs_status list_outputs(const hs_model *model, hs_linear_system *system, hs_error *error) {
    const hs_problem *problem = model->problem;
    for (const hs_source *source = problem->sources; source < problem->sources + problem->source_count; source++) {
        if (source->gaussian.axes) continue;
        const hs_term *term = &model->terms[source - problem->sources];
        if (!(fabs(term->total) > 1e-9 * term->magnitude))
            return HS_REJECT(error, &source->origin,
                             "gives the solid no net heat, so its power cannot be an input of a reduced model");
        int64_t known = 0;
        while (known < system->regions.count && system->regions.items[known] != source->region) known++;
        if (known == system->regions.count) HS_LIST_PUSH(system->regions, source->region, error);
    }
    system->outputs = system->regions.count + problem->probe_count;
    if (system->outputs) return HS_OK;
    return HS_REJECT(error, &(hs_origin){.file = problem->input_files[0], .setting = "probes"},
                     "there are none, and no source heats a region, so a reduced model would have no output");
}

static hs_status switch_sources_off(hs_session *session, hs_error *error) {
    hs_linear_system *system = session->linear;
    hs_setup *setup = &session->run.setup;
    HS_POOL_NEW(&system->pool, system->powers, setup->problem->source_count, error);
    for (int i = 0; i < setup->problem->source_count; i++) {
        hs_value *power = &setup->problem->sources[i].power;
        *power = (hs_value){HS_VALUE_TABLE,        power->origin,
                            .of_time = true,       .least = -INFINITY,
                            .units = power->units, .table = {1, &system->time_zero, &system->powers[i], true}};
    }
    HS_TRY(hs_model_reassemble(&setup->model, error));
    hs_pool_free(&session->run.pool);
    return hs_measures_create(setup->model, &session->run.pool, &session->run.measures, error);
}

// A steady config's `initial` is not in the snapshot, which holds the steady state. Without one, it starts at rest.
static hs_status find_start(hs_session *session, hs_error *error) {
    hs_linear_system *system = session->linear;
    const hs_model *model = session->run.setup.model;
    const hs_shifted *operators = &system->operators;
    const size_t bytes = (size_t)operators->count * sizeof(double);
    const hs_snapshot *initial = model->problem->time.steady ? &system->snapshot : &session->run.snapshot;
    HS_POOL_NEW(&system->pool, system->start, operators->count, error);
    if (model->problem->time.steady && model->problem->initial.kind == HS_VALUE_ABSENT) {
        memcpy(system->start, system->drive, bytes);
        memset(system->drive, 0, bytes);
        return hs_shifted_solve(&system->operators, 0, REST_REDUCTION, 1, system->start, error);
    }
    double *outflows = NULL;
    HS_POOL_NEW(&system->pool, outflows, operators->count, error);
    for (int64_t i = 0; i < operators->count; i++)
        outflows[i] = system->start[i] =
            hs_snapshot_temperature(model, initial, operators->cells[i]) - system->snapshot.state.reference;
    HS_TRY(hs_shifted_multiply(&system->operators, outflows, error));
    for (int64_t i = 0; i < operators->count; i++) {
        system->drive[i] -= outflows[i];
        if (fabs(system->drive[i]) < 1e-100) system->drive[i] = 0; // the bias of physics/offsets.h
    }
    return HS_OK;
}

hs_status hs_linear_system_create(hs_session *session, hs_error *error) {
    hs_linear_system *system = session->linear = calloc(1, sizeof *system);
    if (!system) return HS_OUT_OF_MEMORY(error);
    const hs_setup *setup = &session->run.setup;
    const hs_problem *problem = setup->problem;
    hs_snapshot *snapshot = &system->snapshot;
    HS_TRY(hs_connectivity_check(setup->model, error));
    HS_TRY(switch_sources_off(session, error));
    HS_TRY(list_outputs(setup->model, system, error));
    HS_TRY(hs_snapshot_allocate(setup->model, hs_scheme_of(problem, HS_METHOD_STEADY, false), snapshot, error));
    snapshot->state.reference = session->run.snapshot.state.reference;
    if (problem->time.steady && problem->initial.kind != HS_VALUE_ABSENT)
        HS_TRY(hs_initial_fill(setup->model, NULL, snapshot, error));
    HS_TRY(hs_shifted_create(setup->model, &setup->device.placement, snapshot, &setup->request.warnings,
                             &system->operators, &system->drive, error));
    HS_TRY(find_start(session, error));
    snapshot->state.time = problem->time.end; // at time zero, thin layers are read as if no heat had entered them
    HS_POOL_NEW(&system->pool, system->constants, system->outputs, error);
    return read_outputs(session, NULL, system->constants, error);
}

// A steady config need not give a material's heat capacity, and the problem then has a stand-in for it.
static bool lacks_capacity(const hs_node *root, const hs_material *material) {
    const hs_node *given = hs_node_find(hs_node_find(root, "materials"), material->name);
    return given && !(hs_node_find(given, "density") && hs_node_find(given, "specific_heat"));
}

hs_status hs_linear_system_describe(hs_session *session, const char **json, hs_error *error) {
    const hs_linear_system *system = session->linear;
    const hs_problem *problem = session->run.setup.problem;
    HS_SCOPED(hs_pool_free) hs_pool scratch = {0};
    hs_node *root = NULL;
    HS_TRY(hs_tree_parse(problem->text, &(hs_text_source){problem->input_files[0], NULL}, &scratch, &root, error));
    json_t *sources = json_array(), *regions = json_array(), *probes = json_array(), *constants = json_array(),
           *lacking = json_array();
    for (int i = 0; i < problem->source_count; i++)
        sources = hs_json_append(sources, json_string(problem->sources[i].name));
    for (const int *region = system->regions.items; region < system->regions.items + system->regions.count; region++)
        regions = hs_json_append(regions, json_string(*region == HS_UNSET ? "all" : problem->regions[*region].name));
    for (int i = 0; i < problem->probe_count; i++)
        probes = hs_json_append(probes, json_string(problem->probes[i].name));
    for (int64_t i = 0; i < system->outputs; i++)
        constants = hs_json_append(constants, hs_json_number(system->constants[i]));
    for (int i = 0; i < problem->material_count; i++)
        if (lacks_capacity(root, &problem->materials[i]))
            lacking = hs_json_append(lacking, json_string(problem->materials[i].name));
    json_t *facts = json_pack("{sI so so so so so ss sf ss}", "cells", (json_int_t)system->operators.count, "sources",
                              sources, "regions", regions, "probes", probes, "constants", constants, "without_capacity",
                              lacking, "time_unit", problem->units.time_name, "seconds", problem->units.time,
                              "temperature_unit", problem->units.temperature_name);
    free(session->text);
    *json = session->text = facts ? json_dumps(facts, JSON_COMPACT) : NULL;
    json_decref(facts);
    return *json ? HS_OK : HS_OUT_OF_MEMORY(error);
}

hs_status hs_linear_system_vector(hs_session *session, const char *name, double *values, hs_error *error) {
    const hs_linear_system *system = session->linear;
    const char *const *names = HS_NAMES("capacities", "start", "drive");
    const double *const vectors[] = {system->operators.capacities, system->start, system->drive};
    const int which = hs_names_find(names, name);
    if (which < 0) return HS_REJECT_UNKNOWN(error, NULL, "vector", name, names);
    memcpy(values, vectors[which], (size_t)system->operators.count * sizeof *values);
    return HS_OK;
}

hs_status hs_linear_system_source(hs_session *session, int source, double *loads, double *direct, hs_error *error) {
    hs_linear_system *system = session->linear;
    const hs_model *model = session->run.setup.model;
    if (source < 0 || source >= model->problem->source_count)
        return HS_REJECT(error, NULL, "the source is %d; it must be from 0 to %d", source,
                         model->problem->source_count - 1);
    system->powers[source] = model->problem->sources[source].is_density ? 1 / model->terms[source].total : 1;
    hs_status status = hs_shifted_loads(&system->operators, loads, error);
    if (status == HS_OK) status = read_changes(session, NULL, direct, error);
    system->powers[source] = 0;
    return status;
}

hs_status hs_linear_system_multiply(hs_session *session, int64_t count, double *vectors, hs_error *error) {
    hs_shifted *operators = &session->linear->operators;
    for (int64_t i = 0; i < count; i++) HS_TRY(hs_shifted_multiply(operators, vectors + i * operators->count, error));
    return HS_OK;
}

hs_status hs_linear_system_solve(hs_session *session, double shift, double reduction, int64_t count, double *vectors,
                                 hs_error *error) {
    if (!(shift >= 0 && isfinite(shift) && reduction > 0 && reduction < 1))
        return HS_REJECT(error, NULL, "the shift must not be negative, and the reduction must lie between 0 and 1");
    return hs_shifted_solve(&session->linear->operators, shift, reduction, count, vectors, error);
}

hs_status hs_linear_system_read(hs_session *session, int64_t count, const double *vectors, double *outputs,
                                hs_error *error) {
    const hs_linear_system *system = session->linear;
    for (int64_t i = 0; i < count; i++)
        HS_TRY(read_changes(session, vectors + i * system->operators.count, outputs + i * system->outputs, error));
    return HS_OK;
}
