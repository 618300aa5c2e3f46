#include "io/input_dataset.h"

#include "base/search.h"
#include "io/dimensions.h"
#include "problem/heading.h"

#include <glib.h>
#include <math.h>

typedef struct {
    const hs_value *value;
    hs_pool *pool;
    hs_converter converter;
    hs_hdf hdf;
    hs_netcdf_variable data;
    hs_dimension dimensions[H5S_MAX_RANK];
} dataset_reader;

static void release(dataset_reader *s) {
    hs_hdf_close(&s->hdf);
    hs_converter_free(&s->converter);
}

enum { LISTED_BYTES = 300 };

static herr_t list_name(hid_t group, const char *name, const H5L_info_t *link, void *names) {
    (void)group, (void)link;
    GString *list = names;
    const bool full = list->len > LISTED_BYTES;
    g_string_append_printf(list, "%s%.100s", list->len ? ", " : "", full ? "..." : name);
    return full;
}

static hs_status open_dataset(dataset_reader *s, const hs_input_field *field, hs_error *error) {
    hs_hdf *hdf = &s->hdf;
    const char *path = s->value->file;
    hs_hdf_open(hdf, path);
    if (hdf->failed)
        return HS_REJECT(error, NULL,
                         "%s is not an HDF5 file, or is damaged. A field may also be a .npy file, or text in a file "
                         "whose name ends in .csv",
                         path);
    if (!hs_netcdf_variable_open(hdf, s->value->dataset, field->name, &s->data)) {
        g_autoptr(GString) names = g_string_new(NULL);
        hs_hdf_check(hdf, H5Literate(hdf->file, H5_INDEX_NAME, H5_ITER_INC, NULL, list_name, names));
        return HS_REJECT(error, NULL, "%s has no dataset \"%s\"; it holds %s", path, s->value->dataset,
                         names->len ? names->str : "nothing");
    }
    HS_TRY(hs_netcdf_variable_check(&s->data, error));
    if (!s->data.is_numeric) return HS_REJECT(error, NULL, "%s does not hold real numbers", field->name);
    for (int i = 0; i < s->data.rank; i++)
        if (s->data.shape[i] == 0) return HS_REJECT(error, NULL, "%s is empty", field->name);
    return HS_OK;
}

// Opens a dataset of coordinates, whose handle stays open with the file. If there is no such dataset, the rank of
// `list` is zero.
static hs_status open_coordinates(dataset_reader *s, const char *path, hs_netcdf_variable *list, hs_error *error) {
    const char *name = hs_pool_print(s->pool, "the coordinate \"%s\" in %s", hs_path_leaf(path), s->value->file);
    if (!name) return HS_OUT_OF_MEMORY(error);
    hs_netcdf_variable_open(&s->hdf, path, name, list);
    for (int i = 0; i < list->rank; i++)
        if (list->shape[i] == 0 || list->shape[i] > HS_MAX_AXIS_CELLS + 1)
            return HS_REJECT(error, NULL, "%s must have from 1 to %d values", name, HS_MAX_AXIS_CELLS);
    return HS_OK;
}

// Reads all the values along one dimension, starting at the index `start`. The array that it allocates has room for one
// more value.
static hs_status read_line(dataset_reader *s, const hs_netcdf_variable *list, int along, const hsize_t *start,
                           double **numbers, hs_error *error) {
    hsize_t shape[H5S_MAX_RANK];
    for (int i = 0; i < list->rank; i++) shape[i] = i == along ? list->shape[i] : 1;
    HS_POOL_NEW(s->pool, *numbers, shape[along] + 1, error);
    return hs_netcdf_variable_read(list, start, shape, *numbers, error);
}

static const hsize_t ZERO_INDEX[H5S_MAX_RANK] = {0};

// Converts positions to metres and puts them in ascending order. `unit` applies unless the dataset has its own "units"
// attribute.
static hs_status normalise_positions(dataset_reader *s, const hs_netcdf_variable *list, const char *unit,
                                     double *numbers, int64_t count, bool *were_descending, hs_error *error) {
    const hs_attribute own = hs_netcdf_variable_unit(list);
    HS_TRY(hs_coordinates_to_si(numbers, count, *own.text ? own.text : unit, &s->converter, list->name, error));
    if (hs_coordinates_make_ascending(numbers, count, were_descending)) return HS_OK;
    return HS_REJECT(error, NULL,
                     "%s must rise or fall from each value to the next, with none missing; sort the field by it",
                     list->name);
}

// Under the CF conventions, a bounds dataset holds two bounds for each cell. This converts n such pairs to n + 1 edges,
// keeping the order of the cells.
static hs_status read_bounds(dataset_reader *s, const hs_netcdf_variable *list, double **edges, hs_error *error) {
    double *others = NULL;
    HS_TRY(read_line(s, list, 0, ZERO_INDEX, edges, error));
    HS_TRY(read_line(s, list, 0, (hsize_t[]){0, 1}, &others, error));
    const hsize_t count = list->shape[0];
    const bool descends = (*edges)[count - 1] < (*edges)[0];
    const double last = (descends ? fmin : fmax)((*edges)[count - 1], others[count - 1]);
    for (hsize_t i = 0; i < count; i++) (*edges)[i] = (descends ? fmax : fmin)((*edges)[i], others[i]);
    (*edges)[count] = last;
    return HS_OK;
}

// Returns the consecutive edges that enclose the axis's points, one point in each cell, or null if there are none. The
// check is needed because a result that was cropped or shifted in xarray still has all of its original edges.
static double *edges_around(double *edges, int64_t count, const hs_field_axis *axis) {
    const int64_t first = hs_count_below(edges + 1, count - 1, axis->points[0]);
    if (first + axis->count >= count) return NULL;
    for (int64_t i = 0; i < axis->count; i++)
        if (axis->points[i] < edges[first + i] || axis->points[i] > edges[first + i + 1]) return NULL;
    return edges + first;
}

// Reads the cell edges, if the file has them. They are in the dataset that the "bounds" attribute names or, without
// that attribute, in NAME_edges, as in heatsim's own results.
static hs_status read_edges(dataset_reader *s, const char *path, const hs_netcdf_variable *points, const char *unit,
                            hs_field_axis *axis, hs_error *error) {
    const hs_attribute bounds = hs_netcdf_variable_attribute(points, "bounds");
    g_autofree char *edges_path = *bounds.text
                                      ? g_strdup_printf("%.*s%s", (int)(hs_path_leaf(path) - path), path, bounds.text)
                                      : g_strconcat(path, "_edges", NULL);
    hs_netcdf_variable list;
    HS_TRY(open_coordinates(s, edges_path, &list, error));
    const bool has_pairs = list.rank == 2 && list.shape[1] == 2;
    if (list.rank != 1 && !has_pairs) return HS_OK;
    const int64_t count = (int64_t)list.shape[0] + has_pairs;
    double *edges = NULL;
    bool descending = false;
    HS_TRY(has_pairs ? read_bounds(s, &list, &edges, error) : read_line(s, &list, 0, ZERO_INDEX, &edges, error));
    HS_TRY(normalise_positions(s, &list, unit, edges, count, &descending, error));
    axis->edges = edges_around(edges, count, axis);
    return HS_OK;
}

static hs_status read_positions(dataset_reader *s, const hs_dimension *dimension, hs_field_axis *axis,
                                hs_error *error) {
    hs_netcdf_variable list;
    HS_TRY(open_coordinates(s, dimension->positions, &list, error));
    const int64_t count = list.rank > dimension->along ? (int64_t)list.shape[dimension->along] : 0;
    if (count != axis->count && count - 1 != axis->count)
        return HS_REJECT(error, NULL, "%s does not have a value for each index of its axis", list.name);
    hs_attribute unit = hs_netcdf_variable_unit(&list);
    if (!*unit.text)
        g_strlcpy(unit.text, hs_coordinate_name_read(hs_path_leaf(dimension->positions)).unit, sizeof unit.text);
    double *numbers = NULL;
    HS_TRY(read_line(s, &list, dimension->along, ZERO_INDEX, &numbers, error));
    HS_TRY(normalise_positions(s, &list, unit.text, numbers, count, &axis->descending, error));
    axis->placement = HS_PLACED_BY_COORDINATES;
    axis->has_unit = *unit.text;
    *(count == axis->count ? &axis->points : &axis->edges) = numbers;
    return axis->edges ? HS_OK : read_edges(s, dimension->positions, &list, unit.text, axis, error);
}

// Reads coordinates that are not named x, y or z. They are rejected if their name suggests another axis than their
// place among the dimensions does, as in (lon, lat).
static hs_status read_other_positions(dataset_reader *s, const hs_dimension *dimension, hs_field_axis *axis,
                                      hs_error *error) {
    const char *name = axis->other_name = hs_path_leaf(dimension->positions);
    const char *of_other_axis = dimension->coordinate == HS_COORDINATE_X
                                    ? "row rows lat latitude north northing height"
                                    : "col cols column columns lon long longitude east easting width";
    hs_netcdf_variable list;
    HS_TRY(open_coordinates(s, dimension->positions, &list, error));
    if (!list.is_numeric || list.rank != 1 || (int64_t)list.shape[0] != axis->count ||
        (s->data.rank > 1 && hs_heading_has_word(name, of_other_axis)))
        return HS_REJECT_UNKNOWN_AXIS(error, NULL, s->data.name, name);
    return read_line(s, &list, 0, ZERO_INDEX, &axis->points, error);
}

// Chooses the latest frame. That is the last one in the file, or the first if the times decrease.
static hs_status choose_frame(dataset_reader *s, int index, hs_input_field *field, hs_error *error) {
    const hs_dimension *dimension = &s->dimensions[index];
    field->time_dimension = index;
    field->frame = (int64_t)MIN(s->data.shape[index], INT64_MAX) - 1;
    hs_netcdf_variable list;
    if (!dimension->positions || !hs_netcdf_variable_open(&s->hdf, dimension->positions, s->data.name, &list))
        return HS_OK;
    if (!list.is_numeric || list.rank != 1 || list.shape[0] != s->data.shape[index]) return HS_OK;
    double first = 0, last = 0;
    HS_TRY(hs_netcdf_variable_read(&list, ZERO_INDEX, &(hsize_t){1}, &first, error));
    HS_TRY(hs_netcdf_variable_read(&list, &(hsize_t){list.shape[0] - 1}, &(hsize_t){1}, &last, error));
    field->times_descend = last < first;
    if (field->times_descend) field->frame = 0;
    return HS_OK;
}

static hs_status read_dimension(dataset_reader *s, int index, hs_input_field *field, hs_error *error) {
    const hs_dimension *dimension = &s->dimensions[index];
    if (dimension->coordinate == HS_NO_COORDINATE) return HS_OK;
    HS_HDF_SCOPE(&s->hdf);
    if (dimension->coordinate == HS_COORDINATE_TIME) return choose_frame(s, index, field, error);
    hs_field_axis *axis = &field->axes[hs_coordinate_axis(dimension->coordinate)];
    field->x_is_radius |= dimension->coordinate == HS_COORDINATE_RADIUS;
    *axis = (hs_field_axis){.count = (int64_t)MIN(s->data.shape[index], INT64_MAX), .dimension = index};
    if (!dimension->positions) return HS_OK;
    return (dimension->is_assumed ? read_other_positions : read_positions)(s, dimension, axis, error);
}

// An axis without coordinates must have one value for each cell of the model. As an exception, if another axis has
// coordinates, a single value applies along the whole axis.
static void place_by_cell(hs_input_field *field) {
    bool has_coordinates = false;
    for (int i = 0; i < 3; i++) has_coordinates |= field->axes[i].placement == HS_PLACED_BY_COORDINATES;
    for (hs_field_axis *axis = field->axes; axis < field->axes + 3; axis++)
        if (axis->placement != HS_PLACED_BY_COORDINATES && (axis->count > 1 || !has_coordinates))
            axis->placement = HS_PLACED_BY_CELL;
}

// Applies the extra rules for an input file that is a heatsim result. It may be unfinished, so only the frames that it
// counts as written are used.
static hs_status check_result(dataset_reader *s, hs_input_field *field, hs_error *error) {
    hs_hdf *hdf = &s->hdf;
    int64_t version = 0;
    hs_hdf_get(hdf, hdf->file, "format_version", H5T_NATIVE_INT64, &version);
    if (version > HS_FORMAT_VERSION) return hs_format_refuse(&(hs_origin){.file = s->value->file}, version, error);
    // A 2D model may be a section through any shape, so its result is not extruded to fill a 3D model.
    if (field->axes[2].dimension == HS_NO_DIMENSION) field->axes[2].placement = HS_PLACED_BY_CELL;
    const htri_t is_counted = H5Lexists(hdf->file, "frames_written", H5P_DEFAULT);
    if (!hs_hdf_check(hdf, is_counted) || !is_counted || field->time_dimension == HS_NO_DIMENSION) return HS_OK;
    // A copy that xarray has cut down to a few frames still has the original's frames_written, which is then too large.
    int64_t written = INT64_MAX;
    hs_hdf_read(hdf, "frames_written", H5T_NATIVE_INT64, 1, &written);
    if (written < 1) return HS_REJECT(error, NULL, "%s has no whole frame", field->name);
    field->frame = MIN(field->frame, written - 1);
    return HS_OK;
}

hs_status hs_input_dataset_read_axes(const hs_value *value, hs_pool *pool, hs_input_field *field, hs_error *error) {
    HS_SCOPED(release) dataset_reader s = {.value = value, .pool = pool, .converter = {.units = value->units}};
    HS_TRY(open_dataset(&s, field, error));
    HS_TRY(hs_dimensions_find(&s.data, value->dataset, value->dimensions, pool, s.dimensions, error));
    for (int i = 0; i < s.data.rank; i++) HS_TRY(read_dimension(&s, i, field, error));
    place_by_cell(field);
    if (hs_hdf_has(&s.hdf, s.hdf.file, "heatsim_version")) HS_TRY(check_result(&s, field, error));
    return hs_netcdf_variable_check(&s.data, error);
}

hs_status hs_input_dataset_read_values(const hs_value *value, const hs_input_field *field, hs_box box, double *values,
                                       hs_error *error) {
    HS_SCOPED(release) dataset_reader s = {.value = value, .converter = {.units = value->units}};
    HS_TRY(open_dataset(&s, field, error));
    hsize_t start[H5S_MAX_RANK], shape[H5S_MAX_RANK];
    for (int i = 0; i < s.data.rank; i++) {
        start[i] = i == field->time_dimension ? (hsize_t)field->frame : 0;
        shape[i] = 1;
    }
    for (int axis = 0; axis < 3; axis++) {
        const int dimension = field->axes[axis].dimension;
        if (dimension == HS_NO_DIMENSION) continue;
        start[dimension] = (hsize_t)box.low[axis];
        shape[dimension] = (hsize_t)(box.high[axis] - box.low[axis]);
    }
    HS_TRY(hs_netcdf_variable_read(&s.data, start, shape, values, error));
    if (!value->is_temperature) return HS_OK;
    const hs_attribute text = hs_netcdf_variable_unit(&s.data);
    hs_unit unit;
    HS_TRY(hs_field_unit_read(&s.converter, text.text, HS_TEMPERATURE, &unit, error));
    if (unit.fit == HS_WRONG_UNIT || unit.fit == HS_AMBIGUOUS_UNIT)
        return HS_REJECT_FIELD_UNIT(error, field->name, text.text, HS_TEMPERATURE);
    if (!*text.text) { // a description such as "Temperature (K)" may name the unit instead
        const hs_attribute description = hs_netcdf_variable_attribute(&s.data, "long_name");
        HS_TRY(hs_field_unit_read(&s.converter, description.text, HS_TEMPERATURE, &unit, error));
    }
    int64_t count = 1;
    for (int axis = 0; axis < 3; axis++) count *= box.high[axis] - box.low[axis];
    for (int64_t i = 0; i < count; i++) values[i] = hs_conversion_apply(unit.conversion, values[i]);
    return HS_OK;
}
