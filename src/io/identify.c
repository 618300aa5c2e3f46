#include "io/identify.h"

#include "io/checkpoint.h"
#include "io/layout.h"
#include "io/paraview.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Only regular files are opened. Opening anything else, such as a named pipe, could block for ever.
static bool is_regular(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool hs_is_result(const char *path) {
    if (!is_regular(path)) return false;
    hs_result_header heading = hs_result_header_read(path);
    const bool recognised = heading.version != 0;
    hs_result_header_free(&heading);
    return recognised;
}

// Returns a text attribute of the file, which the caller frees, or null.
static char *read_attribute(const char *path, const char *name) {
    if (!is_regular(path)) return NULL;
    hs_hdf hdf;
    hs_hdf_open(&hdf, path);
    char *text = hs_hdf_get_text(&hdf, hdf.file, name);
    if (hs_hdf_close(&hdf)) return text;
    free(text);
    return NULL;
}

bool hs_is_checkpoint(const char *path) {
    return is_regular(path) && hs_checkpoint_header_read(path).method != HS_METHOD_AUTO;
}

bool hs_is_checkpoint_of(const char *path, const char *result) {
    char *owner = read_attribute(path, "checkpoint_of"), *run_id = owner ? read_attribute(result, "run_id") : NULL;
    const bool same = owner && run_id && strcmp(owner, run_id) == 0;
    free(owner);
    free(run_id);
    return same;
}

static bool read_start(const char *path, char *bytes, size_t count) {
    FILE *file = is_regular(path) ? fopen(path, "rbe") : NULL;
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
