#include "io/input_copies.h"

#include "io/scales.h"

#include <stdio.h>
#include <sys/stat.h>

enum { MOST_BYTES = 64 << 20, CHUNK = 1 << 18, METADATA = 8192 };

static bool is_initial(const char *setting) {
    const char *last = strrchr(setting, '.');
    g_autofree char *group = g_strndup(setting, last ? (size_t)(last - setting) : 0);
    return strcmp(group, "initial") == 0 || (g_str_has_prefix(group, "regions") && g_str_has_suffix(group, ".initial"));
}

// Returns the settings that name a file, a line for each, or null if none of them needs a copy.
static char *settings_of(const hs_problem *problem, const char *path) {
    GString *settings = g_string_new("");
    for (int64_t i = 0; i < problem->input_uses.count; i++) {
        const hs_input_use *use = &problem->input_uses.items[i];
        if (use->path == path && !is_initial(use->setting)) g_string_append_printf(settings, "%s\n", use->setting);
    }
    return g_string_free(settings, settings->len == 0);
}

// Returns the file's size and takes it from the room, or returns zero if it gets no copy.
static size_t take_room(const char *path, size_t *room) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || (size_t)facts.st_size > *room) return 0;
    *room -= (size_t)facts.st_size;
    return (size_t)facts.st_size;
}

static void write_copy(hs_hdf *hdf, int number, const char *path, const char *settings, size_t *room) {
    HS_HDF_SCOPE(hdf);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    const bool has_copy = take_room(path, room) && g_file_get_contents(path, &bytes, &size, NULL) && size > 0;
    char name[32], dimension[32];
    snprintf(name, sizeof name, "inputs/file_%d", number);
    snprintf(dimension, sizeof dimension, "inputs/byte_%d", number);
    hs_scale scale = {.length = size};
    const hsize_t chunk = MIN(size, CHUNK);
    if (has_copy) hs_scale_create_bare(hdf, dimension, &scale);
    const hs_dataset_axes along = {has_copy, {&scale}, has_copy ? &chunk : NULL};
    const hid_t handle = hs_dataset_create(hdf, name, H5T_NATIVE_UINT8, &along, NULL, H5D_ALLOC_TIME_EARLY);
    if (has_copy) hs_hdf_write_box(hdf, handle, H5T_NATIVE_UINT8, &(hsize_t){0}, &scale.length, 1, bytes);
    g_autofree char *shown = has_copy ? g_path_get_basename(path) : g_canonicalize_filename(path, NULL);
    g_autofree char *valid = g_utf8_make_valid(shown, -1);
    hs_hdf_put_text(hdf, handle, "path", valid);
    hs_hdf_put_text(hdf, handle, "settings", settings);
    hs_scale_finish(hdf, &scale);
}

void hs_input_copies_write(hs_hdf *hdf, const hs_problem *problem) {
    size_t room = MOST_BYTES;
    for (int i = 1; i < problem->input_file_count && !hdf->failed; i++) {
        g_autofree char *settings = settings_of(problem, problem->input_files[i]);
        if (settings) write_copy(hdf, i, problem->input_files[i], settings, &room);
    }
}

double hs_input_copies_size(const hs_problem *problem) {
    size_t room = MOST_BYTES;
    double bytes = 0;
    for (int i = 1; i < problem->input_file_count; i++) {
        g_autofree char *settings = settings_of(problem, problem->input_files[i]);
        if (settings) bytes += METADATA + (double)(strlen(settings) + take_room(problem->input_files[i], &room));
    }
    return bytes;
}
