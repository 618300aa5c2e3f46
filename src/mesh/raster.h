// The interface through which the mesh reads the pictures and fields that a config names. The caller supplies the
// readers, so the mesh knows no file format.
#pragma once

#include "geometry/picture.h"
#include "problem/input_field.h"
#include "problem/problem.h"

// The config reader has already checked that each path is a regular file. A damaged file is reported as bad input, at
// the setting that names it.
typedef struct {
    hs_status (*picture)(const char *path, const hs_origin *origin, hs_picture *picture, hs_error *error);
    // Adds the file's axes to `field`, which arrives as the config reader left it. The axes' arrays come from `pool`.
    hs_status (*field_axes)(const hs_value *value, hs_pool *pool, hs_input_field *field, hs_error *error);
    // Reads the values in `box`, in the file's storage order. The box is given in the file's own indices along the
    // field's axes. A missing value becomes NaN, and a temperature is converted to the user's scale.
    hs_status (*field_values)(const hs_value *value, const hs_input_field *field, hs_box box, double *values,
                              hs_error *error);
} hs_readers;
