// Finds the stencils and cells that each probe reads, and rejects a probe that has no single temperature.
#pragma once

#include "mesh/mesh.h"

hs_status hs_probe_sites_find(hs_mesh *mesh, hs_error *error);
