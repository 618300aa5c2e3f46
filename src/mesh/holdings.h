// Where the solid of the cut cells lies, and which cells hold it. A load is integrated over the solid in the cell where
// it lies, its *origin*, and the heat goes to the holders in proportion to the volumes that they hold.
#pragma once

#include "mesh/cut/bundle.h"

// Chooses among the solid zones: those of a region, or on a plate those whose face on one side has a boundary.
typedef struct {
    int region; // or HS_UNSET for the whole solid
    int side;   // HS_UNSET, or that of the plate
    int boundary;
} hs_zone_choice;

hs_status hs_zone_is_chosen(hs_caster *caster, hs_zone_choice choice, int32_t zone, bool *chosen);

// The chosen solid of one owner (mesh/zones.h) that a cut cell holds from one origin.
typedef struct {
    int64_t origin, holder;
    double volume;
    double share; // of all that the cells hold of that owner from that origin
    int32_t owner;
    double anchor[3]; // of the holder
} hs_holding;

typedef HS_LIST(hs_holding) hs_holdings;

// Lists the holdings of all ranks whose origins lie in a box of cells, by origin, owner and holder. A cut cell that
// lies in the chosen solid has a holding from itself, even if that is empty. All ranks must call this together.
hs_status hs_holdings_list(const hs_mesh *mesh, hs_zone_choice choice, const hs_box *cells, hs_holdings *holdings,
                           hs_error *error);
// Counts the holdings, from number `first` on, that have its origin.
int64_t hs_holdings_from_origin(const hs_holdings *holdings, int64_t first);

// A chord of a ray along an axis, as wide as the ray's strips.
typedef struct {
    hs_bounds box;
    double volume;
    int32_t owner;
} hs_solid_box;

// Describes the solid of one cell after another as boxes.
typedef struct {
    hs_cutter cutter;
    HS_LIST(hs_solid_box) boxes;
    int axis;      // of the rays
    bool is_exact; // whether the solid's surface in the cell is square to the axes, as the boxes are
    hs_bundle bundle;
} hs_boxer;

hs_boxer hs_boxer_start(const hs_mesh *mesh, hs_error *error);
void hs_boxer_free(hs_boxer *boxer);
// Finds the boxes of the chosen solid in the origin of some holdings. Where it is curved, they are at most 1 / `strips`
// of the cell wide. `steep_axis` is HS_UNSET, or the axis along which a load changes so steeply that even a corner of
// void in a cell that counts as whole would matter.
hs_status hs_boxer_find(hs_boxer *boxer, hs_zone_choice choice, const hs_holding *holdings, int64_t count, int strips,
                        int steep_axis);

// Runs the next statement for each `item` among the boxes of one owner.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is the name of the loop's variable
#define HS_EACH_BOX(item, boxer, of_owner)                                                                             \
    for (const hs_solid_box *item = (boxer)->boxes.items; item != (boxer)->boxes.items + (boxer)->boxes.count; item++) \
        if (item->owner == (of_owner))
// NOLINTEND(bugprone-macro-parentheses)

// The bounds of a box of cells. In 2D they have no thickness.
hs_bounds hs_bounds_of_cells(const hs_grid *grid, const hs_box *cells);
hs_bounds hs_bounds_of_cell(const hs_grid *grid, hs_index cell);
