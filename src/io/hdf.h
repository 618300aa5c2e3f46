// A thin layer over HDF5 that checks every call and owns every handle. The first failure sticks: later calls do
// nothing, and the caller looks once, at the end.
#pragma once

#include "base/error.h"

#include <hdf5.h>
#include <stdbool.h>
#include <stdint.h>

// Of results and checkpoints alike.
enum { HS_FORMAT_VERSION = 1 };
// Refuses a file of a later version.
hs_status hs_format_refuse(const hs_origin *origin, int64_t version, hs_error *error);

enum { HS_HDF_MAX_HANDLES = 32 };

typedef struct {
    hid_t file;
    bool writing, failed;
    int cause; // errno at the first failure
    int count;
    hid_t handles[HS_HDF_MAX_HANDLES];
} hs_hdf;

// Neither takes HDF5's own lock, which would shut readers out. A checksummed file guards its own metadata.
void hs_hdf_create(hs_hdf *hdf, const char *path, bool checksummed);
void hs_hdf_open(hs_hdf *hdf, const char *path);
// Returns whether all went well. A file that failed while being written stays open, since closing it can crash HDF5.
bool hs_hdf_close(hs_hdf *hdf);

// Takes the result of a call, negative on failure. Returns whether all has gone well so far.
bool hs_hdf_check(hs_hdf *hdf, int64_t result);
// Checks a new handle, and keeps it until it is released or the file is closed.
hid_t hs_hdf_hold(hs_hdf *hdf, hid_t handle);
// Closes the handles taken since `count` was `mark`.
void hs_hdf_release(hs_hdf *hdf, int mark);

// These two give held handles. A rank of zero makes a scalar.
hid_t hs_hdf_space(hs_hdf *hdf, int rank, const hsize_t *shape);
hid_t hs_hdf_text_type(hs_hdf *hdf);

// Attributes. A count of zero makes a scalar. Text must be valid UTF-8.
void hs_hdf_put(hs_hdf *hdf, hid_t object, const char *name, hid_t type, hsize_t count, const void *values);
void hs_hdf_put_text(hs_hdf *hdf, hid_t object, const char *name, const char *text);
void hs_hdf_put_fixed_text(hs_hdf *hdf, hid_t object, const char *name, const char *text); // ASCII
bool hs_hdf_has(hs_hdf *hdf, hid_t object, const char *name);
// These fail unless it has one value, and `count` of them.
void hs_hdf_get(hs_hdf *hdf, hid_t object, const char *name, hid_t type, void *value);
void hs_hdf_get_many(hs_hdf *hdf, hid_t object, const char *name, hid_t type, int count, void *values);
// From malloc; null if the attribute is missing or is not one string.
char *hs_hdf_get_text(hs_hdf *hdf, hid_t object, const char *name);

// Fails unless the dataset has this shape.
void hs_hdf_expect_shape(hs_hdf *hdf, hid_t dataset, int rank, const hsize_t *shape);
// Reads a whole dataset, and fails unless it has `count` values.
void hs_hdf_read(hs_hdf *hdf, const char *name, hid_t type, int64_t count, void *values);

// The box of `shape` that starts at the index `start`.
void hs_hdf_write_box(hs_hdf *hdf, hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *shape, int rank,
                      const void *values);
void hs_hdf_read_box(hs_hdf *hdf, hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *shape, int rank,
                     void *values);

// The largest box of at most `most` cells that follow each other in memory from the cell numbered `first`: part of a
// row, whole rows or whole layers. `start` and `shape` have z first. Returns its cells.
int64_t hs_hdf_piece(const int64_t cells[3], int64_t first, int64_t most, hsize_t start[3], hsize_t shape[3]);
