#include "io/datasets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *hs_temperature_units(const hs_units *units) {
    return strcmp(units->temperature_name, "K") == 0 ? "K" : "degC";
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

static hs_status add_fields(hs_datasets *datasets, const hs_model *model, hs_error *error) {
    const hs_problem *problem = model->problem;
    const hs_grid *grid = &model->mesh->grid;
    const char *degrees = hs_temperature_units(&problem->units);
    const hs_dataset fields[] = {
        {"temperature", "temperature", degrees, .index = HS_FIELD_TEMPERATURE, .components = 1},
        {"peak_temperature", "peak temperature", degrees, .index = HS_FIELD_PEAK_TEMPERATURE, .components = 1},
        {"heat_flux", "heat flux", "W/m^2", .index = HS_FIELD_HEAT_FLUX, .components = grid->dimensions},
        {"liquid_fraction", "liquid fraction", "1", .index = HS_FIELD_LIQUID_FRACTION, .components = 1},
    };
    const bool wanted[] = {true, problem->output.peak_temperature, problem->output.heat_flux,
                           problem->output.liquid_fraction};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        hs_dataset dataset = fields[i];
        dataset.quantity = HS_FIELD_VALUES;
        dataset.frequency = HS_EACH_FRAME;
        dataset.item_bytes = hs_grid_count(grid) * dataset.components * (int64_t)hs_precision_size(problem->precision);
        if (wanted[i]) HS_TRY(add(datasets, dataset, error));
    }
    return HS_OK;
}

static hs_status add_series(hs_datasets *datasets, const char *name, const char *description, const char *units,
                            hs_result_quantity quantity, int index, hs_error *error) {
    return add(datasets, (hs_dataset){name, description, units, quantity, index, .frequency = HS_EACH_SAMPLE}, error);
}

static hs_status add_statistics(hs_datasets *datasets, const char *group, int region, const char *degrees,
                                hs_error *error) {
    static const char *const names[] = {"min", "mean", "max"};
    static const char *const descriptions[] = {"lowest temperature", "mean temperature", "highest temperature"};
    if (!group) return HS_OUT_OF_MEMORY(error);
    for (int i = 0; i < 3; i++) {
        const char *name = hs_pool_print(&datasets->pool, "%s/%s", group, names[i]);
        HS_TRY(add_series(datasets, name, descriptions[i], degrees, HS_MINIMUM + i, region, error));
    }
    return HS_OK;
}

static hs_status add_liquid(hs_datasets *datasets, const char *group, int region, hs_error *error) {
    const char *name = hs_pool_print(&datasets->pool, "%s/liquid_volume", group);
    return add_series(datasets, name, "liquid volume", "m^3", HS_LIQUID_VOLUME, region, error);
}

hs_status hs_datasets_list(hs_datasets *datasets, const hs_model *model, hs_error *error) {
    *datasets = (hs_datasets){.length[HS_ONCE] = 1};
    const hs_problem *problem = model->problem;
    const char *degrees = hs_temperature_units(&problem->units);
    HS_TRY(add_counters_and_times(datasets, &problem->units, error));
    HS_TRY(add_fields(datasets, model, error));
    HS_TRY(add_statistics(datasets, "series/temperature", HS_UNSET, degrees, error));
    const bool melts = hs_problem_melts(problem);
    if (melts) HS_TRY(add_liquid(datasets, "series", HS_UNSET, error));
    for (int i = 0; i < problem->probe_count; i++) {
        const char *name = hs_pool_print(&datasets->pool, "series/probes/%s", problem->probes[i].name);
        HS_TRY(add_series(datasets, name, "temperature", degrees, HS_PROBE_VALUE, i, error));
    }
    for (int i = 0; i < problem->region_count; i++) {
        const char *group = hs_pool_print(&datasets->pool, "series/regions/%s", problem->regions[i].name);
        HS_TRY(add_statistics(datasets, group, i, degrees, error));
        if (melts) HS_TRY(add_liquid(datasets, group, i, error));
    }
    for (int i = 0; i < problem->boundary_count; i++) {
        const char *name =
            hs_pool_print(&datasets->pool, "series/boundaries/%s/heat_flow", problem->boundaries[i].name);
        HS_TRY(add_series(datasets, name, "heat flow into the solid", "W", HS_HEAT_FLOW, i, error));
    }
    HS_TRY(
        add_series(datasets, "series/energy/stored", "heat stored since time zero", "J", HS_STORED_ENERGY, 0, error));
    return add_series(datasets, "series/energy/sources", "heat from sources since time zero", "J", HS_SOURCE_ENERGY, 0,
                      error);
}

void hs_datasets_free(hs_datasets *datasets) {
    free(datasets->list.items);
    hs_pool_free(&datasets->pool);
    *datasets = (hs_datasets){0};
}

static const hs_statistics *statistics(const hs_dataset *dataset, const hs_measures *measures) {
    return dataset->index == HS_UNSET ? &measures->solid : &measures->regions[dataset->index];
}

double hs_dataset_sample(const hs_dataset *dataset, const hs_units *units, const hs_state *state,
                         const hs_measures *measures) {
    switch (dataset->quantity) {
    case HS_SAMPLE_TIME:
        return hs_units_from_si(state->time, units->time);
    case HS_PROBE_VALUE:
        return measures->probes[dataset->index];
    case HS_MINIMUM:
        return statistics(dataset, measures)->min;
    case HS_MEAN:
        return statistics(dataset, measures)->mean;
    case HS_MAXIMUM:
        return statistics(dataset, measures)->max;
    case HS_LIQUID_VOLUME:
        return statistics(dataset, measures)->liquid;
    case HS_HEAT_FLOW:
        return measures->heat_flows[dataset->index];
    case HS_STORED_ENERGY:
        return measures->stored;
    case HS_SOURCE_ENERGY:
        return measures->sources;
    default:
        return NAN;
    }
}
