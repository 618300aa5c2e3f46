// A 3D model as the window's solid view needs it: a closed surface, and the blocks of cells whose values colour it. The
// feed prepares it once for each scene. After that only the blocks' values pass to the window, whatever the view.
#pragma once

#include "base/blocks.h"
#include "cell_outline.h"
#include "ghost_cells.h"

// The blocks fill the rows of a texture in the order of their numbers.
enum { HS_PART_ROW_BITS = 10, HS_MOST_PART_BLOCKS = 1 << 22, HS_MOST_BLOCKS_ALONG = 8000 };

typedef struct {
    float at[3]; // in the part's coordinates
    float material;
    float normal[3]; // outward, and of any length
} hs_part_vertex;

// The *part's coordinates* are the distances from `centre`, in units of `radius`.
typedef struct {
    hs_outline outline;       // the model's, or else the faces of its cells
    double low[3], high[3];   // the box round the solid
    double centre[3], radius; // of the sphere round that box

    // The facets that face a void. A point has a vertex for each smooth face that meets there.
    hs_part_vertex *vertices;
    int32_t (*triangles)[3];
    int64_t vertex_count, triangle_count; // zero if the model cannot be shown as a solid

    hs_blocks blocks;
    bool is_coarse;      // whether any block has more than one cell
    int texels[2];       // the size of the blocks' texture
    hs_part_cell *cells; // one for each texel; null if the blocks are coarse, or if one material fills the grid
    hs_ghost_cell *ghosts;
    int64_t ghost_count;
} hs_part;

// Leaves the part empty in 2D, and with a warning if its surface is too large. The arrays come from the pool.
hs_status hs_part_prepare(const hs_model_description *description, hs_cell_materials materials,
                          const hs_warnings *warnings, hs_pool *pool, hs_part *part, hs_error *error);

static inline double hs_part_coordinate(const hs_part *part, int axis, double position) {
    return (position - part->centre[axis]) / part->radius;
}
