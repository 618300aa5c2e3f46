// Writes frames and samples into a result that hs_layout_create has laid out. Data is written before the counter that
// covers it, so everything counted is complete, both for a reader during the run and after a kill.
#pragma once

#include "io/datasets.h"

typedef struct {
    const hs_model *model;
    const char *name; // the file's final path, even while it still has the temporary name
    hs_datasets datasets;
    int descriptor;  // negative unless the file is open for writing
    double *piece;   // a buffer for part of a field
    float *narrowed; // the same values in single precision

    // Samples are buffered here, in one row for each dataset, so that a thousand series do not cost a thousand writes
    // for every sample.
    double *batch;
    int64_t batch_capacity, batch_first, batch_count;
    int64_t next_flush; // microseconds on the monotonic clock
} hs_result;

// Lists the result's datasets. The caller then passes them to hs_layout_create or hs_layout_locate.
hs_status hs_result_init(hs_result *result, const hs_model *model, const char *name, hs_error *error);
// Opens the file at `path`, and reserves all of its space on the disk.
hs_status hs_result_open(hs_result *result, const char *path, hs_error *error);
// Copies the frames and samples that `state` counts from the file at `path`, whose datasets are `from`.
hs_status hs_result_copy(hs_result *result, const char *path, const hs_datasets *from, const hs_state *state,
                         hs_error *error);
// Marks the result unfinished, and discards any frames and samples beyond those that `state` counts.
hs_status hs_result_rewind(hs_result *result, const hs_state *state, hs_error *error);

hs_status hs_result_sample(hs_result *result, const hs_state *state, const hs_measures *measures, hs_error *error);
hs_status hs_result_frame(hs_result *result, const hs_snapshot *snapshot, hs_error *error);
// Returns once everything written so far is on disk.
hs_status hs_result_sync(hs_result *result, hs_error *error);
hs_status hs_result_finish(hs_result *result, hs_error *error);

void hs_result_close(hs_result *result);
