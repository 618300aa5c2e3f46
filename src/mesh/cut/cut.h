// Cuts the shapes into the grid's cells.
#pragma once

#include "mesh/mesh.h"

// A cut surface acts on cells that lie at least this share of their width behind it.
#define HS_LEAST_DEPTH 0.4

// Fills in mesh->cuts, and lists the cut patches in mesh->patches, in the order of their cells.
hs_status hs_mesh_cut(hs_mesh *mesh, hs_error *error);
