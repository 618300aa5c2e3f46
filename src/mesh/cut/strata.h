// The strata along the normal of a group of bits, for two cells' widths to each side.
#pragma once

#include "mesh/cut/cutter.h"

// A chord of the ray in one zone. Distances run along the normal, from the group's point.
typedef struct {
    double from, to;
    double normal[3]; // at `from`, pointing onwards
    int32_t zone;
    int material;
} hs_stratum;

// An HS_LIST of them.
typedef struct {
    hs_stratum *items;
    int64_t count, capacity;
    const hs_mesh *mesh;
    const hs_bit_group *group;
    double width, curvature; // the width of the group's cell along the normal
    double best;             // the highest conductivity
} hs_strata;

hs_status hs_strata_list(hs_cutter *cutter, const hs_bit_group *group, hs_strata *strata);
// Whether some strata together are thinner than a number of cells, between faces that lie across the ray.
bool hs_strata_are_thin(const hs_strata *strata, hs_range layer, double cells);
// Walks from one distance to another, with any contacts on the way. `heated` is as in hs_layer_walk.
hs_layer_walk hs_strata_walk(const hs_strata *strata, double from, double to, int32_t heated);

static inline void hs_strata_free(hs_strata *strata) {
    free(strata->items);
}

static inline double hs_strata_conductivity(const hs_strata *strata, int material) {
    return hs_normal_conductivity(strata->mesh, material, strata->group->normal);
}

// Returns the area at a distance, over that at the group.
static inline double hs_strata_spread(const hs_strata *strata, double distance) {
    return hs_layer_area(1 + strata->curvature * distance);
}

static inline void hs_strata_point(const hs_strata *strata, double distance, double point[3]) {
    for (int axis = 0; axis < 3; axis++)
        point[axis] = strata->group->point[axis] + distance * strata->group->normal[axis];
}

static const double HS_PARALLEL_STRATA = 0.8; // the least cosine between a layer's faces and the ray
