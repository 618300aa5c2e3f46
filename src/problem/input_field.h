// Describes a spatial field in an input file: its array of values, and what the file says about their positions.
#pragma once

#include "problem/conversion.h"

#include <stdint.h>

typedef enum { HS_FILE_HDF5, HS_FILE_NPY, HS_FILE_CSV } hs_field_format;

typedef enum {
    HS_PLACED_EVENLY,         // in equal cells over the domain, or over the field's region
    HS_PLACED_BY_CELL,        // one value for each cell of the grid
    HS_PLACED_BY_COORDINATES, // at `points`, or between `edges`
} hs_field_placement;

enum { HS_NO_DIMENSION = -1 };

typedef struct {
    hs_field_placement placement;
    int64_t count;
    int dimension;   // the dimension of the stored array that runs along this axis; the last one varies fastest
    bool descending; // the array starts at the highest coordinate
    bool has_unit;   // the file names the unit of its coordinates
    // The coordinates in metres, in ascending order: `count` points and `count` + 1 edges. Either may be null.
    double *points, *edges;
    // The name of a coordinate that is not x, y or z, such as "lat", or null. Its `points` are then as the file has
    // them, and serve only to check that the values can be taken cell by cell.
    const char *other_name;
} hs_field_axis;

// An axis that the file lacks. The field is then the same all along it.
#define HS_ABSENT_AXIS ((hs_field_axis){.count = 1, .dimension = HS_NO_DIMENSION})

typedef struct hs_input_field {
    hs_field_format format;
    const char *name;      // for messages: the file, and the dataset in it
    hs_field_axis axes[3]; // those that the file calls x (or r), y and z
    bool x_is_radius;
    int time_dimension; // the dimension of an HDF5 dataset that is time, or HS_NO_DIMENSION
    int64_t frame;      // the index to read along the time dimension
    bool times_descend; // the latest frame is the first in the file
    // set for a CSV file, which is read whole with the config; other formats are read in parts
    const double *values;
} hs_input_field;

// The first three are also the numbers of the axes.
typedef enum {
    HS_COORDINATE_X,
    HS_COORDINATE_Y,
    HS_COORDINATE_Z,
    HS_COORDINATE_RADIUS,
    HS_COORDINATE_TIME,
    HS_NO_COORDINATE
} hs_coordinate;

static inline int hs_coordinate_axis(hs_coordinate coordinate) {
    return coordinate == HS_COORDINATE_RADIUS ? 0 : (int)coordinate;
}

// The coordinate and unit in a name such as "X", "y_coord" or "z (mm)". The unit is empty if the name gives none.
typedef struct {
    hs_coordinate coordinate;
    char unit[32];
} hs_coordinate_name;

hs_coordinate_name hs_coordinate_name_read(const char *name);

#define HS_REJECT_UNKNOWN_AXIS(error, origin, field_name, axis_name)                                                   \
    HS_REJECT(                                                                                                         \
        error, origin,                                                                                                 \
        "%s has an axis \"%.100s\", and does not say whether that is x, y, z or the time; rename it, or take one "     \
        "index along it. Under another name, its coordinates must rise in step with the grid's cells",                 \
        field_name, axis_name)

// Reverses the numbers if they descend. Returns false unless they are finite and strictly monotonic.
bool hs_coordinates_make_ascending(double *numbers, int64_t count, bool *were_descending);

// Reads a text that holds only a unit, such as an HDF5 attribute. If it is not a unit of `quantity`, the conversion is
// that of the config's own units.
hs_status hs_field_unit_read(hs_converter *converter, const char *text, hs_quantity_kind quantity, hs_unit *unit,
                             hs_error *error);
#define HS_REJECT_FIELD_UNIT(error, what, text, quantity)                                                              \
    HS_REJECT(error, NULL, "the unit of %.200s is \"%.100s\", but it must be %s", what, text,                          \
              hs_quantity_description(quantity))

// Converts coordinates to metres from the unit in `text`, or from the config's length unit if `text` is empty. `what`
// names the coordinates in messages.
hs_status hs_coordinates_to_si(double *numbers, int64_t count, const char *text, hs_converter *converter,
                               const char *what, hs_error *error);
