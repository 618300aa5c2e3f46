// How a plane divides the solid that a cell holds, and the patches of surface that it has. A cut cell's solid and its
// patches may lie in the neighbouring cells, so these shares are found by rays through the true shapes.
#pragma once

#include "mesh/holdings.h"

// A plane across an axis, and the box of it that counts. The box has no bounds along that axis.
typedef struct {
    int axis;
    double position;
    hs_bounds within;
} hs_plane;

// The shares of a volume or an area that lie below the plane, in line with its box, and both.
typedef struct {
    double below, in_line, both;
} hs_plane_shares;

// Nothing that a cell holds lies more than this many cells from it.
enum { HS_PLANE_REACH = 3 };

// Gives the shares of the chosen solid in a cell. `in_line` weighs each material by its conductivity across the plane,
// as the heat that crosses it does.
hs_status hs_plane_divide_solid(hs_boxer *boxer, const hs_plane *plane, hs_zone_choice choice, hs_index cell,
                                hs_plane_shares *shares);
// Gives the shares of a patch at one of its cells. A surface that lies in the plane counts as just outside the solid,
// so the heat through it crosses the plane.
hs_status hs_plane_divide_patch(hs_boxer *boxer, const hs_plane *plane, const hs_patch *patch, hs_index cell,
                                hs_plane_shares *shares);
