#include "io/checkpoint.h"

#include "io/hdf.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

// Each member of the state is an attribute of eight bytes.
static const struct {
    const char *name;
    size_t offset;
    bool is_integer;
} members[] = {
    {"step", offsetof(hs_state, step), true},
    {"time", offsetof(hs_state, time), false},
    {"stretch_first_step", offsetof(hs_state, stretch_first_step), true},
    {"stretch_last_step", offsetof(hs_state, stretch_last_step), true},
    {"stretch_start", offsetof(hs_state, stretch_start), false},
    {"stretch_end", offsetof(hs_state, stretch_end), false},
    {"step_size", offsetof(hs_state, step_size), false},
    {"frames", offsetof(hs_state, frames), true},
    {"samples", offsetof(hs_state, samples), true},
    {"reference", offsetof(hs_state, reference), false},
    {"initial_heat", offsetof(hs_state, initial_heat), false},
    {"source_energy", offsetof(hs_state, source_energy), false},
    {"iterations", offsetof(hs_state, iterations), true},
    {"next_step", offsetof(hs_state, next_step), false},
    {"lowest", offsetof(hs_state, lowest), false},
    {"highest", offsetof(hs_state, highest), false},
    {"power", offsetof(hs_state, power), false},
    {"power_in", offsetof(hs_state, power_in), false},
    {"least_flow", offsetof(hs_state, least_flow), false},
};
enum { MEMBER_COUNT = sizeof members / sizeof *members, TUNED_MEMBERS = 12, MEMBER_BYTES = 8 };
_Static_assert(sizeof(hs_state) == MEMBER_COUNT * MEMBER_BYTES, "a checkpoint must hold every member of hs_state");

// A run on the tuned kernels has only the first of them.
static int member_count(const hs_model *model) {
    return hs_model_is_tuned(model) ? TUNED_MEMBERS : MEMBER_COUNT;
}

static hid_t member_type(int member) {
    return members[member].is_integer ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
}

static hid_t field_type(const hs_model *model) {
    return hs_model_precision(model) == HS_SINGLE ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

static size_t field_bytes(const hs_model *model) {
    return (size_t)hs_grid_count(hs_model_grid(model)) * hs_precision_size(hs_model_precision(model));
}

double hs_checkpoint_size(const hs_model *model) {
    enum { METADATA = 16 * 1024 };
    const bool has_heat = !hs_model_is_tuned(model) && hs_model_method(model) != HS_METHOD_STEADY;
    return METADATA + (double)field_bytes(model) * (1 + hs_model_problem(model)->output.peak_temperature + has_heat);
}

// A CRC, because HDF5's own Fletcher sum passes a chunk that a failing disk has turned to zeros.
static uint32_t checksum(const hs_model *model, const hs_snapshot *snapshot) {
    uLong sum = 0;
    for (int i = 0; i < member_count(model); i++)
        sum = crc32_z(sum, (const Bytef *)&snapshot->state + members[i].offset, MEMBER_BYTES);
    sum = crc32_z(sum, snapshot->field, field_bytes(model));
    if (snapshot->peak) sum = crc32_z(sum, snapshot->peak, field_bytes(model));
    if (snapshot->heat) sum = crc32_z(sum, (const Bytef *)snapshot->heat, field_bytes(model));
    return (uint32_t)sum;
}

static void write_field(hs_hdf *hdf, const char *name, const hs_model *model, const void *values) {
    if (hdf->failed) return;
    const int64_t *cells = hs_model_grid(model)->cells;
    const hid_t type = field_type(model), space = hs_hdf_space(hdf, 3, (hsize_t[]){cells[2], cells[1], cells[0]});
    const hid_t dataset =
        hs_hdf_hold(hdf, H5Dcreate2(hdf->file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    hs_hdf_check(hdf, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

int hs_checkpoint_write(const char *path, const hs_model *model, const char *run_id, const hs_snapshot *snapshot) {
    hs_hdf hdf;
    hs_hdf_create(&hdf, path, true);
    hs_hdf_put(&hdf, hdf.file, "format_version", H5T_NATIVE_INT64, 0, &(int64_t){HS_FORMAT_VERSION});
    // Of fixed length, since HDF5 keeps other strings in a heap that has no checksum.
    const hid_t id_type = hs_hdf_hold(&hdf, H5Tcopy(H5T_C_S1));
    hs_hdf_check(&hdf, H5Tset_size(id_type, strlen(run_id) + 1));
    hs_hdf_put(&hdf, hdf.file, "checkpoint_of", id_type, 0, run_id);
    for (int i = 0; i < member_count(model); i++)
        hs_hdf_put(&hdf, hdf.file, members[i].name, member_type(i), 0,
                   (const char *)&snapshot->state + members[i].offset);
    hs_hdf_put(&hdf, hdf.file, "crc32", H5T_NATIVE_UINT32, 0, &(uint32_t){checksum(model, snapshot)});
    write_field(&hdf, "field", model, snapshot->field);
    if (snapshot->peak) write_field(&hdf, "peak", model, snapshot->peak);
    if (snapshot->heat) write_field(&hdf, "heat", model, snapshot->heat);
    if (hs_model_method(model) == HS_METHOD_IMPLICIT)
        hs_hdf_put(&hdf, hdf.file, "implicit", H5T_NATIVE_INT64, 0, &(int64_t){1});
    return hs_hdf_close(&hdf) ? 0 : hdf.cause;
}

// Returns what is wrong with the checkpoint, or null.
static const char *read_snapshot(hs_hdf *hdf, const hs_model *model, const char *run_id, hs_snapshot *snapshot) {
    char *owner = hs_hdf_get_text(hdf, hdf->file, "checkpoint_of");
    const bool foreign = owner && !hdf->failed && strcmp(owner, run_id) != 0;
    hs_hdf_check(hdf, owner ? 0 : -1);
    free(owner);
    if (foreign) return "belongs to another run than the result beside it";

    for (int i = 0; i < member_count(model); i++)
        hs_hdf_get(hdf, hdf->file, members[i].name, member_type(i), (char *)&snapshot->state + members[i].offset);
    uint32_t stored = 0;
    hs_hdf_get(hdf, hdf->file, "crc32", H5T_NATIVE_UINT32, &stored);
    const int64_t cells = hs_grid_count(hs_model_grid(model));
    hs_hdf_read(hdf, "field", field_type(model), cells, snapshot->field);
    if (snapshot->peak) hs_hdf_read(hdf, "peak", field_type(model), cells, snapshot->peak);
    if (snapshot->heat) hs_hdf_read(hdf, "heat", field_type(model), cells, snapshot->heat);
    if (hdf->failed) return "is damaged, or cannot be read";
    return stored == checksum(model, snapshot) ? NULL : "is damaged: its checksum is wrong";
}

hs_status hs_checkpoint_read(const char *path, const hs_model *model, const char *run_id, hs_snapshot *snapshot,
                             hs_error *error) {
    const hs_origin origin = {.file = path};
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    int64_t version = 0;
    hs_hdf_get(&hdf, hdf.file, "format_version", H5T_NATIVE_INT64, &version);
    const char *fault = version > HS_FORMAT_VERSION ? NULL : read_snapshot(&hdf, model, run_id, snapshot);
    hs_hdf_close(&hdf);
    if (version > HS_FORMAT_VERSION) return hs_format_refuse(&origin, version, error);
    if (!fault) return HS_OK;
    return HS_REJECT(
        error, &origin,
        "this checkpoint %s. Nothing was changed. Put back a good copy, or remove it to run from the start", fault);
}

hs_method hs_checkpoint_method(const char *path) {
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    const bool recognised = hs_hdf_has(&hdf, hdf.file, "checkpoint_of"),
               implicit = hs_hdf_has(&hdf, hdf.file, "implicit");
    return !hs_hdf_close(&hdf) || !recognised ? HS_METHOD_AUTO : implicit ? HS_METHOD_IMPLICIT : HS_METHOD_EXPLICIT;
}
