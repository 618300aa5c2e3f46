// The points of a temperature profile, each of which is read as a probe there would be.
#pragma once

#include "mesh/caster.h"

typedef struct {
    double share; // of the line's length, as it is reported
    double t;     // where it is read, which differs from that only beside a contact
    int material; // on its side of a contact; HS_VOID in a gap, and otherwise HS_UNSET
} hs_line_point;

typedef HS_LIST(hs_line_point) hs_line_points;

// Adds a point where the line meets a surface or an interface, two at a contact, and one in each layer or gap that
// would have none. The points must be in order, and stay so.
hs_status hs_line_add_interfaces(hs_caster *caster, const hs_ray *line, hs_line_points *points);

// The site starts zeroed, and stays empty in a void. The caller frees its terms.
hs_status hs_line_site_place(hs_caster *caster, const hs_ray *line, hs_line_point point, hs_pool *pool,
                             hs_probe_site *site);
