// A box with its sides along the axes.
#include "geometry/shape.h"

static void bounds(const void *settings, hs_bounds *result) {
    *result = *(const hs_bounds *)settings;
}

// Only points within the bounds are asked about.
static bool inside(const void *settings, hs_shape_query *query) {
    (void)settings, (void)query;
    return true;
}

const hs_shape_type hs_box_shape = {
    .settings = {{"from", HS_SETTING_POINT, .offset = offsetof(hs_bounds, from),
                  .unwanted_z = "the box's corners already give its z; give them two numbers each, or leave this out"},
                 {"to", HS_SETTING_POINT, .offset = offsetof(hs_bounds, to)}},
    .size = sizeof(hs_bounds),
    .bounds = bounds,
    .inside = inside,
    .is_box = true,
};
