// Finds the stencils and cells that each probe reads, and rejects a probe that has no single temperature.
#pragma once

#include "mesh/caster.h"

hs_status hs_probe_sites_find(hs_mesh *mesh, hs_error *error);
// Places any probe on a finished mesh. The site starts zeroed. Its cells go into the pool, and the caller frees its
// terms.
hs_status hs_probe_site_place(hs_caster *caster, const hs_probe *probe, hs_pool *pool, hs_probe_site *site);
