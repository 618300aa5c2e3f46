#include "geometry/shape.h"

#include "geometry/shape_table.h"

#define DECLARATION(name) extern const hs_shape_type hs_##name##_shape;
#define ADDRESS(name) &hs_##name##_shape,
HS_SHAPE_TABLE(DECLARATION)
const hs_shape_type *const hs_shape_types[] = {HS_SHAPE_TABLE(ADDRESS)};

void hs_shape_find_bounds(hs_shape *shape, int axes) {
    hs_bounds own = shape->bounds = HS_UNBOUNDED;
    if (shape->type->bounds) shape->type->bounds(shape->settings, &own);
    for (int axis = 0; axis < axes; axis++) {
        shape->bounds.from[axis] = own.from[axis];
        shape->bounds.to[axis] = own.to[axis];
        shape->curved[axis] = !shape->type->is_box && (isfinite(own.from[axis]) || isfinite(own.to[axis]));
    }
}
