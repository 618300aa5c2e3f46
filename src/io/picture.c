#include "io/picture.h"

#include "base/text_file.h"

#include <ctype.h>
#include <glib.h>
#include <inttypes.h>
#include <png.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MAX_SIDE = 1000000, MAX_PIXELS = 16384 * 16384, PNG_SIGNATURE = 8 };

typedef struct {
    FILE *file;
    const char *path;
    const hs_origin *origin;
    hs_picture *picture;
    hs_error *error;
} picture_reader;

static hs_status refuse_damaged(const picture_reader *s, const char *fault) {
    return HS_REJECT(s->error, s->origin, "%s is damaged: %s", s->path, feof(s->file) ? "it ends too soon" : fault);
}

static hs_status allocate(const picture_reader *s, int64_t width, int64_t height) {
    if (width > MAX_SIDE || height > MAX_SIDE || width * height > MAX_PIXELS)
        return HS_REJECT(s->error, s->origin,
                         "%s has %" PRId64 " x %" PRId64 " pixels; the limit is %d in all, and %d along a side",
                         s->path, width, height, MAX_PIXELS, MAX_SIDE);
    const double needed = (double)(width * height) * sizeof *s->picture->pixels, available = hs_memory_available();
    if (needed > available)
        return HS_REJECT(s->error, s->origin,
                         "%s has %" PRId64 " x %" PRId64 " pixels, which need %s of memory, where %s is available",
                         s->path, width, height, hs_size_format(needed).text, hs_size_format(available).text);
    *s->picture = (hs_picture){width, height, calloc((size_t)(width * height), sizeof *s->picture->pixels)};
    return s->picture->pixels ? HS_OK : HS_OUT_OF_MEMORY(s->error);
}

static void on_png_error(png_structp png, const char *message) {
    refuse_damaged(png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static void ignore_png_warning(png_structp png, const char *message) {
    (void)png, (void)message;
}

// This uses libpng's low-level interface, because its simplified reader always applies gamma conversion.
static hs_status decode_png(const picture_reader *s, png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png))) return HS_BAD_INPUT;
    png_init_io(png, s->file);
    png_set_sig_bytes(png, PNG_SIGNATURE);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // allocate() has the limits, with a clearer message
    png_read_info(png, info);
    HS_TRY(allocate(s, png_get_image_width(png, info), png_get_image_height(png, info)));
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    if (G_BYTE_ORDER == G_LITTLE_ENDIAN) png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (int64_t y = 0; y < s->picture->height; y++)
            png_read_row(png, (png_bytep)(s->picture->pixels + y * s->picture->width), NULL);
    png_read_end(png, NULL);
    return HS_OK;
}

static hs_status read_png(picture_reader *s) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, s, on_png_error, ignore_png_warning);
    png_infop info = png_create_info_struct(png);
    const hs_status status = info ? decode_png(s, png, info) : HS_OUT_OF_MEMORY(s->error);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

// Reads one character. A comment is skipped, and the line ending that closes it is returned.
static int pgm_character(FILE *file) {
    int c = getc(file);
    if (c == '#')
        while (c != '\n' && c != '\r' && c != EOF) c = getc(file);
    return c;
}

// Reads a decimal number and the one space after it. Returns -1 for anything else.
static int64_t pgm_number(FILE *file) {
    int c = pgm_character(file);
    while (isspace(c)) c = pgm_character(file);
    if (!isdigit(c)) return -1;
    int64_t number = 0;
    for (; isdigit(c) && number <= INT32_MAX; c = pgm_character(file)) number = 10 * number + (c - '0');
    return isspace(c) || c == EOF ? number : -1;
}

// Returns -1 at the end of the file.
static int64_t pgm_binary(FILE *file, int64_t white) {
    const int high = white > UINT8_MAX ? getc(file) : 0, low = high == EOF ? EOF : getc(file);
    return low == EOF ? -1 : high << 8 | low;
}

// A binary PGM's header ends with one whitespace character. If that was a CR and an LF follows, the LF could be the
// rest of a CRLF or the first pixel. It is skipped only if the file is longer than its pixels need.
static bool skip_line_feed(FILE *file, int64_t pixel_bytes) {
    struct stat status;
    const long start = ftell(file);
    if (fstat(fileno(file), &status) != 0 || fseek(file, -1, SEEK_CUR) != 0) return false;
    const bool has_return = getc(file) == '\r', has_feed = getc(file) == '\n';
    return fseek(file, start + (has_return && has_feed && status.st_size > start + pixel_bytes), SEEK_SET) == 0;
}

// PGM is parsed here because general image libraries either lack its text form, or misread a white level other than 255
// or 65535.
static hs_status read_pgm(const picture_reader *s, bool binary) {
    const int64_t width = pgm_number(s->file), height = pgm_number(s->file), white = pgm_number(s->file);
    if (width < 1 || height < 1 || white < 1 || white > UINT16_MAX)
        return refuse_damaged(s, "its header must give a width, a height and a white level from 1 to 65535");
    HS_TRY(allocate(s, width, height));
    if (binary && !skip_line_feed(s->file, width * height * (white > UINT8_MAX ? 2 : 1)))
        return refuse_damaged(s, strerror(errno));
    for (int64_t i = 0; i < width * height; i++) {
        const int64_t level = binary ? pgm_binary(s->file, white) : pgm_number(s->file);
        if (level < 0 || level > white)
            return refuse_damaged(s, "a pixel is not a whole number from 0 to the white level");
        uint16_t *pixel = s->picture->pixels[i];
        pixel[0] = pixel[1] = pixel[2] = (uint16_t)((level * UINT16_MAX + white / 2) / white);
        pixel[3] = UINT16_MAX;
    }
    if (!binary && pgm_number(s->file) >= 0)
        return HS_REJECT(s->error, s->origin, "%s has more pixels than its header says", s->path);
    return HS_OK;
}

static hs_status read_png_or_pgm(picture_reader *s) {
    unsigned char start[PNG_SIGNATURE] = {0};
    if (fread(start, sizeof start, 1, s->file) == 1 && png_sig_cmp(start, 0, sizeof start) == 0) return read_png(s);
    const int mark = memcmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; // a text editor may add a byte order mark
    const bool binary = start[mark + 1] == '5';
    if (start[mark] == 'P' && (binary || start[mark + 1] == '2') && fseek(s->file, mark + 2, SEEK_SET) == 0)
        return read_pgm(s, binary);
    return HS_REJECT(s->error, s->origin, "%s is not a PNG or PGM picture; save it as one of those", s->path);
}

hs_status hs_picture_read(const char *path, const hs_origin *origin, hs_picture *picture, hs_error *error) {
    *picture = (hs_picture){0};
    picture_reader s = {fopen(path, "rbe"), path, origin, picture, error};
    if (!s.file) return HS_REJECT_UNREADABLE(error, origin, path);
    const hs_status status = read_png_or_pgm(&s);
    fclose(s.file);
    if (status != HS_OK) {
        free(picture->pixels);
        *picture = (hs_picture){0};
    }
    return status;
}

int hs_picture_write(const char *path, const uint32_t *pixels, int width, int height, int stride) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = G_BYTE_ORDER == G_LITTLE_ENDIAN ? PNG_FORMAT_BGRA : PNG_FORMAT_ARGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
    errno = 0;
    if (png_image_write_to_file(&image, path, false, pixels, stride, NULL)) return 0;
    return errno ? errno : EIO;
}
