// Builds the mesh of a problem.
#pragma once

#include "mesh/mesh.h"

// All ranks call this together. The problem and the readers must outlive the mesh. A null `slab` means the whole grid.
// *result must be destroyed even after a failure.
hs_status hs_mesh_create(const hs_problem *problem, const hs_readers *readers, const hs_slab *slab, hs_mesh **result,
                         hs_error *error);
// The same, for a mesh that has only its grid lines and its shapes, which is enough to cast rays.
hs_status hs_mesh_create_shapes(const hs_problem *problem, const hs_readers *readers, hs_mesh **result,
                                hs_error *error);
void hs_mesh_destroy(hs_mesh *mesh); // accepts null

// Returns the bytes that one rank needs for the grid and the material index, given the number of cells on each axis.
double hs_mesh_bytes(const hs_problem *problem, const int64_t cells[3], const hs_slab *slab);
