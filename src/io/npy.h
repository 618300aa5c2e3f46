// Reads an input field from a NumPy .npy file. The functions' contracts are described at hs_readers.
#pragma once

#include "mesh/raster.h"

hs_status hs_npy_read_axes(const hs_value *value, hs_input_field *field, hs_error *error);
hs_status hs_npy_read_values(const hs_value *value, const hs_input_field *field, hs_box box, double *values,
                             hs_error *error);
