// Places a probe that lies among cut cells: in the solid, on a surface or an interface, or in a thin layer.
#pragma once

#include "mesh/local_fit.h"

// Describes a point just inside one side of a change of material. If the other side is void, it finds the boundary
// there.
hs_status hs_point_beside(hs_caster *caster, const hs_change *change, const double point[3], bool is_after,
                          hs_fit_point *result);

// Lists the site's terms. A probe that is outside its material by less than a cell is moved onto the surface, and one
// that is further out gets no terms.
hs_status hs_cut_probe_place(hs_caster *caster, const hs_probe *probe, hs_probe_site *site);

// Fails if there is a contact between two materials on whose interface a probe lies.
hs_status hs_probe_check_contact(const hs_mesh *mesh, const hs_probe *probe, int first, int second, hs_error *error);
