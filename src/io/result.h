// Fills in a result that hs_layout_create has laid out. Data goes first and the count of it last, so whatever is
// counted is whole, for a reader during the run and after a kill.
#pragma once

#include "io/tracks.h"

typedef struct {
    const hs_model *model;
    const char *name; // the path that it has, or will have once it is published
    hs_tracks tracks;
    int descriptor;  // negative unless the file is open for writing
    double *piece;   // of a field on its way to the file
    float *narrowed; // the same in single precision

    // Samples wait here, a row for each track, so that a thousand series do not cost a thousand writes each.
    double *batch;
    int64_t batch_capacity, batch_first, batch_count;
    int64_t next_flush; // microseconds on the monotonic clock
} hs_result;

// Lists the tracks, for the caller to lay out or locate.
hs_status hs_result_init(hs_result *result, const hs_model *model, const char *name, hs_error *error);
// Opens the file at `path`, and reserves all of its space on the disk.
hs_status hs_result_open(hs_result *result, const char *path, hs_error *error);
// Copies the frames and samples up to `state` from the file at `path`, whose tracks are `from`.
hs_status hs_result_copy(hs_result *result, const char *path, const hs_tracks *from, const hs_state *state,
                         hs_error *error);
// Makes it an unfinished result that holds the frames and samples up to `state`, and no others.
hs_status hs_result_rewind(hs_result *result, const hs_state *state, hs_error *error);

hs_status hs_result_sample(hs_result *result, const hs_state *state, const hs_measures *measures, hs_error *error);
hs_status hs_result_frame(hs_result *result, const hs_snapshot *snapshot, hs_error *error);
// Returns once all so far is on the disk.
hs_status hs_result_sync(hs_result *result, hs_error *error);
hs_status hs_result_finish(hs_result *result, hs_error *error);
// Whether the last of the samples that `state` counts is of its own step.
hs_status hs_result_has_sample(const hs_result *result, const hs_state *state, bool *answer, hs_error *error);

void hs_result_close(hs_result *result);
