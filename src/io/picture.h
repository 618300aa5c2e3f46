// Reads a PNG or PGM picture, with its values as they are stored: no gamma or colour profile is applied.
#pragma once

#include "model/raster.h"

hs_status hs_picture_read(const char *path, const hs_origin *origin, hs_picture *picture, hs_error *error);
