// Reads a field from an HDF5 file, as hs_readers describes.
#pragma once

#include "model/raster.h"

hs_status hs_dataset_read(const char *path, const char *name, const hs_slab *slab, const hs_units *units,
                          const hs_origin *origin, hs_dataset *dataset, hs_error *error);
