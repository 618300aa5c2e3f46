#include "io/recording.h"

#include "io/outline_file.h"
#include "post/outputs.h"
#include "problem/names.h"

#include <errno.h>
#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE = 1 << 18 };

bool hs_recording_recognise(const char *path) {
    // Only a regular file is examined, because reading from a pipe would consume its contents.
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && H5Eset_auto2(H5E_DEFAULT, NULL, NULL) >= 0 &&
           H5Fis_hdf5(path) > 0;
}

hs_status hs_recording_header(const char *path, hs_result_header *header, hs_error *error) {
    const hs_origin origin = {.file = path};
    *header = hs_result_header_read(path);
    if (header->version > HS_FORMAT_VERSION) return hs_format_refuse(&origin, header->version, error);
    if (header->version) return HS_OK;
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) return HS_REJECT(error, &origin, "the file is not there");
    return HS_REJECT(error, &origin, "this is not a heatsim result, or it is damaged; a checkpoint cannot be viewed");
}

static hs_status close_and_report(hs_hdf *hdf, const char *path, const char *part, hs_error *error) {
    if (hs_hdf_close(hdf)) return HS_OK;
    if (hdf->cause == ENOMEM) return HS_OUT_OF_MEMORY(error);
    return HS_REJECT(error, &(hs_origin){.file = path}, "cannot read %s; the file is damaged, or has been rewritten",
                     part);
}

static void *check_allocation(hs_hdf *hdf, void *memory) {
    if (!memory) errno = ENOMEM;
    hs_hdf_check(hdf, memory ? 0 : -1);
    return memory;
}

// Returns zeroed memory from the pool, or null if this or anything before it has failed.
static void *allocate(hs_hdf *hdf, hs_pool *pool, int64_t count, size_t size) {
    return hdf->failed ? NULL : check_allocation(hdf, hs_pool_alloc(pool, (size_t)count, size));
}

static hid_t open_dataset(hs_hdf *hdf, hid_t group, const char *name) {
    return hdf->failed ? H5I_INVALID_HID : hs_hdf_hold(hdf, H5Dopen2(group, name, H5P_DEFAULT));
}

// Returns an empty string if the attribute is missing.
static const char *read_text(hs_hdf *hdf, hs_pool *pool, hid_t object, const char *name) {
    g_autofree char *text = hs_hdf_get_text(hdf, object, name);
    const char *kept = check_allocation(hdf, hs_pool_print(pool, "%s", text ? text : ""));
    return kept ? kept : "";
}

// The axis must have its number of cells already.
static void read_edges(hs_hdf *hdf, hs_pool *pool, const char *name, hs_axis *axis) {
    const int64_t count = axis->cells + 1;
    double *edges = allocate(hdf, pool, count, sizeof *edges);
    hs_hdf_read(hdf, name, H5T_NATIVE_DOUBLE, count, edges);
    for (int64_t i = 1; i < count && !hdf->failed; i++)
        hs_hdf_check(hdf, edges[i] > edges[i - 1] && isfinite(edges[i] - edges[0]) ? 0 : -1);
    axis->edges = edges;
}

static void read_material_names(hs_hdf *hdf, hs_pool *pool, hs_model_description *description) {
    const hid_t dataset = open_dataset(hdf, hdf->file, "material");
    const hid_t attribute = hs_hdf_hold(hdf, H5Aopen(dataset, "names", H5P_DEFAULT));
    const int64_t count = H5Sget_simple_extent_npoints(hs_hdf_hold(hdf, H5Aget_space(attribute)));
    if (!hs_hdf_check(hdf, count > HS_MAX_ITEMS ? -1 : count)) return;
    char **names = allocate(hdf, pool, count, sizeof *names);
    if (!names || !hs_hdf_check(hdf, H5Aread(attribute, hs_hdf_text_type(hdf), names))) return;
    for (int i = 0; i < count; i++) {
        char *stored = names[i];
        names[i] = check_allocation(hdf, hs_pool_print(pool, "%s", stored ? stored : ""));
        hs_hdf_check(hdf, H5free_memory(stored));
    }
    description->materials = (const char **)names;
    description->material_count = (int)count;
}

static int count_members(hs_hdf *hdf, hid_t group) {
    H5G_info_t info;
    return hs_hdf_check(hdf, H5Gget_info(group, &info)) ? (int)MIN(info.nlinks, HS_MAX_ITEMS) : 0;
}

// Returns an empty string after a failure.
static const char *member_name(hs_hdf *hdf, hs_pool *pool, hid_t group, H5_index_t order, int index) {
    const ssize_t size = H5Lget_name_by_idx(group, ".", order, H5_ITER_INC, index, NULL, 0, H5P_DEFAULT) + 1;
    char *name = hs_hdf_check(hdf, size - 1) ? allocate(hdf, pool, size, 1) : NULL;
    if (name) hs_hdf_check(hdf, H5Lget_name_by_idx(group, ".", order, H5_ITER_INC, index, name, size, H5P_DEFAULT));
    return name ? name : "";
}

static void read_probes(hs_hdf *hdf, hs_pool *pool, hs_model_description *description) {
    const hid_t group = hs_hdf_hold(hdf, H5Gopen2(hdf->file, "series/probes", H5P_DEFAULT));
    const int count = description->probe_count = count_members(hdf, group);
    description->probes = allocate(hdf, pool, count, sizeof *description->probes);
    for (int i = 0; i < count && !hdf->failed; i++) {
        HS_HDF_SCOPE(hdf);
        hs_probe_marker *probe = &description->probes[i];
        *probe = (hs_probe_marker){member_name(hdf, pool, group, H5_INDEX_CRT_ORDER, i), {NAN, NAN, 0}};
        const hid_t dataset = open_dataset(hdf, group, probe->name);
        if (hs_hdf_has(hdf, dataset, "position"))
            hs_hdf_get_many(hdf, dataset, "position", H5T_NATIVE_DOUBLE, description->dimensions, probe->at);
    }
}

// Returns a dataset's units as people write them.
static const char *read_unit_symbol(hs_hdf *hdf, hs_pool *pool, hid_t dataset) {
    static const char *const symbols[][2] = {{"degC", "°C"}, {"^2", "²"}, {"^3", "³"}};
    g_autoptr(GString) unit = g_string_new(read_text(hdf, pool, dataset, "units"));
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) g_string_replace(unit, symbols[i][0], symbols[i][1], 0);
    return strcmp(unit->str, "1") == 0 ? "" : check_allocation(hdf, hs_pool_print(pool, "%s", unit->str));
}

// Lists a dataset's quantities if it is a field: numbers under a plain name, with the temperature's shape or, for a
// vector, all of `shape`. Whatever else a user has added is passed over, unless it has the name of an output field.
static void add_quantities(hs_hdf *hdf, hs_pool *pool, const char *name, const hsize_t *shape,
                           hs_model_description *description) {
    HS_HDF_SCOPE(hdf);
    const int dimensions = description->dimensions;
    const bool is_ours = hs_names_find(hs_output_choices().names, name) >= 0;
    const hid_t dataset = name[hs_name_length(name)] ? H5I_INVALID_HID : H5Dopen2(hdf->file, name, H5P_DEFAULT);
    if (dataset < 0 && !is_ours) return;
    const H5T_class_t type = H5Tget_class(hs_hdf_hold(hdf, H5Dget_type(hs_hdf_hold(hdf, dataset))));
    const int components = hs_hdf_has_shape(hdf, dataset, dimensions + 2, shape) ? dimensions : 1;
    const bool is_field = (type == H5T_FLOAT || type == H5T_INTEGER) &&
                          (components > 1 || hs_hdf_has_shape(hdf, dataset, dimensions + 1, shape));
    hs_hdf_check(hdf, is_ours && !is_field ? -1 : 0);
    for (int k = components > 1 ? -1 : 0; is_field && k < components; k++) {
        const char *label = read_text(hdf, pool, dataset, "long_name");
        if (!*label) label = name;
        if (components > 1 && k >= 0) label = check_allocation(hdf, hs_pool_print(pool, "%s along %c", label, 'x' + k));
        description->quantities[description->quantity_count++] =
            (hs_quantity_shown){label, read_unit_symbol(hdf, pool, dataset), name, components, k};
    }
}

// The temperature comes first. The rest go by name, since a copied file may not record the order of their creation, and
// backwards, which puts the heat flux and its components last.
static void list_quantities(hs_hdf *hdf, hs_pool *pool, const hsize_t *shape, hs_model_description *description) {
    const int count = count_members(hdf, hdf->file);
    description->quantities = allocate(hdf, pool, count + 1, sizeof(hs_quantity_shown[4]));
    if (!hdf->failed) add_quantities(hdf, pool, "temperature", shape, description);
    for (int i = count - 1; i >= 0 && !hdf->failed; i--) {
        const char *name = member_name(hdf, pool, hdf->file, H5_INDEX_NAME, i);
        if (strcmp(name, "temperature") != 0) add_quantities(hdf, pool, name, shape, description);
    }
}

// Takes the sizes from the temperature dataset, and checks the shapes of the other datasets against them before any is
// read. Starts the description with its dimensions, its numbers of cells and its quantities.
static void read_layout(hs_hdf *hdf, hs_pool *pool, hs_frames *frames, hs_model_description *description) {
    const hid_t dataset = open_dataset(hdf, hdf->file, "temperature");
    hsize_t shape[H5S_MAX_RANK] = {0};
    const htri_t has_z = H5Lexists(hdf->file, "z", H5P_DEFAULT);
    const int rank = hs_hdf_check(hdf, has_z) && has_z ? 4 : 3;
    hs_hdf_check(hdf, H5Sget_simple_extent_dims(hs_hdf_hold(hdf, H5Dget_space(dataset)), shape, NULL) == rank ? 0 : -1);
    for (int i = 0; i < rank; i++) hs_hdf_check(hdf, shape[i] > HS_MAX_AXIS_CELLS || (i > 0 && !shape[i]) ? -1 : 0);
    *description = (hs_model_description){.dimensions = rank - 1, .axes[2] = hs_flat_axis()};
    if (hdf->failed) return;
    for (int axis = 0; axis < rank - 1; axis++) description->axes[axis].cells = (int64_t)shape[rank - 1 - axis];
    frames->value_bytes = H5Tget_size(hs_hdf_hold(hdf, H5Dget_type(dataset))) == sizeof(float) ? 4 : 8;
    frames->planned = (int64_t)shape[0];
    shape[rank] = (hsize_t)description->dimensions;
    hs_hdf_expect_shape(hdf, open_dataset(hdf, hdf->file, "time"), 1, shape);
    hs_hdf_expect_shape(hdf, open_dataset(hdf, hdf->file, "material"), rank - 1, shape + 1);
    list_quantities(hdf, pool, shape, description);
}

hs_status hs_recording_frames(const char *path, hs_pool *pool, hs_frames *frames, hs_error *error) {
    HS_SCOPED(hs_result_header_free) hs_result_header header;
    HS_TRY(hs_recording_header(path, &header, error));
    *frames = (hs_frames){.written = header.frames_written};
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    read_layout(&hdf, pool, frames, &(hs_model_description){0});
    // A copy that xarray has cut down to a few frames still has the original's frames_written, which is then too large.
    frames->written = MIN(frames->written, frames->planned);
    double *times = allocate(&hdf, pool, frames->planned, sizeof *times);
    hs_hdf_read(&hdf, "time", H5T_NATIVE_DOUBLE, frames->planned, times);
    frames->times = times;
    return close_and_report(&hdf, path, "the frames", error);
}

hs_status hs_recording_description(const char *path, hs_pool *pool, hs_model_description *description,
                                   hs_error *error) {
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    read_layout(&hdf, pool, &(hs_frames){0}, description);
    description->title = read_text(&hdf, pool, hdf.file, "title");
    description->axisymmetric = strcmp(read_text(&hdf, pool, hdf.file, "geometry"), "axisymmetric") == 0;
    description->steady = strcmp(read_text(&hdf, pool, hdf.file, "method"), "steady") == 0;
    description->length_unit = read_text(&hdf, pool, open_dataset(&hdf, hdf.file, "x"), "units");
    description->time_unit = read_text(&hdf, pool, open_dataset(&hdf, hdf.file, "time"), "units");
    read_edges(&hdf, pool, "x_edges", &description->axes[0]);
    read_edges(&hdf, pool, "y_edges", &description->axes[1]);
    if (description->dimensions == 3) read_edges(&hdf, pool, "z_edges", &description->axes[2]);
    read_material_names(&hdf, pool, description);
    read_probes(&hdf, pool, description);
    hs_outline_read_counts(&hdf, description->dimensions, &description->outline);
    return close_and_report(&hdf, path, "the grid, the fields, the materials or the probes", error);
}

hs_status hs_recording_outline(const char *path, hs_pool *pool, hs_model_description *description, hs_error *error) {
    hs_outline *outline = &description->outline;
    if (!outline->facet_count) return HS_OK;
    HS_POOL_NEW(pool, outline->points, outline->point_count * outline->dimensions, error);
    HS_POOL_NEW(pool, outline->facets, outline->facet_count * outline->dimensions, error);
    HS_POOL_NEW(pool, outline->materials, outline->facet_count, error);
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    hs_outline_read(&hdf, description->material_count, outline);
    return close_and_report(&hdf, path, "/outline", error);
}

static int64_t cell_count(const hs_model_description *description) {
    return description->axes[0].cells * description->axes[1].cells * description->axes[2].cells;
}

hs_status hs_recording_materials(const char *path, const hs_model_description *description, int16_t **materials,
                                 hs_error *error) {
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    H5D_space_status_t space = H5D_SPACE_STATUS_NOT_ALLOCATED;
    hs_hdf_check(&hdf, H5Dget_space_status(open_dataset(&hdf, hdf.file, "material"), &space));
    *materials = NULL;
    if (space != H5D_SPACE_STATUS_NOT_ALLOCATED) {
        *materials = check_allocation(&hdf, hs_calloc_large((size_t)cell_count(description), sizeof **materials));
        hs_hdf_read(&hdf, "material", H5T_NATIVE_INT16, cell_count(description), *materials);
    }
    for (int64_t i = 0; *materials && !hdf.failed && i < cell_count(description); i++)
        if ((*materials)[i] < HS_VOID || (*materials)[i] >= description->material_count) hs_hdf_check(&hdf, -1);
    return close_and_report(&hdf, path, "/material", error);
}

static void read_items(hs_hdf *hdf, hid_t group, const char *name, hid_t type, hsize_t first, hsize_t count,
                       void *values) {
    HS_HDF_SCOPE(hdf);
    hs_hdf_read_box(hdf, open_dataset(hdf, group, name), type, &first, &count, 1, values);
}

static double number_at(const void *piece, bool single, int64_t i) {
    return single ? ((const float *)piece)[i] : ((const double *)piece)[i];
}

static double value_at(const hs_quantity_shown *quantity, const void *piece, bool single, int64_t cell) {
    if (quantity->component >= 0) return number_at(piece, single, cell * quantity->components + quantity->component);
    double square = 0;
    for (int k = 0; k < quantity->components; k++)
        square += pow(number_at(piece, single, cell * quantity->components + k), 2);
    return sqrt(square);
}

// Reads a field as single-precision offsets. For a scalar field in double precision, the reference is the first value
// that is not NaN, so that small differences keep their digits. For any other field it is zero.
static void read_field(hs_hdf *hdf, const hs_model_description *description, const hs_quantity_shown *quantity,
                       int64_t index, void *piece, hs_frame *frame) {
    const hid_t dataset = open_dataset(hdf, hdf->file, quantity->dataset);
    const bool single = H5Tget_size(hs_hdf_hold(hdf, H5Dget_type(dataset))) == sizeof(float);
    const int64_t cells[] = {description->axes[0].cells, description->axes[1].cells, description->axes[2].cells};
    const int unused = 3 - description->dimensions, rank = 4 - unused + (quantity->components > 1);
    double reference = single || quantity->components > 1 ? 0 : NAN;
    frame->blanks = 0;
    for (int64_t first = 0, count = 0; first < cell_count(description); first += count) {
        hsize_t start[5] = {0}, shape[5] = {[4] = quantity->components};
        count = hs_hdf_contiguous_box(cells, first, PIECE, start + 1, shape + 1);
        start[unused] = index;
        shape[unused] = 1;
        hs_hdf_read_box(hdf, dataset, single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, start + unused, shape + unused,
                        rank, piece);
        if (hdf->failed) return;
        for (int64_t i = 0; i < count && isnan(reference); i++) reference = value_at(quantity, piece, single, i);
        for (int64_t i = 0; i < count; i++) {
            const float offset = (float)(value_at(quantity, piece, single, i) - reference);
            frame->offsets[first + i] = isnan(offset) ? 0 : offset == 0 ? FLT_MIN : offset;
            frame->blanks += isnan(offset) != 0;
        }
    }
    frame->reference = reference;
}

hs_status hs_recording_frame(const char *path, const hs_model_description *description, int quantity, int64_t index,
                             hs_frame *frame, hs_error *error) {
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    read_items(&hdf, hdf.file, "time", H5T_NATIVE_DOUBLE, index, 1, &frame->time);
    read_items(&hdf, hdf.file, "step", H5T_NATIVE_INT64, index, 1, &frame->step);
    void *piece = check_allocation(&hdf, calloc(PIECE, 3 * sizeof(double)));
    if (piece) read_field(&hdf, description, &description->quantities[quantity], index, piece, frame);
    free(piece);
    return close_and_report(&hdf, path, "a frame", error);
}

hs_status hs_recording_series(const char *path, const char *const *names, int name_count, int64_t first, int64_t count,
                              double *rows, hs_error *error) {
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    read_items(&hdf, hdf.file, "series/time", H5T_NATIVE_DOUBLE, first, count, rows);
    const hid_t group = hs_hdf_hold(&hdf, H5Gopen2(hdf.file, "series", H5P_DEFAULT));
    for (int i = 0; i < name_count; i++)
        read_items(&hdf, group, names[i], H5T_NATIVE_DOUBLE, first, count, rows + (i + 1) * count);
    return close_and_report(&hdf, path, "the series", error);
}

hs_status hs_recording_range(const char *path, int64_t first, int64_t count, double range[2], hs_error *error) {
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    double *values = check_allocation(&hdf, calloc(2 * (size_t)count, sizeof *values));
    if (values) {
        read_items(&hdf, hdf.file, "series/temperature/min", H5T_NATIVE_DOUBLE, first, count, values);
        read_items(&hdf, hdf.file, "series/temperature/max", H5T_NATIVE_DOUBLE, first, count, values + count);
    }
    for (int64_t i = 0; values && !hdf.failed && i < count; i++) {
        range[0] = fmin(range[0], values[i]);
        range[1] = fmax(range[1], values[count + i]);
    }
    free(values);
    return close_and_report(&hdf, path, "the series", error);
}

hs_status hs_recording_conductivities(const char *path, hs_pool *pool, hs_conductivities *table, hs_error *error) {
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    *table = (hs_conductivities){0};
    if (hs_hdf_has(&hdf, hdf.file, "conductivity")) {
        const hid_t attribute = hs_hdf_hold(&hdf, H5Aopen(hdf.file, "conductivity", H5P_DEFAULT));
        const int64_t numbers = H5Sget_simple_extent_npoints(hs_hdf_hold(&hdf, H5Aget_space(attribute)));
        if (hs_hdf_check(&hdf, numbers > INT32_MAX ? -1 : numbers)) table->count = numbers / 4;
        table->rows = allocate(&hdf, pool, table->count, sizeof *table->rows);
        hs_hdf_get_many(&hdf, hdf.file, "conductivity", H5T_NATIVE_DOUBLE, 4 * (int)table->count, table->rows);
    }
    return close_and_report(&hdf, path, "the conductivities", error);
}
