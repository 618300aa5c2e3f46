// A disc, which in 3D is a cylinder along z.
#include "geometry/shape.h"

typedef struct {
    double center[2], radius;
} circle;

static void bounds(const void *settings, hs_bounds *result) {
    const circle *disc = settings;
    for (int axis = 0; axis < 2; axis++) {
        result->from[axis] = disc->center[axis] - disc->radius;
        result->to[axis] = disc->center[axis] + disc->radius;
    }
}

static bool inside(const void *settings, hs_shape_query *query) {
    const circle *disc = settings;
    const double x = hs_query_distance(query, 0, disc->center[0]), y = hs_query_distance(query, 1, disc->center[1]);
    return hypot(x, y) <= disc->radius;
}

static hs_status chords(const void *settings, const hs_shape_query *query, hs_scanline *line) {
    const circle *disc = settings;
    const double rise = hs_query_distance(query, 1, disc->center[1]);
    const double half = sqrt(fmax((disc->radius - rise) * (disc->radius + rise), 0));
    HS_LIST_PUSH(line->chords, ((hs_chord){disc->center[0] - half, disc->center[0] + half}), query->error);
    return HS_OK;
}

const hs_shape_type hs_circle_shape = {
    .settings = {{"center", HS_SETTING_FLAT_POINT, .offset = offsetof(circle, center),
                  .unwanted_z = "a circle is flat, so its centre has x and y alone. Bound it with z = [low, high], or "
                                "use `where` for a sphere"},
                 {"radius", HS_SETTING_LENGTH, .offset = offsetof(circle, radius)}},
    .size = sizeof(circle),
    .bounds = bounds,
    .inside = inside,
    .chords = chords,
};
