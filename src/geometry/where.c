// The points at which a condition holds.
#include "geometry/shape.h"

static bool inside(const void *settings, hs_shape_query *query) {
    const hs_shape_condition *condition = settings;
    return condition->holds(condition->context, query);
}

const hs_shape_type hs_where_shape = {
    .settings = {{.kind = HS_SETTING_CONDITION}},
    .size = sizeof(hs_shape_condition),
    .inside = inside,
};
