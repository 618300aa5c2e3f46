// Lists the patches of surface. Each exposed face of the solid belongs to the last boundary that names it.
#pragma once

#include "mesh/mesh.h"

hs_status hs_patches_list(hs_mesh *mesh, hs_error *error);

// Returns the first of some patches of the cells' row that touches those cells, or among.high if none does.
int64_t hs_patch_next(const hs_mesh *mesh, hs_range among, hs_span cells);
