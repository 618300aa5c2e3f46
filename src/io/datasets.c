#include "io/datasets.h"

#include "post/outputs.h"
#include "problem/readings.h"

#include <stdlib.h>
#include <string.h>

// The table of series. Each name follows the path of the probe, region or boundary, if there is one. Null units are
// those of temperatures.
static const struct series {
    const char *name, *description, *units;
    size_t member;
    hs_result_quantity quantity;
    bool needs_melting;
} SERIES[] = {
    {"/temperature/min", "lowest temperature", NULL, offsetof(hs_measures, solid.min), HS_SOLID_VALUE, false},
    {"/temperature/mean", "mean temperature", NULL, offsetof(hs_measures, solid.mean), HS_SOLID_VALUE, false},
    {"/temperature/max", "highest temperature", NULL, offsetof(hs_measures, solid.max), HS_SOLID_VALUE, false},
    {"/liquid_volume", "liquid volume", "m^3", offsetof(hs_measures, solid.liquid), HS_SOLID_VALUE, true},
    {"/melt_pool/length", "length of the melt pool", HS_LENGTH_UNITS, offsetof(hs_measures, melt_pool.length),
     HS_POOL_SIZE, true},
    {"/melt_pool/width", "width of the melt pool", HS_LENGTH_UNITS, offsetof(hs_measures, melt_pool.width),
     HS_POOL_SIZE, true},
    {"/melt_pool/depth", "depth of the melt pool", HS_LENGTH_UNITS, offsetof(hs_measures, melt_pool.depth),
     HS_POOL_SIZE, true},
    {"", "temperature", NULL, 0, HS_PROBE_VALUE, false},
    {"/min", "lowest temperature", NULL, offsetof(hs_statistics, min), HS_REGION_VALUE, false},
    {"/mean", "mean temperature", NULL, offsetof(hs_statistics, mean), HS_REGION_VALUE, false},
    {"/max", "highest temperature", NULL, offsetof(hs_statistics, max), HS_REGION_VALUE, false},
    {"/liquid_volume", "liquid volume", "m^3", offsetof(hs_statistics, liquid), HS_REGION_VALUE, true},
    {"/heat_flow", "heat flow into the solid", "W", 0, HS_BOUNDARY_VALUE, false},
    {"/stored", "heat stored since time zero", "J", offsetof(hs_measures, stored), HS_ENERGY_VALUE, false},
    {"/sources", "heat from sources since time zero", "J", offsetof(hs_measures, sources), HS_ENERGY_VALUE, false},
};

// Replaces the units that stand for the config's own, as the CF conventions spell them.
static const char *spell_units(const char *units, const hs_problem *problem) {
    if (units && strcmp(units, HS_LENGTH_UNITS) == 0) return problem->units.length_name;
    if (units) return strcmp(units, HS_TIME_UNITS) == 0 ? problem->units.time_name : units;
    return strcmp(problem->units.temperature_name, "K") == 0 ? "K" : "degC";
}

static hs_status add(hs_datasets *datasets, hs_dataset dataset, hs_error *error) {
    if (!dataset.name) return HS_OUT_OF_MEMORY(error);
    if (!dataset.item_bytes) dataset.item_bytes = sizeof(double);
    HS_LIST_PUSH(datasets->list, dataset, error);
    return HS_OK;
}

static hs_status add_counters_and_times(hs_datasets *datasets, const hs_units *units, hs_error *error) {
    const hs_dataset counters_and_times[HS_FIELD_VALUES] = {
        [HS_FRAMES_WRITTEN] = {"frames_written", "whole frames", .is_integer = true},
        [HS_FINISHED] = {"finished", "1 once the run has reached its end", .is_integer = true},
        [HS_SAMPLES_WRITTEN] = {"series/samples_written", "whole samples", .is_integer = true},
        [HS_FRAME_TIME] = {"time", "time", units->time_name, .frequency = HS_EACH_FRAME},
        [HS_FRAME_STEP] = {"step", "step", .frequency = HS_EACH_FRAME, .is_integer = true},
        [HS_SAMPLE_TIME] = {"series/time", "time", units->time_name, .frequency = HS_EACH_SAMPLE},
    };
    for (hs_result_quantity quantity = 0; quantity < HS_FIELD_VALUES; quantity++) {
        hs_dataset dataset = counters_and_times[quantity];
        dataset.quantity = quantity;
        HS_TRY(add(datasets, dataset, error));
    }
    return HS_OK;
}

// Adds the chosen fields that are temperatures, or those that are not.
static hs_status add_fields(hs_datasets *datasets, const hs_model *model, bool temperatures, hs_error *error) {
    const hs_problem *problem = model->problem;
    const int64_t scalar_bytes = hs_grid_count(&model->mesh->grid) * (int64_t)hs_precision_size(problem->precision);
    for (int i = 0; hs_output_fields[i]; i++) {
        const hs_output_field *field = hs_output_fields[i];
        if (!(problem->output.fields & 1U << i) || temperatures != (field->units == NULL)) continue;
        const int components = hs_output_components(model, i);
        const hs_dataset dataset = {field->name,
                                    field->description,
                                    spell_units(field->units, problem),
                                    HS_FIELD_VALUES,
                                    i,
                                    .frequency = HS_EACH_FRAME,
                                    .components = components,
                                    .item_bytes = components * scalar_bytes};
        HS_TRY(add(datasets, dataset, error));
    }
    return HS_OK;
}

// Adds every series of one quantity, under the path that `group` and `owner` make together.
static hs_status add_series(hs_datasets *datasets, const hs_problem *problem, hs_result_quantity quantity, int index,
                            const char *group, const char *owner, hs_error *error) {
    for (const struct series *series = SERIES; series < SERIES + sizeof SERIES / sizeof *SERIES; series++) {
        if (series->quantity != quantity || (series->needs_melting && !hs_problem_melts(problem))) continue;
        const char *name = hs_pool_print(&datasets->pool, "series%s%s%s", group, owner, series->name);
        const hs_dataset dataset = {name,  series->description, spell_units(series->units, problem), quantity,
                                    index, series->member,      .frequency = HS_EACH_SAMPLE};
        HS_TRY(add(datasets, dataset, error));
    }
    return HS_OK;
}

static hs_status add_readings(hs_datasets *datasets, const hs_problem *problem, hs_error *error) {
    for (int i = 0; i < problem->readings.count; i++) {
        const hs_coupler_reading *reading = &problem->readings.items[i];
        const char *name = hs_pool_print(&datasets->pool, "series/%s", hs_reading_series(reading).text);
        const hs_dataset dataset = {
            name, reading->description,       spell_units(reading->units, problem), HS_READING_VALUE,
            i,    .frequency = HS_EACH_SAMPLE};
        HS_TRY(add(datasets, dataset, error));
    }
    return HS_OK;
}

hs_status hs_datasets_list(hs_datasets *datasets, const hs_model *model, hs_error *error) {
    *datasets = (hs_datasets){.length[HS_ONCE] = 1};
    const hs_problem *problem = model->problem;
    HS_TRY(add_counters_and_times(datasets, &problem->units, error));
    HS_TRY(add_fields(datasets, model, true, error));
    HS_TRY(add_fields(datasets, model, false, error));
    HS_TRY(add_series(datasets, problem, HS_SOLID_VALUE, 0, "", "", error));
    HS_TRY(add_series(datasets, problem, HS_POOL_SIZE, 0, "", "", error));
    for (int i = 0; i < problem->probe_count; i++)
        HS_TRY(add_series(datasets, problem, HS_PROBE_VALUE, i, "/probes/", problem->probes[i].name, error));
    for (int i = 0; i < problem->region_count; i++)
        HS_TRY(add_series(datasets, problem, HS_REGION_VALUE, i, "/regions/", problem->regions[i].name, error));
    for (int i = 0; i < problem->boundary_count; i++)
        HS_TRY(add_series(datasets, problem, HS_BOUNDARY_VALUE, i, "/boundaries/", problem->boundaries[i].name, error));
    HS_TRY(add_series(datasets, problem, HS_ENERGY_VALUE, 0, "/energy", "", error));
    HS_TRY(add_readings(datasets, problem, error));
    const hs_dataset outputs = {"couplers/outputs", "what the solid sees of the couplers",
                                .quantity = HS_COUPLER_OUTPUTS, .frequency = HS_EACH_FRAME,
                                .item_bytes = hs_coupler_output_count(model) * (int64_t)sizeof(double)};
    return outputs.item_bytes ? add(datasets, outputs, error) : HS_OK;
}

void hs_datasets_free(hs_datasets *datasets) {
    free(datasets->list.items);
    hs_pool_free(&datasets->pool);
    *datasets = (hs_datasets){0};
}

double hs_dataset_sample(const hs_dataset *dataset, const hs_units *units, const hs_state *state,
                         const hs_measures *measures) {
    if (dataset->quantity == HS_SAMPLE_TIME) return hs_units_from_si(state->time, units->time);
    if (dataset->quantity == HS_PROBE_VALUE) return measures->probes[dataset->index];
    if (dataset->quantity == HS_BOUNDARY_VALUE) return measures->heat_flows[dataset->index];
    if (dataset->quantity == HS_READING_VALUE) return measures->readings[dataset->index];
    const void *holder = measures;
    if (dataset->quantity == HS_REGION_VALUE) holder = &measures->regions[dataset->index];
    const double value = *(const double *)((const char *)holder + dataset->member);
    return dataset->quantity == HS_POOL_SIZE ? hs_units_to_user(value, units->length) : value;
}
