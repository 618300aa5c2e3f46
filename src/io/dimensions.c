// A file can identify a dimension in three ways: by a dimension scale, as netCDF-4 does; by a dimension label; or by a
// dataset named x, y or z near the values, as most plain HDF5 files do. This file calls such a dataset a neighbour.
#include "io/dimensions.h"

#include <glib.h>
#include <string.h>

enum { MAX_PATH = 1024 };

typedef struct {
    const hs_netcdf_variable *data;
    hs_pool *pool;
    hs_dimension *dimensions;
    const char *group;                        // the group being searched, with its final slash
    const char *neighbours[HS_NO_COORDINATE]; // for each coordinate, the path of the dataset named after it, or null
} coordinate_search;

const char *hs_path_leaf(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// A capital T usually means temperature, but as the name of a dimension it means time.
static hs_coordinate coordinate_named(const char *name) {
    return strcmp(name, "T") == 0 ? HS_COORDINATE_TIME : hs_coordinate_name_read(name).coordinate;
}

// Reads an attribute that has one variable-length item for each dimension. Returns false if the attribute is missing or
// cannot be read.
static bool read_items(const hs_netcdf_variable *variable, const char *name, hid_t type, void *items) {
    if (!hs_hdf_has(variable->hdf, variable->dataset, name)) return false;
    hs_hdf_get_many(variable->hdf, variable->dataset, name, type, variable->rank, items);
    return !variable->hdf->failed;
}

static const char *path_of(hs_hdf *hdf, const void *reference, hs_pool *pool) {
    char path[MAX_PATH] = "";
    // A dimension scale that has been deleted leaves a dangling reference.
    if (H5Rget_name(hdf->file, H5R_OBJECT, reference, path, sizeof path) <= 0) return NULL;
    const char *kept = hs_pool_print(pool, "%s", path);
    hs_hdf_check(hdf, kept ? 0 : -1);
    return kept;
}

// Sets scales[i] to the path of dimension i's scale. The entry of a dimension that has no scale is left unchanged.
static void find_scales(const hs_netcdf_variable *variable, hs_pool *pool, const char **scales) {
    hs_hdf *hdf = variable->hdf;
    HS_HDF_SCOPE(hdf);
    hvl_t lists[H5S_MAX_RANK] = {0};
    if (read_items(variable, "DIMENSION_LIST", hs_hdf_hold(hdf, H5Tvlen_create(H5T_STD_REF_OBJ)), lists)) {
        for (int i = 0; i < variable->rank; i++) {
            if (lists[i].len) scales[i] = path_of(hdf, lists[i].p, pool);
            hs_hdf_check(hdf, H5free_memory(lists[i].p));
        }
    }
}

static void read_labels(const hs_netcdf_variable *data, hs_dimension *dimensions) {
    hs_hdf *hdf = data->hdf;
    if (!hs_hdf_has(hdf, data->dataset, "DIMENSION_LABELS")) return;
    HS_HDF_SCOPE(hdf);
    const hid_t attribute = hs_hdf_hold(hdf, H5Aopen(data->dataset, "DIMENSION_LABELS", H5P_DEFAULT));
    const hid_t type = hs_hdf_hold(hdf, H5Aget_type(attribute));
    char *labels[H5S_MAX_RANK] = {NULL};
    if (H5Tis_variable_str(type) > 0 && read_items(data, "DIMENSION_LABELS", type, labels)) {
        for (int i = 0; i < data->rank; i++) {
            if (labels[i]) dimensions[i].coordinate = coordinate_named(labels[i]);
            hs_hdf_check(hdf, H5free_memory(labels[i]));
        }
    }
}

// For a dimension that has no coordinates, netCDF writes a placeholder scale with meaningless values, and marks it with
// this text.
static bool is_placeholder_scale(const hs_netcdf_variable *scale) {
    return g_str_has_prefix(hs_netcdf_variable_attribute(scale, "NAME").text, "This is a netCDF dimension but not");
}

static void read_scale(hs_hdf *hdf, hs_dimension *dimension) {
    HS_HDF_SCOPE(hdf);
    hs_netcdf_variable scale;
    if (!hs_netcdf_variable_open(hdf, dimension->scale, NULL, &scale)) return;
    const hs_attribute name = hs_netcdf_variable_attribute(&scale, "NAME"),
                       axis = hs_netcdf_variable_attribute(&scale, "axis");
    const hs_attribute long_name = hs_netcdf_variable_attribute(&scale, "long_name");
    const char *const names[] = {hs_path_leaf(dimension->scale), name.text, axis.text, long_name.text};
    for (size_t i = 0; dimension->coordinate == HS_NO_COORDINATE && i < G_N_ELEMENTS(names); i++)
        dimension->coordinate = coordinate_named(names[i]);
    if (strstr(hs_netcdf_variable_unit(&scale).text, " since ")) dimension->coordinate = HS_COORDINATE_TIME;
    if (!is_placeholder_scale(&scale)) dimension->positions = dimension->scale;
}

static bool may_hold_positions(hs_hdf *hdf, const char *path) {
    HS_HDF_SCOPE(hdf);
    hs_netcdf_variable list;
    return hs_netcdf_variable_open(hdf, path, NULL, &list) && list.is_numeric && list.rank > 0 &&
           !is_placeholder_scale(&list);
}

// Records a dataset that is named after a coordinate. If several are, the shortest name wins: "x" rather than
// "x_nodes".
static herr_t note_neighbour(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    (void)group, (void)link;
    coordinate_search *state = context;
    const hs_coordinate coordinate = hs_coordinate_name_read(name).coordinate;
    if (coordinate == HS_NO_COORDINATE) return 0;
    const char **kept = &state->neighbours[coordinate];
    if (*kept && strlen(hs_path_leaf(*kept)) <= strlen(name)) return 0;
    const char *path = hs_pool_print(state->pool, "%s%s", state->group, name);
    if (path && may_hold_positions(state->data->hdf, path)) *kept = path;
    return path ? 0 : -1;
}

// Searches the dataset's own group and then each parent group, until one has an x or y coordinate.
static void find_neighbours(coordinate_search *state, const char *path) {
    hs_hdf *hdf = state->data->hdf;
    g_autofree char *group = g_strconcat(*path == '/' ? "" : "/", path, NULL);
    state->group = group;
    for (size_t end = strlen(group);
         end-- > 0 && !state->neighbours[HS_COORDINATE_X] && !state->neighbours[HS_COORDINATE_Y];) {
        if (group[end] != '/') continue;
        group[end + 1] = '\0';
        hs_hdf_check(hdf, H5Literate_by_name(hdf->file, group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, note_neighbour,
                                             state, H5P_DEFAULT));
    }
    state->group = NULL;
}

static int dimension_of(const coordinate_search *state, hs_coordinate coordinate) {
    for (int i = 0; i < state->data->rank; i++) {
        const hs_coordinate found = state->dimensions[i].coordinate;
        if (hs_coordinate_axis(found) == hs_coordinate_axis(coordinate)) return i;
    }
    return HS_NO_DIMENSION;
}

// The dimension that a coordinate would have in the usual order, (time, z, y, x).
static int usual_dimension(const hs_netcdf_variable *data, hs_coordinate coordinate) {
    return coordinate == HS_COORDINATE_TIME ? 0 : data->rank - 1 - hs_coordinate_axis(coordinate);
}

// Whether a 1D dataset has the right length to hold the cell centres along a dimension or, if `may_be_edges`, the cell
// edges.
static bool length_matches(const hs_netcdf_variable *list, const hs_netcdf_variable *data, int dimension,
                           bool may_be_edges) {
    if (dimension < 0 || list->rank != 1) return false;
    return list->shape[0] == data->shape[dimension] || (may_be_edges && list->shape[0] == data->shape[dimension] + 1);
}

// Whether every 1D neighbour has the right length for its dimension in the usual order.
static bool has_usual_order(const coordinate_search *state) {
    hs_hdf *hdf = state->data->hdf;
    bool all_fit = true;
    for (hs_coordinate coordinate = HS_COORDINATE_X; coordinate < HS_COORDINATE_TIME; coordinate++) {
        HS_HDF_SCOPE(hdf);
        const int usual = usual_dimension(state->data, coordinate);
        const char *path = state->neighbours[coordinate];
        hs_netcdf_variable list;
        if (path && usual >= 0 && hs_netcdf_variable_open(hdf, path, NULL, &list) && list.rank == 1)
            all_fit &= length_matches(&list, state->data, usual, true);
    }
    return all_fit;
}

// Returns the dimension that a 1D dataset of positions belongs to, or HS_NO_DIMENSION. They are matched by a shared
// dimension scale, by name, or else by length.
static int match_list(const coordinate_search *state, const hs_netcdf_variable *list, const char *path,
                      hs_coordinate coordinate, bool in_usual_order) {
    const hs_netcdf_variable *data = state->data;
    const char *scale = hs_hdf_has(data->hdf, list->dataset, "CLASS") ? path : NULL;
    find_scales(list, state->pool, &scale);
    const int named = dimension_of(state, coordinate), usual = usual_dimension(data, coordinate);
    int best = HS_NO_DIMENSION, best_score = 0;
    for (int i = 0; i < data->rank; i++) {
        const hs_dimension *dimension = &state->dimensions[i];
        const bool is_free = named == HS_NO_DIMENSION ? dimension->coordinate == HS_NO_COORDINATE : i == named;
        const bool has_other_scale = scale && dimension->scale && strcmp(scale, dimension->scale) != 0;
        if (!is_free || has_other_scale || !length_matches(list, data, i, coordinate != HS_COORDINATE_TIME)) continue;
        const int score =
            i == usual && in_usual_order ? 4 : 1 + 2 * length_matches(list, data, i, false) + (i == usual);
        if (score >= best_score) best = i, best_score = score;
    }
    return best;
}

// Finds the dimension for an array of positions made by numpy.meshgrid. Such an array has the shape of the values' last
// dimensions, and varies along only one of them.
static hs_status match_meshgrid(const hs_netcdf_variable *mesh, const hs_netcdf_variable *data, int *dimension,
                                hs_error *error) {
    const int skipped = data->rank - mesh->rank;
    if (skipped < 0 || memcmp(mesh->shape, data->shape + skipped, (size_t)mesh->rank * sizeof(hsize_t)) != 0)
        return HS_OK;
    hsize_t ones[H5S_MAX_RANK];
    for (int i = 0; i < mesh->rank; i++) ones[i] = 1;
    double corner = 0, end = 0;
    HS_TRY(hs_netcdf_variable_read(mesh, (hsize_t[H5S_MAX_RANK]){0}, ones, &corner, error));
    for (int i = 0; i < mesh->rank; i++) {
        hsize_t start[H5S_MAX_RANK] = {0};
        start[i] = mesh->shape[i] - 1;
        HS_TRY(hs_netcdf_variable_read(mesh, start, ones, &end, error));
        if (end == corner) continue;
        if (*dimension != HS_NO_DIMENSION)
            return HS_REJECT(error, NULL, "%s vary along two of its axes; the grid's lines must run along x, y and z",
                             mesh->name);
        *dimension = skipped + i;
    }
    return HS_OK;
}

static hs_status attach_neighbour(coordinate_search *state, hs_coordinate coordinate, bool in_usual_order,
                                  hs_error *error) {
    const hs_netcdf_variable *data = state->data;
    const char *path = state->neighbours[coordinate];
    const int named = dimension_of(state, coordinate);
    if (!path || (named != HS_NO_DIMENSION && state->dimensions[named].positions)) return HS_OK;
    g_autofree char *name = g_strdup_printf("the coordinates \"%s\" of %s", hs_path_leaf(path), data->name);
    HS_HDF_SCOPE(data->hdf);
    hs_netcdf_variable positions;
    if (!hs_netcdf_variable_open(data->hdf, path, name, &positions)) return HS_OK;
    int found = HS_NO_DIMENSION;
    if (positions.rank == 1) found = match_list(state, &positions, path, coordinate, in_usual_order);
    if (positions.rank > 1 && coordinate != HS_COORDINATE_TIME) HS_TRY(match_meshgrid(&positions, data, &found, error));
    if (found == HS_NO_DIMENSION) return HS_OK;
    hs_dimension *dimension = &state->dimensions[found];
    if (dimension->coordinate != HS_NO_COORDINATE && found != named) return HS_OK;
    *dimension = (hs_dimension){coordinate, dimension->scale, path,
                                positions.rank == 1 ? 0 : found - (data->rank - positions.rank), false};
    return HS_OK;
}

// Identifies each unnamed dimension by its position in the order (time, z, y, x). If any dimension is named, unnamed
// dimensions of length one are skipped.
static void identify_unnamed_dimensions(const hs_netcdf_variable *data, int model_dimensions,
                                        hs_dimension *dimensions) {
    bool any_named = false;
    for (int i = 0; i < data->rank; i++) any_named |= dimensions[i].coordinate != HS_NO_COORDINATE;
    int place = 0;
    for (int i = data->rank - 1; i >= 0; i--) {
        hs_dimension *dimension = &dimensions[i];
        const bool is_unnamed = dimension->coordinate == HS_NO_COORDINATE;
        if (dimension->coordinate == HS_COORDINATE_TIME || (is_unnamed && any_named && data->shape[i] == 1)) continue;
        if (is_unnamed) {
            dimension->coordinate = place < model_dimensions ? (hs_coordinate)place : HS_COORDINATE_TIME;
            dimension->is_assumed = true;
            if (dimension->coordinate == HS_COORDINATE_TIME || data->shape[i] == 1) dimension->positions = NULL;
        }
        place++;
    }
}

// Whether there is an axis in space, and no two dimensions are the same axis or are both the time.
static bool has_distinct_axes(const coordinate_search *state) {
    bool has_space = false;
    for (int i = 0; i < state->data->rank; i++) {
        const hs_coordinate coordinate = state->dimensions[i].coordinate;
        if (coordinate != HS_NO_COORDINATE && dimension_of(state, coordinate) != i) return false;
        has_space |= coordinate < HS_COORDINATE_TIME;
    }
    return has_space;
}

hs_status hs_dimensions_find(const hs_netcdf_variable *data, const char *path, int model_dimensions, hs_pool *pool,
                             hs_dimension *dimensions, hs_error *error) {
    hs_hdf *hdf = data->hdf;
    const char *scales[H5S_MAX_RANK] = {NULL};
    find_scales(data, pool, scales);
    for (int i = 0; i < data->rank; i++) dimensions[i] = (hs_dimension){HS_NO_COORDINATE, scales[i], NULL, 0, false};
    read_labels(data, dimensions);
    for (int i = 0; i < data->rank; i++)
        if (scales[i]) read_scale(hdf, &dimensions[i]);

    coordinate_search state = {.data = data, .pool = pool, .dimensions = dimensions};
    find_neighbours(&state, path);
    if (data->rank <= model_dimensions) state.neighbours[HS_COORDINATE_TIME] = NULL;
    const bool in_usual_order = has_usual_order(&state);
    static const hs_coordinate order[] = {HS_COORDINATE_TIME, HS_COORDINATE_X, HS_COORDINATE_RADIUS, HS_COORDINATE_Y,
                                          HS_COORDINATE_Z};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) HS_TRY(attach_neighbour(&state, order[i], in_usual_order, error));
    HS_TRY(hs_netcdf_variable_check(data, error));
    identify_unnamed_dimensions(data, model_dimensions, dimensions);
    if (has_distinct_axes(&state)) return HS_OK;
    return HS_REJECT(error, NULL, "%s has %d axes; this model needs (%sy, x), or frames of that", data->name,
                     data->rank, model_dimensions == 3 ? "z, " : "");
}
