// Shapes, which know nothing of the grid. Each type of shape is one file, listed in meson.build. Lengths are in metres.
// A shape is closed: a point on its edge, or within the query's tolerance of it, is inside.
#pragma once

#include "base/memory.h"
#include "geometry/picture.h"

#include <math.h>

// Closed bounds with from <= to. An axis without bounds, such as z in 2D, runs from minus to plus infinity.
typedef struct {
    double from[3], to[3];
} hs_bounds;

#define HS_UNBOUNDED ((hs_bounds){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}})

typedef struct {
    double (*at)[2];
    int count;
} hs_corners;

// What a setting holds, and the C type in which the config reader stores it.
typedef enum {
    HS_SETTING_POINT = 1,  // double[3]: a number for each axis of the model, so that z is zero in 2D
    HS_SETTING_FLAT_POINT, // double[2]: x and y
    HS_SETTING_LENGTH,     // double: above zero
    HS_SETTING_CORNERS,    // hs_corners: three or more flat points
    HS_SETTING_CONDITION,  // hs_shape_condition: an expression of position
    HS_SETTING_COLOR,      // uint32_t: 0xRRGGBB
    HS_SETTING_PICTURE,    // nothing: the picture in this file arrives with each query
} hs_setting_kind;

typedef struct {
    const char *name; // null if the shape has this one value in place of a group, as in where = "x < 1"
    hs_setting_kind kind;
    size_t offset;          // in the type's struct of settings
    const char *unwanted_z; // optional: the message for a point in a 3D model that has three numbers but needs two
} hs_shape_setting;

// A point at which a shape is examined.
typedef struct {
    double point[3], tolerance[3];
    const hs_placed_picture *picture;
    hs_status status; // `inside` sets this and the error if it cannot answer
    hs_error *error;
} hs_shape_query;

// Returns the distance along an axis from the query's point to a position, less the tolerance.
static inline double hs_query_distance(const hs_shape_query *query, int axis, double position) {
    return fmax(fabs(query->point[axis] - position) - query->tolerance[axis], 0);
}

typedef struct {
    bool (*holds)(const void *context, hs_shape_query *query);
    const void *context;
} hs_shape_condition;

typedef struct {
    double from, to;
} hs_chord;

// The parts of a line along x that lie in a shape. Their ends are not yet widened by the tolerance along x.
typedef struct {
    HS_LIST(hs_chord) chords;  // in any order; they may overlap
    HS_LIST(double) crossings; // working space
} hs_scanline;

enum { HS_MAX_SHAPE_SETTINGS = 8 };

// The functions receive a struct of `size` bytes, which holds the settings. The mesh asks only about points within
// the shape's bounds, which is how a region's `z` cuts any shape short.
typedef struct {
    hs_shape_setting settings[HS_MAX_SHAPE_SETTINGS]; // all are required
    size_t size;
    // Narrows `bounds`, which arrives unbounded. A flat shape leaves z alone. If this is null, the mesh examines every
    // cell and finds the bounds from those that are inside.
    void (*bounds)(const void *settings, hs_bounds *bounds);
    bool (*inside)(const void *settings, hs_shape_query *query);
    // Optional. Adds the chords of the line along x through the query's point. With it, the work of meshing follows the
    // shape's outline rather than its area.
    hs_status (*chords)(const void *settings, const hs_shape_query *query, hs_scanline *line);
    bool is_box;           // whether the shape fills its bounds
    const char *why_empty; // optional: the likely cause, if a region of this shape gets no cells
} hs_shape_type;

typedef struct {
    const hs_shape_type *type;
    const void *settings;
    const char *picture_file; // null if it has none
    hs_origin origin;
    hs_bounds bounds; // those of the type, cut to any `z`
    bool curved[3];   // whether the bounds along an axis enclose a curved or sloping outline, rather than being faces
} hs_shape;

// The types, in the order of HS_SHAPE_NAMES in the generated header geometry/shape_table.h.
extern const hs_shape_type *const hs_shape_types[];

// Sets `bounds` and `curved` from the settings. The shape is unbounded beyond the first `axes` axes.
void hs_shape_find_bounds(hs_shape *shape, int axes);
