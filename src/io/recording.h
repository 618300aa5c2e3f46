// Reads a result, even while a run is still writing it. Each call reopens the file, and so sees the latest frames and
// samples.
#pragma once

#include "io/layout.h"
#include "io/model_description.h"

// Whether the file is HDF5, and therefore not a config.
bool hs_recording_recognise(const char *path);
// Reads the header. Rejects a file that is not a result, or has a newer format version. The caller must free the
// header, even if this fails.
hs_status hs_recording_header(const char *path, hs_result_header *header, hs_error *error);
// The fields are found by their shapes, so the description includes any that this program does not write. Of the
// outline it has only the counts, until hs_recording_outline reads the rest.
hs_status hs_recording_description(const char *path, hs_pool *pool, hs_model_description *description, hs_error *error);
hs_status hs_recording_outline(const char *path, hs_pool *pool, hs_model_description *description, hs_error *error);
// Reads each cell's material index into an array that the caller frees. *materials is null if one material fills the
// grid.
hs_status hs_recording_materials(const char *path, const hs_model_description *description, int16_t **materials,
                                 hs_error *error);

// How a result's frames are stored, and how many of the planned frames have been written.
typedef struct {
    int value_bytes;
    int64_t planned, written;
    const double *times; // one for each planned frame
} hs_frames;

hs_status hs_recording_frames(const char *path, hs_pool *pool, hs_frames *frames, hs_error *error);

typedef struct {
    float *offsets; // each cell's value minus `reference`; exactly zero only in cells without a value
    double reference, time;
    int64_t step;
    int64_t blanks; // the cells without a value
} hs_frame;

// Reads one frame of a quantity. The caller allocates frame->offsets, with one value for each cell.
hs_status hs_recording_frame(const char *path, const hs_model_description *description, int quantity, int64_t index,
                             hs_frame *frame, hs_error *error);
// Widens `range` to the solid's lowest and highest temperatures in `count` samples, from the one numbered `first`.
hs_status hs_recording_range(const char *path, int64_t first, int64_t count, double range[2], hs_error *error);

// The attribute `conductivity`: rows of a material, an axis, a temperature and the conductivity there.
typedef struct {
    double (*rows)[4];
    int64_t count; // zero in a result of an earlier release
} hs_conductivities;

hs_status hs_recording_conductivities(const char *path, hs_pool *pool, hs_conductivities *table, hs_error *error);

// Reads `count` samples, starting at the one numbered `first`. The first row of `rows` receives their times, and one
// further row follows for each of the `names`, which are paths in the group `series`.
hs_status hs_recording_series(const char *path, const char *const *names, int name_count, int64_t first, int64_t count,
                              double *rows, hs_error *error);
