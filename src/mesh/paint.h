// Rasterises the regions onto the grid, which gives each cell its material and each region its cells.
#pragma once

#include "mesh/mesh.h"

// Whether the grid may hold anything but the domain's own solid material.
bool hs_paint_needs_owners(const hs_problem *problem);
hs_status hs_paint_regions(hs_mesh *mesh, hs_error *error);
