#include "io/dataset.h"

#include "io/hdf.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    hs_hdf hdf;
    const char *path, *name;
    const hs_origin *origin;
    hid_t dataset;
    int rank;
    hsize_t start[H5S_MAX_RANK], shape[H5S_MAX_RANK]; // of the part to read
} source;

static hs_status refuse_damaged(const source *s, hs_error *error) {
    return HS_REJECT(
        error, s->origin,
        "cannot read \"%s\" in %s: the file is damaged, or is compressed with a filter that HDF5 lacks here", s->name,
        s->path);
}

enum { LISTED_BYTES = 300 };

static herr_t list_name(hid_t group, const char *name, const H5L_info_t *link, void *names) {
    (void)group, (void)link;
    GString *list = names;
    const bool full = list->len > LISTED_BYTES;
    g_string_append_printf(list, "%s%.100s", list->len ? ", " : "", full ? "..." : name);
    return full;
}

// Takes hold of the type. h5py saves booleans as an enumeration.
static bool holds_numbers(hs_hdf *hdf, hid_t type) {
    const H5T_class_t class = H5Tget_class(hs_hdf_hold(hdf, type));
    return class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM;
}

static hs_status open_dataset(source *s, hs_error *error) {
    hs_hdf *hdf = &s->hdf;
    if (hdf->failed) return HS_REJECT(error, s->origin, "%s is not an HDF5 file, or is damaged", s->path);
    s->dataset = H5Dopen2(hdf->file, s->name, H5P_DEFAULT);
    if (s->dataset < 0) {
        GString *names = g_string_new(NULL);
        hs_hdf_check(hdf, H5Literate(hdf->file, H5_INDEX_NAME, H5_ITER_INC, NULL, list_name, names));
        hs_error_set(error, s->origin, "%s has no dataset \"%s\"; it holds %s", s->path, s->name,
                     names->len ? names->str : "nothing");
        g_string_free(names, true);
        return HS_BAD_INPUT;
    }
    const bool is_numeric = holds_numbers(hdf, H5Dget_type(hs_hdf_hold(hdf, s->dataset)));
    s->rank = H5Sget_simple_extent_dims(hs_hdf_hold(hdf, H5Dget_space(s->dataset)), s->shape, NULL);
    if (!hs_hdf_check(hdf, s->rank)) return refuse_damaged(s, error);
    if (!is_numeric) return HS_REJECT(error, s->origin, "\"%s\" in %s does not hold real numbers", s->name, s->path);
    return HS_OK;
}

// Sets *frames to the count of whole frames, or to -1 if the dataset has no axis of frames.
static hs_status count_frames(source *s, int dimensions, int64_t *frames, hs_error *error) {
    hs_hdf *hdf = &s->hdf;
    *frames = s->rank == dimensions + 1 ? (int64_t)s->shape[0] : -1;
    if (!hs_hdf_has(hdf, hdf->file, "heatsim_version")) return HS_OK;
    int64_t version = 0;
    hs_hdf_get(hdf, hdf->file, "format_version", H5T_NATIVE_INT64, &version);
    if (version > HS_FORMAT_VERSION) {
        hs_format_refuse(&(hs_origin){.file = s->path}, version, error);
        return HS_REJECT(error, s->origin, "%s", error->message);
    }
    // The result's own dimensions count here, or a 2D result's frames could pass for the layers of a 3D model.
    const htri_t is_3d = H5Lexists(hdf->file, "z", H5P_DEFAULT);
    const htri_t counted = H5Lexists(hdf->file, "frames_written", H5P_DEFAULT);
    if (!hs_hdf_check(hdf, MIN(is_3d, counted))) return refuse_damaged(s, error);
    *frames = s->rank > (is_3d ? 3 : 2) ? (int64_t)s->shape[0] : -1;
    // A copy that xarray has cut down to a few frames still bears the original's count.
    int64_t written = *frames;
    if (*frames > 0 && counted) hs_hdf_read(hdf, "frames_written", H5T_NATIVE_INT64, 1, &written);
    if (*frames > 0) *frames = CLAMP(written, 0, *frames);
    return HS_OK;
}

// Leaves `number` as it is if there is no such attribute.
static hs_status read_attribute(source *s, const char *name, double *number, hs_error *error) {
    if (hs_hdf_has(&s->hdf, s->dataset, name)) hs_hdf_get(&s->hdf, s->dataset, name, H5T_NATIVE_DOUBLE, number);
    if (!s->hdf.failed) return HS_OK;
    return HS_REJECT(error, s->origin, "the attribute %s of \"%s\" in %s must be one number", name, s->name, s->path);
}

// What to add to the dataset's temperatures to put them on the user's scale.
static hs_status scale_shift(source *s, const hs_units *units, double *shift, hs_error *error) {
#define SPELLINGS(names) "^ *(°|deg(ree)?s?)?[ _]*(" names ") *$"
    static const struct {
        const char *pattern;
        double absolute_zero;
    } scales[] = {
        {SPELLINGS("k|kelvins?"), 0},
        {SPELLINGS("c|℃|celsius|centigrade"), -273.15},
        {SPELLINGS("f|℉|fahrenheit"), NAN},
    };
    *shift = 0;
    char *text = units ? hs_hdf_get_text(&s->hdf, s->dataset, "units") : NULL;
    for (size_t i = 0; text && i < G_N_ELEMENTS(scales); i++)
        if (g_regex_match_simple(scales[i].pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            *shift = units->absolute_zero - scales[i].absolute_zero;
    free(text);
    if (isnan(*shift))
        return HS_REJECT(error, s->origin, "\"%s\" in %s is in Fahrenheit; convert it to degC or K", s->name, s->path);
    return HS_OK;
}

// Turns into NaN each value that the attribute lists, if it is there and holds numbers.
static void mask(source *s, const char *name, double *values, size_t count) {
    hs_hdf *hdf = &s->hdf;
    if (!hs_hdf_has(hdf, s->dataset, name)) return;
    const hid_t attribute = hs_hdf_hold(hdf, H5Aopen(s->dataset, name, H5P_DEFAULT));
    const hssize_t listed = H5Sget_simple_extent_npoints(hs_hdf_hold(hdf, H5Aget_space(attribute)));
    if (!holds_numbers(hdf, H5Aget_type(attribute)) || listed < 1) return;
    double *marks = calloc((size_t)listed, sizeof *marks);
    hs_hdf_check(hdf, marks ? H5Aread(attribute, H5T_NATIVE_DOUBLE, marks) : -1);
    for (hssize_t k = 0; marks && k < listed; k++)
        for (size_t i = 0; i < count; i++) values[i] = values[i] == marks[k] ? NAN : values[i];
    free(marks);
}

// Applies netCDF's packing and its marks for missing values, as xarray would, and the change of scale.
static hs_status decode(source *s, const hs_units *units, double *values, size_t count, hs_error *error) {
    double factor = 1, offset = 0, shift = 0;
    HS_TRY(read_attribute(s, "scale_factor", &factor, error));
    HS_TRY(read_attribute(s, "add_offset", &offset, error));
    HS_TRY(scale_shift(s, units, &shift, error));
    mask(s, "_FillValue", values, count);
    mask(s, "missing_value", values, count);
    for (size_t i = 0; i < count; i++) values[i] = values[i] * factor + (offset + shift);
    return s->hdf.failed ? refuse_damaged(s, error) : HS_OK;
}

// The dataset's layers that lie under a slab's held ones. They may run on past its last, and then go round.
static hs_range layers_under(const hs_slab *slab, int64_t layers) {
    const int64_t factor = hs_max(slab->layers / layers, 1); // of domain.refine
    hs_range held = {slab->own.low - slab->margin, slab->own.high + slab->margin};
    if (!slab->periodic) held = (hs_range){hs_max(held.low, 0), hs_min(held.high, slab->layers)};
    if (held.low < 0) held = (hs_range){held.low + slab->layers, held.high + slab->layers};
    const int64_t first = held.low / factor, count = hs_min((held.high - 1) / factor + 1 - first, layers);
    return (hs_range){first % layers, first % layers + count};
}

static hs_status read_layers(source *s, const hs_slab *slab, const hs_units *units, hs_dataset *dataset,
                             hs_error *error) {
    const int slowest = s->rank - dataset->rank;
    const int64_t layers = dataset->cells[dataset->rank - 1];
    const hs_range wanted = dataset->rank == slab->axis + 1 ? layers_under(slab, layers) : (hs_range){0, layers};
    double layer = 1;
    for (int axis = slowest + 1; axis < s->rank; axis++) layer *= (double)s->shape[axis];
    const double count = layer * (double)(wanted.high - wanted.low);
    if (count * sizeof(double) > fmin(hs_memory_available(), (double)PTRDIFF_MAX / 2))
        return HS_REJECT(error, s->origin, "\"%s\" in %s needs %s of memory, which is more than is available", s->name,
                         s->path, hs_size_format(count * sizeof(double)).text);
    dataset->first_layer = wanted.low;
    dataset->values = calloc((size_t)count, sizeof(double));
    if (!dataset->values) return HS_OUT_OF_MEMORY(error);
    for (int64_t first = wanted.low; first < wanted.high; first += (int64_t)s->shape[slowest]) {
        s->start[slowest] = (hsize_t)(first % layers);
        s->shape[slowest] = (hsize_t)hs_min(wanted.high - first, layers - first % layers);
        hs_hdf_read_box(&s->hdf, s->dataset, H5T_NATIVE_DOUBLE, s->start, s->shape, s->rank,
                        dataset->values + (first - wanted.low) * (int64_t)layer);
    }
    return s->hdf.failed ? refuse_damaged(s, error) : decode(s, units, dataset->values, (size_t)count, error);
}

static hs_status read_source(source *s, const hs_slab *slab, const hs_units *units, hs_dataset *dataset,
                             hs_error *error) {
    const int dimensions = slab->axis + 1;
    HS_TRY(open_dataset(s, error));
    int64_t frames = 0;
    HS_TRY(count_frames(s, dimensions, &frames, error));
    if (frames == 0) return HS_REJECT(error, s->origin, "\"%s\" in %s has no whole frame", s->name, s->path);
    if (frames > 0) {
        s->start[0] = (hsize_t)frames - 1;
        s->shape[0] = 1;
    }
    dataset->rank = s->rank - (frames > 0);
    if (dataset->rank < 1 || dataset->rank > 3)
        return HS_REJECT(error, s->origin, "\"%s\" in %s has %d axes; this model needs (%sy, x), or frames of that",
                         s->name, s->path, s->rank, dimensions == 3 ? "z, " : "");
    double count = 1;
    for (int axis = 0; axis < 3; axis++) {
        const hsize_t cells = axis < dataset->rank ? s->shape[s->rank - 1 - axis] : 1;
        if (cells == 0) return HS_REJECT(error, s->origin, "\"%s\" in %s is empty", s->name, s->path);
        dataset->cells[axis] = (int64_t)MIN(cells, INT64_MAX);
        count *= (double)cells;
    }
    if (count > (double)slab->layers * (double)slab->layer_cells) return HS_OK;
    return read_layers(s, slab, units, dataset, error);
}

hs_status hs_dataset_read(const char *path, const char *name, const hs_slab *slab, const hs_units *units,
                          const hs_origin *origin, hs_dataset *dataset, hs_error *error) {
    *dataset = (hs_dataset){0};
    source s = {.path = path, .name = name, .origin = origin};
    hs_hdf_open(&s.hdf, path);
    const hs_status status = read_source(&s, slab, units, dataset, error);
    hs_hdf_close(&s.hdf);
    if (status != HS_OK) {
        free(dataset->values);
        *dataset = (hs_dataset){0};
    }
    return status;
}
