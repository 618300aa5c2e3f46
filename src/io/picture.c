#include "io/picture.h"

#include <glib.h>
#include <magick/api.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 1000000, MAX_PIXELS = 16384 * 16384 };

// The library knows a hundred formats, some of which run programs, and reads meaning into a file's name. So it is given
// bytes alone, and only those that begin as PNG or PGM.
static const char *format_of(const char *bytes, size_t size) {
    if (size >= 8 && memcmp(bytes, "\x89PNG\r\n\x1a\n", 8) == 0) return "PNG";
    if (size >= 3 && bytes[0] == 'P' && (bytes[1] == '2' || bytes[1] == '5')) return "PGM";
    return NULL;
}

static hs_status export_pixels(const Image *image, hs_picture *picture, ExceptionInfo *exception, hs_error *error) {
    picture->pixels = calloc(image->columns * image->rows, sizeof *picture->pixels);
    if (!picture->pixels) return HS_OUT_OF_MEMORY(error);
    if (!DispatchImage(image, 0, 0, image->columns, image->rows, "RGBA", ShortPixel, picture->pixels, exception)) {
        free(picture->pixels);
        picture->pixels = NULL;
        return HS_OUT_OF_MEMORY(error);
    }
    picture->width = (int64_t)image->columns;
    picture->height = (int64_t)image->rows;
    return HS_OK;
}

static hs_status decode(const char *path, const char *bytes, size_t size, const hs_origin *origin, hs_picture *picture,
                        hs_error *error) {
    const char *format = format_of(bytes, size);
    if (!format) return HS_REJECT(error, origin, "%s is not a PNG or PGM picture; save it as one of those", path);
    ExceptionInfo exception;
    GetExceptionInfo(&exception);
    const bool ready = InitializeMagickEx(NULL, MAGICK_OPT_NO_SIGNAL_HANDER, &exception) &&
                       SetMagickResourceLimit(WidthResource, MAX_SIDE) &&
                       SetMagickResourceLimit(HeightResource, MAX_SIDE) &&
                       SetMagickResourceLimit(PixelsResource, MAX_PIXELS) && SetMagickResourceLimit(DiskResource, 0);
    ImageInfo *options = ready ? CloneImageInfo(NULL) : NULL;
    if (!options) {
        DestroyExceptionInfo(&exception);
        return HS_FAIL(error, "cannot start the GraphicsMagick library");
    }
    g_strlcpy(options->magick, format, sizeof options->magick);
    options->subrange = 1; // a PGM file may hold several pictures
    Image *image = BlobToImage(options, bytes, size, &exception);
    hs_status status = HS_OK;
    if (image && exception.severity < ErrorException)
        status = export_pixels(image, picture, &exception, error);
    else
        status = HS_REJECT(error, origin, "%s is damaged, or is larger than %d pixels in all or %d along a side (%s)",
                           path, MAX_PIXELS, MAX_SIDE, exception.reason ? exception.reason : "no picture in it");
    if (image) DestroyImageList(image);
    DestroyImageInfo(options);
    DestroyExceptionInfo(&exception);
    return status;
}

hs_status hs_picture_read(const char *path, const hs_origin *origin, hs_picture *picture, hs_error *error) {
    GError *fault = NULL;
    GMappedFile *file = g_mapped_file_new(path, false, &fault);
    if (!file) {
        hs_error_set(error, origin, "%s", fault->message);
        g_error_free(fault);
        return HS_BAD_INPUT;
    }
    const hs_status status =
        decode(path, g_mapped_file_get_contents(file), g_mapped_file_get_length(file), origin, picture, error);
    g_mapped_file_unref(file);
    return status;
}
