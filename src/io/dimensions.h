// Finds which coordinate (x, y, z, radius or time) each dimension of an HDF5 dataset represents, and which dataset
// holds the coordinate's values.
#pragma once

#include "base/memory.h"
#include "io/variable.h"
#include "problem/input_field.h"

typedef struct {
    hs_coordinate coordinate; // HS_NO_COORDINATE for a spare dimension of length one
    const char *scale;        // the path of its dimension scale, or null
    const char *positions;    // the path of its coordinates, or null
    int along;                // the dimension of the `positions` dataset along which the coordinate varies
    bool is_assumed;          // `coordinate` follows only from the order of the dimensions
} hs_dimension;

// Fills in one hs_dimension for each dimension of the dataset at `path`. The strings are allocated from `pool`.
hs_status hs_dimensions_find(const hs_netcdf_variable *data, const char *path, int model_dimensions, hs_pool *pool,
                             hs_dimension *dimensions, hs_error *error);

// The last part of a dataset's path.
const char *hs_path_leaf(const char *path);
