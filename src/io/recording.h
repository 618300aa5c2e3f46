// Reads a result back, also while a run writes it. Each call opens the file afresh, and so sees what is new.
#pragma once

#include "io/layout.h"
#include "io/outline.h"

// Whether the file is HDF5, and so no config.
bool hs_recording_recognise(const char *path);
// Rejects a file that is no result, or of a later format. The heading is to be freed whatever happens.
hs_status hs_recording_heading(const char *path, hs_heading *heading, hs_error *error);
hs_status hs_recording_outline(const char *path, hs_pool *pool, hs_outline *outline, hs_error *error);
// Each cell's index, from malloc; null if one material fills the grid.
hs_status hs_recording_materials(const char *path, const hs_outline *outline, int16_t **materials, hs_error *error);

// How the fields are stored.
typedef struct {
    int dimensions, value_bytes;
    int64_t cells[3], planned, written;
    const double *times; // of those planned
    bool has_peak, has_flux, has_liquid;
} hs_frames;

hs_status hs_recording_frames(const char *path, hs_pool *pool, hs_frames *frames, hs_error *error);

typedef struct {
    float *offsets; // from the reference; zero in voids alone
    double reference, time;
    int64_t step;
} hs_frame;

// The caller gives the frame its array.
hs_status hs_recording_frame(const char *path, const hs_outline *outline, int quantity, int64_t index, hs_frame *frame,
                             hs_error *error);
// Rows of `count` samples from the one numbered `first`: their times, and then each of the first probes.
hs_status hs_recording_series(const char *path, const hs_outline *outline, int probes, int64_t first, int64_t count,
                              double *rows, hs_error *error);
