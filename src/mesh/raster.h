// The interface through which the model reads the pictures and fields that a config names. The caller supplies the
// readers, so the model knows no file format.
#pragma once

#include "problem/input_field.h"
#include "problem/problem.h"

// The caller owns the pixels, which come from malloc. Rows run from the top of the picture.
typedef struct {
    int64_t width, height;
    uint16_t (*pixels)[4]; // red, green, blue and opacity, each from 0 to 65535
} hs_picture;

// Returns the colour as 0xRRGGBB.
static inline uint32_t hs_pixel_color(const uint16_t pixel[4]) {
    uint32_t color = 0;
    for (int channel = 0; channel < 3; channel++) color = color << 8 | (pixel[channel] + 128U) / 257;
    return color;
}

static inline bool hs_pixel_is_opaque(const uint16_t pixel[4]) {
    return pixel[3] > UINT16_MAX / 2;
}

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
