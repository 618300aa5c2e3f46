// Warns of layers whose thickness a uniform grid changes: boxes, the z extents of flat shapes, and the gaps between
// the sides of boxes.
#pragma once

#include "mesh/mesh.h"
#include "post/warning_counter.h"

hs_status hs_diagnose_layers(const hs_mesh *mesh, hs_warning_counter *tally, hs_error *error);
