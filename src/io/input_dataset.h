// Reads an input field from an HDF5 or netCDF-4 file. The functions' contracts are described at hs_readers.
#pragma once

#include "mesh/raster.h"

hs_status hs_input_dataset_read_axes(const hs_value *value, hs_pool *pool, hs_input_field *field, hs_error *error);
hs_status hs_input_dataset_read_values(const hs_value *value, const hs_input_field *field, hs_box box, double *values,
                                       hs_error *error);
