// Lists the datasets of a result that fill up as the run goes on. Each is a counter, or has one item for each frame or
// for each sample.
#pragma once

#include "post/measures.h"

typedef enum { HS_ONCE, HS_EACH_FRAME, HS_EACH_SAMPLE } hs_dataset_frequency;

typedef enum {
    HS_FRAMES_WRITTEN,
    HS_FINISHED,
    HS_SAMPLES_WRITTEN,
    HS_FRAME_TIME,
    HS_FRAME_STEP,
    HS_SAMPLE_TIME,
    HS_FIELD_VALUES,
    HS_SOLID_VALUE,
    HS_POOL_SIZE,
    HS_PROBE_VALUE,
    HS_REGION_VALUE,
    HS_BOUNDARY_VALUE,
    HS_ENERGY_VALUE,
    HS_READING_VALUE,
    HS_COUPLER_OUTPUTS,
} hs_result_quantity;

typedef struct {
    const char *name, *description;
    const char *units; // may be null
    hs_result_quantity quantity;
    int index;     // which output field, probe, region, boundary or reading
    size_t member; // for a series, the position of its value in the struct that holds it
    hs_dataset_frequency frequency;
    bool is_integer;
    bool is_missing;    // from a result of an earlier release, which is being resumed
    int components;     // the values in each cell, for a field
    int64_t item_bytes; // the size of one frame or sample
    int64_t offset;     // the position of the first item in the file, in bytes
} hs_dataset;

// The list starts with one dataset for each quantity before HS_FIELD_VALUES, so those quantities also serve as indices
// into it.
typedef struct {
    hs_pool pool;
    HS_LIST(hs_dataset) list;
    int64_t length[3]; // the number of items in a dataset, indexed by its `frequency`
} hs_datasets;

// Lists the datasets of a model's result. Their lengths and offsets are not set yet.
hs_status hs_datasets_list(hs_datasets *datasets, const hs_model *model, hs_error *error);
void hs_datasets_free(hs_datasets *datasets);

// Returns a series dataset's value for the current sample, in the user's units.
double hs_dataset_sample(const hs_dataset *dataset, const hs_units *units, const hs_state *state,
                         const hs_measures *measures);
