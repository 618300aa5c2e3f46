// What the mesh knows of the cells near an outline that does not follow the grid's lines. mesh/cut/cutter.h gives the
// method. Every cell is still of one material, and is linked only to its neighbours across its faces.
#pragma once

#include "mesh/zones.h"

// A part of one zone that a cut cell holds. It may lie in a neighbouring cell.
typedef struct {
    double volume;
    int32_t zone;
    int8_t from[3]; // the cell in which it lies, counted from the one that holds it
} hs_portion;

// A cell that holds anything other than its own whole volume of one zone, or that is mixed.
typedef struct {
    int64_t cell;
    // The volume of the cell's material that has the heat capacity of all its solid portions.
    double storage;
    double anchor[3]; // its centre, or if that is not in its material, a point near the centre that is
    int32_t zone;     // at the anchor
    int32_t first_portion, portion_count;
    float solid_share; // the part of the cell's own volume that is solid
    // Whether a change of material, or the edge of a boundary, passes through the cell. If so, the surface in it and on
    // both sides of its faces is in cut patches.
    bool is_mixed;
    bool is_shallow; // whether a surface is so near that the cell's temperature is not the one at its centre
    // Whether it has so little of its material that its temperature says nothing of its region's extremes: it is a
    // sliver at an interface, or a cell of a layer that is thinner than it. This is set only in the cells that the rank
    // owns.
    bool is_scrap;
} hs_cut_cell;

// What the heat that is made in a thin layer adds to a temperature, as mesh/layer_heating.h derives it.
typedef struct {
    double per_density; // K per W/m³
    int32_t zone;       // whose sources give that density
} hs_layer_rise;

// A parallelogram of the true surface.
typedef struct {
    double centre[3], edges[2][3];
    double weight; // its share of a mean over the patch
    bool is_lit;   // a beam reaches it, and its edges run along x and y as seen from above
} hs_facet;

// A piece of the true surface, and its resistance to a cell's centre, which is length / k + barrier.
typedef struct {
    double area;
    double length, barrier;
    double foot[3];   // where the normal through the cell's centre meets the surface
    double normal[3]; // outward
    int32_t axis;     // of the conductivity k
    // The surface that it stands for, if its boundary's flux depends on position, or else the part that a beam reaches.
    // A face of a plate has no facets, but lies over the cell's portions.
    int32_t first_facet, facet_count;
    double share;       // of those facets' area that is the patch's
    int32_t zone;       // just under the surface; it is not set on a face of a plate
    hs_layer_rise rise; // of the surface above the cell, if a heated coat lies between them and no heat leaves
} hs_cut_patch;

// A portion of a thin layer, whose temperature is not that of the cell that holds it, but lies between those at two
// ends. A piece without a volume is a point of an interface.
typedef struct {
    int64_t holder;
    double volume;
    int32_t zone;
    int64_t cells[2];                  // at the ends
    int32_t patches[2];                // the cut patch whose surface is the end, or HS_UNSET for the cell itself
    double mean, faces[2];             // the shares of the way from the first end to the second
    double points[2][3];               // on the two faces
    hs_layer_rise rises[3], mean_rise; // at the first face, in the middle and at the second face, and over the volume
} hs_layer_piece;

// The lists cover the cells that this rank holds, in the order of their numbers.
typedef struct {
    HS_LIST(hs_cut_cell) cells;
    HS_LIST(hs_portion) portions;
    HS_LIST(hs_cut_link) links;
    HS_LIST(hs_cut_patch) patches;
    HS_LIST(hs_facet) facets;
    HS_LIST(hs_layer_piece) layers; // only of the cells that the rank owns
    int32_t *row_cells, *row_links; // for each row of the grid and one more, where its part of the list starts
} hs_cuts;
