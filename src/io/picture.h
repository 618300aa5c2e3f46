// Reads PNG and PGM pictures, and writes PNG.
#pragma once

#include "mesh/raster.h"

// Reads a PNG or PGM, with its values as they are stored: no gamma or colour profile is applied.
hs_status hs_picture_read(const char *path, const hs_origin *origin, hs_picture *picture, hs_error *error);
// Writes 0xAARRGGBB pixels as a PNG. `stride` is the number of bytes in a row, negated if the bottom row comes first.
// Returns zero on success, and otherwise an errno.
int hs_picture_write(const char *path, const uint32_t *pixels, int width, int height, int stride);
