#include "io/hdf.h"

#include <assert.h>
#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

hs_status hs_format_refuse(const hs_origin *origin, int64_t version, hs_error *error) {
    return HS_REJECT(error, origin,
                     "the file has format_version %" PRId64 ", from a newer heatsim; this one reads up to %d", version,
                     HS_FORMAT_VERSION);
}

bool hs_hdf_check(hs_hdf *hdf, int64_t result) {
    if (result < 0 && !hdf->failed) {
        hdf->failed = true;
        hdf->cause = errno ? errno : EIO;
    }
    return !hdf->failed;
}

hid_t hs_hdf_hold(hs_hdf *hdf, hid_t handle) {
    hs_hdf_check(hdf, handle);
    if (handle >= 0 && !(hdf->failed && hdf->writing)) {
        assert(hdf->count < HS_HDF_MAX_HANDLES);
        hdf->handles[hdf->count++] = handle;
    }
    return handle;
}

void hs_hdf_leave(const hs_hdf_scope *scope) {
    hs_hdf *hdf = scope->hdf;
    while (hdf->count > scope->mark) {
        const hid_t handle = hdf->handles[--hdf->count];
        if (!(hdf->failed && hdf->writing)) hs_hdf_check(hdf, H5Idec_ref(handle));
    }
}

// Initialises `hdf`, and returns the file access property list.
static hid_t start(hs_hdf *hdf, bool writing) {
    *hdf = (hs_hdf){.file = H5I_INVALID_HID, .writing = writing};
    hs_hdf_check(hdf, H5Eset_auto2(H5E_DEFAULT, NULL, NULL)); // each thread has its own setting
    const hid_t access = hs_hdf_hold(hdf, H5Pcreate(H5P_FILE_ACCESS));
    hs_hdf_check(hdf, H5Pset_file_locking(access, false, true));
    // Keep the metadata cache small. It counts each entry by its size on disk, which is a small part of its size in
    // memory, so with the default limit a model of a thousand regions would use 30 MB.
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    hs_hdf_check(hdf, H5Pget_mdc_config(access, &cache));
    cache.initial_size = cache.min_size = cache.max_size = 128 << 10;
    hs_hdf_check(hdf, H5Pset_mdc_config(access, &cache));
    errno = 0;
    return access;
}

void hs_hdf_create(hs_hdf *hdf, const char *path, bool checksummed) {
    const hid_t access = start(hdf, true);
    if (checksummed) hs_hdf_check(hdf, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    // netCDF lists objects in order of creation, and cannot add to a file that does not record that order.
    const hid_t creation = hs_hdf_hold(hdf, H5Pcreate(H5P_FILE_CREATE));
    hs_hdf_check(hdf, H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    hs_hdf_check(hdf, H5Pset_attr_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    if (!hdf->failed) hdf->file = hs_hdf_hold(hdf, H5Fcreate(path, H5F_ACC_EXCL, creation, access));
}

void hs_hdf_open(hs_hdf *hdf, const char *path) {
    const hid_t access = start(hdf, false);
    hs_hdf_check(hdf, g_file_test(path, G_FILE_TEST_IS_REGULAR) ? 0 : -1);
    if (!hdf->failed) hdf->file = hs_hdf_hold(hdf, H5Fopen(path, H5F_ACC_RDONLY, access));
}

bool hs_hdf_close(hs_hdf *hdf) {
    hs_hdf_leave(&(hs_hdf_scope){hdf, 0});
    return !hdf->failed;
}

hid_t hs_hdf_space(hs_hdf *hdf, int rank, const hsize_t *shape) {
    return hs_hdf_hold(hdf, rank ? H5Screate_simple(rank, shape, NULL) : H5Screate(H5S_SCALAR));
}

hid_t hs_hdf_text_type(hs_hdf *hdf) {
    const hid_t type = hs_hdf_hold(hdf, H5Tcopy(H5T_C_S1));
    hs_hdf_check(hdf, H5Tset_size(type, H5T_VARIABLE));
    hs_hdf_check(hdf, H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

void hs_hdf_put(hs_hdf *hdf, hid_t object, const char *name, hid_t type, hsize_t count, const void *values) {
    if (hdf->failed) return;
    HS_HDF_SCOPE(hdf);
    const hid_t space = hs_hdf_space(hdf, count > 0, &count);
    const hid_t attribute = hs_hdf_hold(hdf, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    hs_hdf_check(hdf, H5Awrite(attribute, type, values));
}

void hs_hdf_put_text(hs_hdf *hdf, hid_t object, const char *name, const char *text) {
    HS_HDF_SCOPE(hdf);
    hs_hdf_put(hdf, object, name, hs_hdf_text_type(hdf), 0, &text);
}

void hs_hdf_put_fixed_text(hs_hdf *hdf, hid_t object, const char *name, const char *text) {
    HS_HDF_SCOPE(hdf);
    const hid_t type = hs_hdf_hold(hdf, H5Tcopy(H5T_C_S1));
    hs_hdf_check(hdf, H5Tset_size(type, strlen(text) + 1));
    hs_hdf_put(hdf, object, name, type, 0, text);
}

bool hs_hdf_has(hs_hdf *hdf, hid_t object, const char *name) {
    if (hdf->failed) return false;
    const htri_t exists = H5Aexists(object, name);
    return hs_hdf_check(hdf, exists) && exists;
}

static hssize_t values_in(hs_hdf *hdf, hid_t space) {
    const hssize_t count = H5Sget_simple_extent_npoints(hs_hdf_hold(hdf, space));
    hs_hdf_check(hdf, count);
    return count;
}

void hs_hdf_get(hs_hdf *hdf, hid_t object, const char *name, hid_t type, void *value) {
    hs_hdf_get_many(hdf, object, name, type, 1, value);
}

void hs_hdf_get_many(hs_hdf *hdf, hid_t object, const char *name, hid_t type, int count, void *values) {
    if (hdf->failed) return;
    HS_HDF_SCOPE(hdf);
    const hid_t attribute = hs_hdf_hold(hdf, H5Aopen(object, name, H5P_DEFAULT));
    hs_hdf_check(hdf, values_in(hdf, H5Aget_space(attribute)) == count ? H5Aread(attribute, type, values) : -1);
}

static char *read_text(hs_hdf *hdf, hid_t attribute, hid_t type) {
    const htri_t variable = H5Tis_variable_str(type);
    if (!hs_hdf_check(hdf, variable)) return NULL;
    char *text = NULL;
    if (variable) {
        char *stored = NULL;
        if (!hs_hdf_check(hdf, H5Aread(attribute, type, &stored))) return NULL;
        text = strdup(stored ? stored : "");
        hs_hdf_check(hdf, H5free_memory(stored));
    } else {
        text = calloc(H5Tget_size(type) + 1, 1);
        if (text) hs_hdf_check(hdf, H5Aread(attribute, type, text));
    }
    hs_hdf_check(hdf, text ? 0 : -1);
    return text;
}

char *hs_hdf_get_text(hs_hdf *hdf, hid_t object, const char *name) {
    if (!hs_hdf_has(hdf, object, name)) return NULL;
    HS_HDF_SCOPE(hdf);
    const hid_t attribute = hs_hdf_hold(hdf, H5Aopen(object, name, H5P_DEFAULT));
    const hid_t type = hs_hdf_hold(hdf, H5Aget_type(attribute));
    const bool is_text = H5Tget_class(type) == H5T_STRING && values_in(hdf, H5Aget_space(attribute)) == 1;
    return is_text ? read_text(hdf, attribute, type) : NULL;
}

bool hs_hdf_has_shape(hs_hdf *hdf, hid_t dataset, int rank, const hsize_t *shape) {
    HS_HDF_SCOPE(hdf);
    hsize_t found[H5S_MAX_RANK];
    const int found_rank = H5Sget_simple_extent_dims(hs_hdf_hold(hdf, H5Dget_space(dataset)), found, NULL);
    return hs_hdf_check(hdf, found_rank) && found_rank == rank &&
           memcmp(found, shape, (size_t)rank * sizeof *found) == 0;
}

void hs_hdf_expect_shape(hs_hdf *hdf, hid_t dataset, int rank, const hsize_t *shape) {
    hs_hdf_check(hdf, hs_hdf_has_shape(hdf, dataset, rank, shape) ? 0 : -1);
}

void hs_hdf_read(hs_hdf *hdf, const char *name, hid_t type, int64_t count, void *values) {
    if (hdf->failed) return;
    HS_HDF_SCOPE(hdf);
    const hid_t dataset = hs_hdf_hold(hdf, H5Dopen2(hdf->file, name, H5P_DEFAULT));
    const bool fits = values_in(hdf, H5Dget_space(dataset)) == count;
    hs_hdf_check(hdf, fits ? H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) : -1);
}

static hid_t select_box(hs_hdf *hdf, hid_t dataset, const hsize_t *start, const hsize_t *shape, int rank) {
    const hid_t space = hs_hdf_hold(hdf, H5Dget_space(dataset));
    const bool fits = H5Sget_simple_extent_ndims(space) == rank;
    hs_hdf_check(hdf, fits ? H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, shape, NULL) : -1);
    return space;
}

void hs_hdf_write_box(hs_hdf *hdf, hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *shape, int rank,
                      const void *values) {
    if (hdf->failed) return;
    HS_HDF_SCOPE(hdf);
    const hid_t box = select_box(hdf, dataset, start, shape, rank), memory = hs_hdf_space(hdf, rank, shape);
    if (!hdf->failed) hs_hdf_check(hdf, H5Dwrite(dataset, type, memory, box, H5P_DEFAULT, values));
}

void hs_hdf_read_box(hs_hdf *hdf, hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *shape, int rank,
                     void *values) {
    if (hdf->failed) return;
    HS_HDF_SCOPE(hdf);
    const hid_t box = select_box(hdf, dataset, start, shape, rank), memory = hs_hdf_space(hdf, rank, shape);
    if (!hdf->failed) hs_hdf_check(hdf, H5Dread(dataset, type, memory, box, H5P_DEFAULT, values));
}

int64_t hs_hdf_contiguous_box(const int64_t cells[3], int64_t first, int64_t most, hsize_t start[3], hsize_t shape[3]) {
    int64_t count = 1, stride = 1;
    for (int axis = 0; axis < 3; stride *= cells[axis++]) {
        const int64_t index = first / stride % cells[axis], size = CLAMP(most / stride, 1, cells[axis] - index);
        start[2 - axis] = (hsize_t)index;
        shape[2 - axis] = (hsize_t)size;
        count *= size;
    }
    return count;
}
