// The shape of a region.
#pragma once

#include "problem/value.h"

// Closed bounds with from <= to. An axis without bounds, such as z in 2D, runs from minus to plus infinity.
typedef struct {
    double from[3], to[3];
} hs_bounds;

typedef enum { HS_SHAPE_BOX, HS_SHAPE_CIRCLE, HS_SHAPE_POLYGON, HS_SHAPE_WHERE, HS_SHAPE_IMAGE } hs_shape_kind;

typedef struct {
    hs_shape_kind kind;
    hs_origin origin;
    hs_bounds bounds; // the box itself, or the bounding box of a circle or polygon, and any `z`
    double center[2], radius;
    const double (*corners)[2];
    int corner_count;
    hs_value where; // the shape is wherever this is not zero
    const char *file;
    uint32_t color; // 0xRRGGBB
} hs_shape;
