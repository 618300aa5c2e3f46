// Pictures and datasets that a config names. The model is handed their readers, and so knows no file format.
#pragma once

#include "comm/slab.h"
#include "problem/problem.h"

// Arrays come from malloc, and belong to the caller. Rows run from the top of the picture.
typedef struct {
    int64_t width, height;
    uint16_t (*pixels)[4]; // red, green, blue and opacity, each from 0 to 65535
} hs_picture;

typedef struct {
    int rank;         // 1 to 3, after the choice of a frame
    int64_t cells[3]; // x first; one beyond the rank
    // The values, x fastest, of the layers under the slab's. They go round the end where its margin does.
    int64_t first_layer;
    double *values; // null if there are more than the grid has cells
} hs_dataset;

// The config's reader has seen that each file is an ordinary one. Damage is bad input, reported at `origin`.
typedef struct {
    hs_status (*picture)(const char *path, const hs_origin *origin, hs_picture *picture, hs_error *error);
    // Takes the last whole frame of a dataset that has frames. With `units` not null the values are temperatures, and
    // are converted if the dataset says that it is on the other scale.
    hs_status (*dataset)(const char *path, const char *name, const hs_slab *slab, const hs_units *units,
                         const hs_origin *origin, hs_dataset *dataset, hs_error *error);
} hs_readers;
