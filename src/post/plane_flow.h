// The heat that crosses a plane towards higher coordinates, which is all that the solid below the plane gains and does
// not store. Let v be the share of a cell's solid that lies below the plane. With each cell's balance taken for what it
// stores, that is
//
//     Σ F (v_from - v_to) + Σ Q (s - v).
//
// The first sum is over the links, which carry F watts. The second is over the patches of surface, and the sources in
// cut cells, which bring Q watts of which the share s arrives below the plane. Only cells near the plane contribute. On
// a line of the grid between whole cells, it is the solver's own flow through their faces.
#pragma once

#include "mesh/plane_shares.h"
#include "physics/snapshot.h"
#include "physics/terms.h"

// A piece of cells, whose links on one side or whose term each have a weight.
typedef struct {
    hs_term_walk at; // its term is null for links
    int64_t first_weight;
} hs_flow_piece;

// The weights of one part of a plane, which serve every frame. It starts zeroed.
typedef struct {
    HS_LIST(hs_flow_piece) pieces;
    HS_LIST(double) weights;
} hs_plane_flow;

// Returns the cells that may contribute. Along the plane's axis they may run past a periodic side.
hs_box hs_plane_flow_cells(const hs_mesh *mesh, const hs_plane *plane);
// `part` is a part of those cells that has all their layers along the plane's axis.
hs_status hs_plane_flow_create(const hs_model *model, const hs_plane *plane, hs_box part, hs_plane_flow *flow,
                               hs_error *error);
void hs_plane_flow_free(hs_plane_flow *flow);
// Gives the part's watts. The snapshot needs the temperatures of its cells and their neighbours, and this updates the
// exchanges that it uses.
hs_status hs_plane_flow_read(const hs_plane_flow *flow, hs_snapshot *snapshot, double *watts, hs_error *error);
