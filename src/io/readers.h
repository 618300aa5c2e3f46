// The readers of the pictures and fields that a config may name.
#pragma once

#include "mesh/raster.h"

const hs_readers *hs_io_readers(void);
