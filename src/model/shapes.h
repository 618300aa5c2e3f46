// Which cells of a row have their centres in a shape, edges included.
#pragma once

#include "model/model.h"

typedef struct {
    const hs_shape *shape;
    hs_range cells[3];  // within the shape's bounds
    hs_picture picture; // of an image shape; borrowed
    double *crossings;  // a polygon's working space, one for each corner
} hs_outline;

// Sets the bits of the row's cells that are in the shape. They all lie within outline->cells[0].
hs_status hs_shape_mark(const hs_model *model, const hs_outline *outline, int64_t row, uint64_t *bits, hs_error *error);
