#include "io/identify.h"

#include "io/checkpoint.h"
#include "io/layout.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

bool hs_is_result(const char *path) {
    HS_SCOPED(hs_result_header_free) hs_result_header header = hs_result_header_read(path);
    return header.version != 0;
}

// Returns a text attribute of the file, which the caller frees, or null.
static char *read_attribute(const char *path, const char *name) {
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    g_autofree char *text = hs_hdf_get_text(&hdf, hdf.file, name);
    return hs_hdf_close(&hdf) ? g_steal_pointer(&text) : NULL;
}

bool hs_is_checkpoint(const char *path) {
    return hs_checkpoint_header_read(path).method != HS_METHOD_AUTO;
}

bool hs_is_checkpoint_of(const char *path, const char *result) {
    g_autofree char *owner = read_attribute(path, "checkpoint_of");
    g_autofree char *run_id = owner ? read_attribute(result, "run_id") : NULL;
    return run_id && strcmp(owner, run_id) == 0;
}

// Only a regular file is opened, since a named pipe could block for ever.
static bool read_start(const char *path, char *bytes, size_t count) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file) return false;
    const bool whole = fread(bytes, 1, count, file) == count;
    fclose(file);
    return whole;
}

// A preview has no marker, but its encoding is distinctive: eight-bit RGBA, an sRGB chunk and no other metadata, and
// fast compression. Plotting libraries and picture editors each differ from that in some way.
bool hs_is_preview(const char *path) {
    enum { SIGNATURE = 0, PIXEL_FORMAT = 24, SECOND_CHUNK = 37, THIRD_CHUNK = 50, LENGTH = 56 };
    char start[LENGTH];
    return read_start(path, start, LENGTH) && memcmp(start + SIGNATURE, "\x89PNG", 4) == 0 &&
           memcmp(start + PIXEL_FORMAT, "\x08\x06", 2) == 0 && memcmp(start + SECOND_CHUNK, "sRGB", 4) == 0 &&
           memcmp(start + THIRD_CHUNK, "IDAT\x78\x5e", 6) == 0;
}

bool hs_is_paraview_file(const char *path) {
    char start[sizeof HS_PARAVIEW_HEADER - 1];
    return read_start(path, start, sizeof start) && memcmp(start, HS_PARAVIEW_HEADER, sizeof start) == 0;
}
