// A polygon, which in 3D is a prism along z. It holds its edges, and what the even-odd rule puts inside them.
#include "geometry/shape.h"

#include <stdlib.h>

static void bounds(const void *settings, hs_bounds *result) {
    const hs_corners *corners = settings;
    for (int axis = 0; axis < 2; axis++) {
        result->from[axis] = result->to[axis] = corners->at[0][axis];
        for (int i = 1; i < corners->count; i++) {
            result->from[axis] = fmin(result->from[axis], corners->at[i][axis]);
            result->to[axis] = fmax(result->to[axis], corners->at[i][axis]);
        }
    }
}

// Returns the x at which a non-horizontal edge crosses height y, or the x of its nearer end if it does not reach y.
static double edge_x(const double low[2], const double high[2], double y) {
    return low[0] + (high[0] - low[0]) * fmin(fmax((y - low[1]) / (high[1] - low[1]), 0), 1);
}

// Whether the edge that ends at a corner comes within the tolerance of the query's height. If so, `near` gets that part
// of it, and `crossing` the x at which it crosses that height, or NaN. An edge includes only its lower end, so that a
// line through a corner crosses the outline the right number of times.
static inline bool meet_edge(const hs_corners *corners, int corner, const hs_shape_query *query, hs_chord *near,
                             double *crossing) {
    const double y = query->point[1], tolerance = query->tolerance[1];
    const double *a = corners->at[(corner ? corner : corners->count) - 1], *b = corners->at[corner];
    const double *low = a[1] < b[1] ? a : b, *high = a[1] < b[1] ? b : a;
    if (y < low[1] - tolerance || y > high[1] + tolerance) return false;
    const bool horizontal = low[1] == high[1];
    const double from = horizontal ? low[0] : edge_x(low, high, y - tolerance);
    const double to = horizontal ? high[0] : edge_x(low, high, y + tolerance);
    *near = (hs_chord){fmin(from, to), fmax(from, to)};
    *crossing = y >= low[1] && y < high[1] ? edge_x(low, high, y) : NAN;
    return true;
}

static bool inside(const void *settings, hs_shape_query *query) {
    const hs_corners *corners = settings;
    const double x = query->point[0], tolerance = query->tolerance[0];
    bool odd = false;
    for (int i = 0; i < corners->count; i++) {
        hs_chord near;
        double crossing;
        if (!meet_edge(corners, i, query, &near, &crossing)) continue;
        if (x >= near.from - tolerance && x <= near.to + tolerance) return true;
        odd ^= crossing < x;
    }
    return odd;
}

static hs_status chords(const void *settings, const hs_shape_query *query, hs_scanline *line) {
    const hs_corners *corners = settings;
    HS_LIST_RESERVE(line->crossings, corners->count, query->error);
    double *crossings = line->crossings.items;
    size_t count = 0;
    for (int i = 0; i < corners->count; i++) {
        hs_chord near;
        if (!meet_edge(corners, i, query, &near, &crossings[count])) continue;
        HS_LIST_PUSH(line->chords, near, query->error);
        count += !isnan(crossings[count]);
    }
    qsort(crossings, count, sizeof *crossings, hs_compare_numbers);
    for (size_t i = 0; i + 1 < count; i += 2)
        HS_LIST_PUSH(line->chords, ((hs_chord){crossings[i], crossings[i + 1]}), query->error);
    return HS_OK;
}

const hs_shape_type hs_polygon_shape = {
    .settings = {{.kind = HS_SETTING_CORNERS}},
    .size = sizeof(hs_corners),
    .bounds = bounds,
    .inside = inside,
    .chords = chords,
};
