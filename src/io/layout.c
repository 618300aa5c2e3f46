// Every dataset that the run fills is one contiguous block of native numbers, allocated in advance. The run therefore
// never touches HDF5's metadata, and the file still opens after a kill or a failed write.
#include "io/layout.h"

#include "base/scoped.h"
#include "io/gather.h"
#include "io/input_copies.h"
#include "io/outline_file.h"
#include "io/scales.h"
#include "mesh/outline/trace.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE = HS_GATHER_PIECE };

// In the order of hs_result_attributes.
static const char *const LABELS[] = {"device", "config", "physics", "run_id", "set_aside", "estimate"};

enum { AXIS_X, AXIS_Y, AXIS_Z, FRAMES, SAMPLES, COMPONENTS, EDGES_X, SCALE_COUNT = EDGES_X + 3 };

typedef struct {
    hs_hdf hdf;
    const hs_model *model;
    hs_scale scales[SCALE_COUNT];
} layout_builder;

static void add_positions(layout_builder *b, const char *name, hs_scale *along, const double *metres, int64_t count) {
    hs_hdf *hdf = &b->hdf;
    const hs_units *units = &b->model->problem->units;
    HS_HDF_SCOPE(hdf);
    along->length = (hsize_t)count;
    const hid_t handle = hs_dataset_create(hdf, name, H5T_NATIVE_DOUBLE, &(hs_dataset_axes){1, {along}, NULL}, NULL,
                                           H5D_ALLOC_TIME_EARLY);
    hs_hdf_put_text(hdf, handle, "units", units->length_name);
    double piece[4096];
    for (hsize_t first = 0; first < along->length; first += G_N_ELEMENTS(piece)) {
        const hsize_t size = MIN(G_N_ELEMENTS(piece), along->length - first);
        for (hsize_t i = 0; i < size; i++) piece[i] = hs_units_from_si(metres[first + i], units->length);
        hs_hdf_write_box(hdf, handle, H5T_NATIVE_DOUBLE, &first, &size, 1, piece);
    }
}

static void add_coordinates(layout_builder *b, const hs_datasets *datasets) {
    static const char *const names[] = {"x", "y", "z"}, *const edges[] = {"x_edges", "y_edges", "z_edges"};
    const hs_grid *grid = &b->model->mesh->grid;
    for (int axis = 0; axis < MIN(grid->dimensions, 3); axis++) {
        add_positions(b, names[axis], &b->scales[axis], grid->centres[axis], grid->cells[axis]);
        add_positions(b, edges[axis], &b->scales[EDGES_X + axis], grid->edges[axis], grid->cells[axis] + 1);
    }
    bool has_vector = false;
    for (int64_t i = 0; i < datasets->list.count; i++) has_vector |= datasets->list.items[i].components > 1;
    if (!has_vector) return;
    hs_scale *components = &b->scales[COMPONENTS];
    components->length = (hsize_t)grid->dimensions;
    HS_HDF_SCOPE(&b->hdf);
    const hid_t type = hs_hdf_text_type(&b->hdf);
    const hid_t handle = hs_dataset_create(&b->hdf, "component", type, &(hs_dataset_axes){1, {components}, NULL}, NULL,
                                           H5D_ALLOC_TIME_LATE);
    hs_hdf_write_box(&b->hdf, handle, type, &(hsize_t){0}, &components->length, 1, names);
}

static void add_cell_axes(layout_builder *b, hs_dataset_axes *along) {
    for (int axis = b->model->mesh->grid.dimensions - 1; axis >= 0; axis--)
        along->scales[along->rank++] = &b->scales[axis];
}

// The type chooses what is written: the cells' materials, their solid shares in floats, or their held shares.
static void write_cells(layout_builder *b, hid_t handle, hid_t type) {
    const hs_grid *grid = &b->model->mesh->grid;
    void *piece = malloc(PIECE * sizeof(double));
    hs_hdf_check(&b->hdf, piece ? 0 : -1);
    for (int64_t first = 0; first < hs_grid_count(grid) && !b->hdf.failed;) {
        hsize_t start[3], shape[3];
        const int64_t count = hs_hdf_contiguous_box(grid->cells, first, PIECE, start, shape);
        if (type == H5T_NATIVE_INT16)
            hs_gather_materials(b->model, first, count, piece);
        else if (type == H5T_NATIVE_FLOAT)
            hs_gather_solid_shares(b->model, first, count, piece);
        else
            hs_gather_held_shares(b->model, first, count, piece);
        const int unused = 3 - grid->dimensions;
        hs_hdf_write_box(&b->hdf, handle, type, start + unused, shape + unused, grid->dimensions, piece);
        first += count;
    }
    free(piece);
}

// Both are NaN for a material that does not melt.
static void add_melting_points(hs_hdf *hdf, hid_t handle, const hs_problem *problem) {
    const hsize_t count = (hsize_t)problem->material_count;
    double *points = g_new(double, 2 * count);
    for (hsize_t i = 0; i < count; i++) {
        const hs_material_law *law = &problem->materials[i].material_law;
        points[i] = law->latent > 0 ? law->solidus : NAN;
        points[count + i] = law->latent > 0 ? law->liquidus : NAN;
    }
    hs_hdf_put(hdf, handle, "solidus", H5T_NATIVE_DOUBLE, count, points);
    hs_hdf_put(hdf, handle, "liquidus", H5T_NATIVE_DOUBLE, count, points + count);
    g_free(points);
}

static void add_materials(layout_builder *b) {
    hs_hdf *hdf = &b->hdf;
    const hs_problem *problem = b->model->problem;
    HS_HDF_SCOPE(hdf);
    hs_dataset_axes along = {0};
    add_cell_axes(b, &along);
    // A dataset that is never written takes no space, and reads as its fill value.
    const int16_t only = (int16_t)problem->domain.material;
    const bool uniform = !b->model->mesh->owners;
    const hid_t handle =
        hs_dataset_create(hdf, "material", H5T_NATIVE_INT16, &along, uniform ? &only : NULL, H5D_ALLOC_TIME_LATE);
    if (!uniform) write_cells(b, handle, H5T_NATIVE_INT16);
    hs_hdf_put_text(hdf, handle, "long_name", "index of the material in names, or -1 for void");
    const char **names = g_new(const char *, problem->material_count);
    for (int i = 0; i < problem->material_count; i++) names[i] = problem->materials[i].name;
    hs_hdf_put(hdf, handle, "names", hs_hdf_text_type(hdf), (hsize_t)problem->material_count, names);
    g_free(names);
    if (hs_problem_melts(problem)) add_melting_points(hdf, handle, problem);
}

// Nearly all the shares are zero or one, so they compress well. Each piece that is written is one chunk.
static void add_shares(layout_builder *b, const char *name, hid_t type, const char *description) {
    const hs_grid *grid = &b->model->mesh->grid;
    HS_HDF_SCOPE(&b->hdf);
    hsize_t start[3], chunk[3];
    hs_hdf_contiguous_box(grid->cells, 0, PIECE, start, chunk);
    hs_dataset_axes along = {.chunk = chunk + 3 - grid->dimensions};
    add_cell_axes(b, &along);
    const hid_t handle = hs_dataset_create(&b->hdf, name, type, &along, NULL, H5D_ALLOC_TIME_INCR);
    write_cells(b, handle, type);
    hs_hdf_put_text(&b->hdf, handle, "long_name", description);
    hs_hdf_put_text(&b->hdf, handle, "units", "1");
}

static hid_t dataset_type(const hs_dataset *dataset, const hs_model *model) {
    if (dataset->is_integer) return H5T_NATIVE_INT64;
    const bool single = dataset->quantity == HS_FIELD_VALUES && model->problem->precision == HS_SINGLE;
    return single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

static void add_position(hs_hdf *hdf, hid_t handle, const hs_problem *problem, const double metres[3]) {
    double position[3];
    for (int axis = 0; axis < 3; axis++) position[axis] = hs_units_from_si(metres[axis], problem->units.length);
    hs_hdf_put(hdf, handle, "position", H5T_NATIVE_DOUBLE, (hsize_t)problem->domain.dimensions, position);
}

static void add_dataset(layout_builder *b, hs_dataset *dataset) {
    hs_hdf *hdf = &b->hdf;
    HS_HDF_SCOPE(hdf);
    hs_dataset_axes along = {0};
    if (dataset->frequency != HS_ONCE)
        along.scales[along.rank++] = &b->scales[dataset->frequency == HS_EACH_FRAME ? FRAMES : SAMPLES];
    if (dataset->quantity == HS_FIELD_VALUES) add_cell_axes(b, &along);
    if (dataset->components > 1) along.scales[along.rank++] = &b->scales[COMPONENTS];
    const hid_t handle =
        hs_dataset_create(hdf, dataset->name, dataset_type(dataset, b->model), &along, NULL, H5D_ALLOC_TIME_EARLY);
    hs_hdf_put_text(hdf, handle, "long_name", dataset->description);
    if (dataset->units) hs_hdf_put_text(hdf, handle, "units", dataset->units);
    const hs_problem *problem = b->model->problem;
    if (dataset->quantity == HS_PROBE_VALUE) add_position(hdf, handle, problem, problem->probes[dataset->index].at);
    dataset->offset = (int64_t)H5Dget_offset(handle);
    hs_hdf_check(hdf, dataset->offset);
}

typedef HS_LIST(double) number_list;

static hs_status add_row(number_list *list, const double *row, int count, hs_error *error) {
    for (int i = 0; i < count; i++) HS_LIST_PUSH(*list, row[i], error);
    return HS_OK;
}

// Lists the rows of the attributes `conductivity` and `contacts`.
static hs_status list_conduction(const hs_problem *problem, number_list *curves, number_list *contacts,
                                 hs_error *error) {
    for (int material = 0; material < problem->material_count; material++) {
        for (int axis = 0; axis < problem->domain.dimensions; axis++) {
            const hs_law *law = &problem->materials[material].material_law.conductivity[axis];
            for (int32_t i = 0; i < MAX(law->curve.count, 1); i++) {
                const hs_knot knot = law->curve.count ? problem->knots.items[law->curve.first + i]
                                                      : (hs_knot){.at = problem->nominal, .value = law->value};
                HS_TRY(add_row(curves, (double[]){material, axis, knot.at, knot.value}, 4, error));
            }
        }
    }
    for (const hs_contact *each = problem->contacts; each < problem->contacts + problem->contact_count; each++)
        HS_TRY(add_row(contacts, (double[]){each->between[0], each->between[1], each->resistance}, 3, error));
    return HS_OK;
}

// With these a plot can find the temperatures of interfaces, and the flow of heat. They belong to the root group, since
// only its attributes may be of any size.
static void add_conduction(hs_hdf *hdf, const hs_problem *problem) {
    HS_SCOPED(hs_list_free) number_list curves = {0};
    HS_SCOPED(hs_list_free) number_list contacts = {0};
    if (list_conduction(problem, &curves, &contacts, &(hs_error){""}) != HS_OK) {
        errno = ENOMEM;
        hs_hdf_check(hdf, -1);
    }
    if (curves.count)
        hs_hdf_put(hdf, hdf->file, "conductivity", H5T_NATIVE_DOUBLE, (hsize_t)curves.count, curves.items);
    if (contacts.count)
        hs_hdf_put(hdf, hdf->file, "contacts", H5T_NATIVE_DOUBLE, (hsize_t)contacts.count, contacts.items);
}

static void add_attributes(hs_hdf *hdf, const hs_model *model, hs_method method, const hs_result_attributes *labels) {
    const hs_problem *problem = model->problem;
    g_autofree char *title = g_utf8_make_valid(problem->title, -1);
    hs_hdf_put_text(hdf, hdf->file, "title", title);
    hs_hdf_put_text(hdf, hdf->file, "geometry", problem->domain.axisymmetric ? "axisymmetric" : "planar");
    const double thickness = hs_units_from_si(problem->domain.size[2], problem->units.length);
    if (problem->domain.dimensions == 2 && !problem->domain.axisymmetric)
        hs_hdf_put(hdf, hdf->file, "thickness", H5T_NATIVE_DOUBLE, 0, &thickness);
    hs_hdf_put_text(hdf, hdf->file, "method", hs_method_name(method));
    hs_hdf_put(hdf, hdf->file, "format_version", H5T_NATIVE_INT64, 0, &(int64_t){HS_FORMAT_VERSION});
    hs_hdf_put_text(hdf, hdf->file, "heatsim_version", HS_VERSION);
    for (size_t i = 0; i < G_N_ELEMENTS(LABELS); i++)
        if (labels->all[i]) hs_hdf_put_text(hdf, hdf->file, LABELS[i], labels->all[i]);
}

// Creates the series groups even if they stay empty, so that a script can always loop over them. Like the root, they
// record the order in which their members are created, and so do the intermediate groups created for a dataset.
static void add_groups(hs_hdf *hdf) {
    static const char *const names[] = {"series", "series/probes", "series/regions", "series/boundaries"};
    HS_HDF_SCOPE(hdf);
    const hid_t root = hs_hdf_hold(hdf, H5Gopen2(hdf->file, "/", H5P_DEFAULT));
    const hid_t creation = hs_hdf_hold(hdf, H5Gget_create_plist(root));
    for (size_t i = 0; i < G_N_ELEMENTS(names) && !hdf->failed; i++)
        hs_hdf_hold(hdf, H5Gcreate2(hdf->file, names[i], H5P_DEFAULT, creation, H5P_DEFAULT));
}

int hs_layout_create(const char *path, const hs_model *model, const hs_outline *outline, hs_method method,
                     const hs_result_attributes *labels, hs_datasets *datasets) {
    layout_builder b = {.model = model};
    b.scales[FRAMES].length = (hsize_t)datasets->length[HS_EACH_FRAME];
    b.scales[SAMPLES].length = (hsize_t)datasets->length[HS_EACH_SAMPLE];
    hs_hdf_create(&b.hdf, path, false);
    add_groups(&b.hdf);
    add_coordinates(&b, datasets);
    for (int64_t i = 0; i < datasets->list.count && !b.hdf.failed; i++) add_dataset(&b, &datasets->list.items[i]);
    add_materials(&b);
    if (hs_mesh_may_have_outline(model->mesh)) {
        add_shares(&b, "solid_share", H5T_NATIVE_FLOAT, "solid share of the cell's volume");
        add_shares(&b, "held_share", H5T_NATIVE_DOUBLE, "solid volume that the cell holds, over its own volume");
    }
    hs_input_copies_write(&b.hdf, model->problem);
    hs_outline_write(&b.hdf, model, outline);
    add_attributes(&b.hdf, model, method, labels);
    add_conduction(&b.hdf, model->problem);
    for (int i = 0; i < SCALE_COUNT; i++) hs_scale_finish(&b.hdf, &b.scales[i]);
    return hs_hdf_close(&b.hdf) ? 0 : b.hdf.cause;
}

double hs_layout_size(const hs_model *model, const hs_datasets *datasets) {
    enum { FILE_METADATA = 64 * 1024, DATASET_METADATA = 1024, FACET_BYTES = 48, SHARES_COMPRESSION = 10 };
    const hs_problem *problem = model->problem;
    const hs_grid *grid = &model->mesh->grid;
    double bytes = FILE_METADATA + (double)(strlen(problem->text) + strlen(problem->physics));
    for (int axis = 0; axis < grid->dimensions; axis++) bytes += 2.0 * sizeof(double) * (double)grid->cells[axis];
    bytes += 12.0 * sizeof(double) * (double)(problem->material_count + problem->knots.count);
    if (model->mesh->owners) bytes += sizeof(int16_t) * (double)hs_grid_count(grid);
    const double facets = hs_outline_estimate(model->mesh);
    if (facets > 0) bytes += FACET_BYTES * facets + (double)hs_grid_count(grid) * sizeof(double) / SHARES_COMPRESSION;
    bytes += hs_input_copies_size(problem);
    for (int64_t i = 0; i < datasets->list.count; i++) {
        const hs_dataset *dataset = &datasets->list.items[i];
        bytes += DATASET_METADATA + (double)dataset->item_bytes * (double)datasets->length[dataset->frequency];
    }
    return bytes;
}

static void expect_dataset_shape(hs_hdf *hdf, hid_t handle, const hs_grid *grid, const hs_dataset *dataset,
                                 int64_t length) {
    hsize_t shape[5] = {(hsize_t)length};
    int rank = dataset->frequency != HS_ONCE;
    for (int axis = grid->dimensions - 1; dataset->quantity == HS_FIELD_VALUES && axis >= 0; axis--)
        shape[rank++] = (hsize_t)grid->cells[axis];
    if (dataset->components > 1) shape[rank++] = (hsize_t)dataset->components;
    hs_hdf_expect_shape(hdf, handle, rank, shape);
}

// Finds a dataset's offset. The run will write raw bytes there, so the dataset must be stored in this file rather than
// linked from another, and must have exactly the expected type.
static bool locate_dataset(hs_hdf *hdf, const hs_model *model, hs_dataset *dataset, hs_datasets *datasets) {
    HS_HDF_SCOPE(hdf);
    dataset->is_missing =
        dataset->quantity == HS_POOL_SIZE && H5Lexists(hdf->file, "series/melt_pool", H5P_DEFAULT) == 0;
    if (dataset->is_missing) return true;
    const hid_t handle = hs_hdf_hold(hdf, H5Dopen2(hdf->file, dataset->name, H5P_DEFAULT));
    const int64_t bytes = (int64_t)H5Dget_storage_size(handle);
    const bool as_written = hs_hdf_hold(hdf, H5Iget_file_id(handle)) == hdf->file &&
                            H5Tequal(hs_hdf_hold(hdf, H5Dget_type(handle)), dataset_type(dataset, model)) > 0;
    dataset->offset = (int64_t)H5Dget_offset(handle);
    hs_hdf_check(hdf, dataset->offset);
    if (dataset->quantity == HS_FRAME_TIME || dataset->quantity == HS_SAMPLE_TIME)
        datasets->length[dataset->frequency] = bytes / dataset->item_bytes;
    expect_dataset_shape(hdf, handle, &model->mesh->grid, dataset, datasets->length[dataset->frequency]);
    return !hdf->failed && as_written;
}

const char *hs_layout_locate(const char *path, const hs_model *model, hs_datasets *datasets) {
    HS_SCOPED(hs_hdf_close) hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    for (int64_t i = 0; i < datasets->list.count; i++)
        if (!locate_dataset(&hdf, model, &datasets->list.items[i], datasets)) return datasets->list.items[i].name;
    return NULL;
}

static bool is_count(int64_t number) {
    return number >= 0 && number <= INT32_MAX;
}

hs_result_header hs_result_header_read(const char *path) {
    hs_result_header header = {0};
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    if (hs_hdf_has(&hdf, hdf.file, "heatsim_version"))
        hs_hdf_get(&hdf, hdf.file, "format_version", H5T_NATIVE_INT64, &header.version);
    bool whole = header.version > HS_FORMAT_VERSION;
    if (header.version >= 1 && header.version <= HS_FORMAT_VERSION) {
        hs_hdf_read(&hdf, "frames_written", H5T_NATIVE_INT64, 1, &header.frames_written);
        hs_hdf_read(&hdf, "series/samples_written", H5T_NATIVE_INT64, 1, &header.samples_written);
        hs_hdf_read(&hdf, "finished", H5T_NATIVE_INT64, 1, &header.finished);
        hs_result_attributes *labels = &header.labels;
        for (size_t i = 0; i < G_N_ELEMENTS(LABELS); i++) labels->all[i] = hs_hdf_get_text(&hdf, hdf.file, LABELS[i]);
        whole = labels->run_id && labels->config && labels->physics && labels->device &&
                is_count(header.frames_written) && is_count(header.samples_written);
    }
    if (!hs_hdf_close(&hdf) || !whole) hs_result_header_free(&header);
    return header;
}

void hs_result_header_free(hs_result_header *header) {
    for (size_t i = 0; i < G_N_ELEMENTS(LABELS); i++) free(header->labels.all[i]);
    *header = (hs_result_header){0};
}
