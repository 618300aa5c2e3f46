// A .npy file holds, in order: six magic bytes, two bytes of format version, the length of the header, the header, and
// the raw array. The header is the text of a Python dict with the keys descr, fortran_order and shape.
#include "io/npy.h"

#include "base/scoped.h"
#include "base/text_file.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MAGIC_BYTES = 6, LATEST_VERSION = 3, MAX_HEADER_BYTES = 4096, MAX_RANK = 8, PIECE = 4096 };

typedef struct {
    const char *path;
    FILE *file;
    int64_t start; // the array's offset in the file, in bytes
    char kind;     // f, i, u or b, for floats, signed and unsigned integers, and booleans
    int size;      // of one value, in bytes
    bool is_big_endian, is_fortran;
    int rank;
    int64_t shape[MAX_RANK];
} npy_file;

static hs_status refuse_damaged(const npy_file *npy, const char *fault, hs_error *error) {
    return HS_REJECT(error, NULL, "%s is damaged: %s", npy->path, fault);
}

// Matches the regular expression `pattern` against the value of a key in the header. Returns its first capture group,
// which the caller frees with g_free, or null if there is no match.
static char *find_entry(const char *header, const char *key, const char *pattern) {
    g_autofree char *whole = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static hs_status read_type(npy_file *npy, const char *header, hs_error *error) {
    g_autofree char *fields = find_entry(header, "descr", "(\\[)");
    if (fields)
        return HS_REJECT(error, NULL, "%s holds a structured array; save one of its fields as a plain array",
                         npy->path);
    g_autofree char *type = find_entry(header, "descr", "['\"]([<>|=]\\w[\\w\\[\\]]*)['\"]");
    if (!type) return refuse_damaged(npy, "its header gives no type", error);
    if (type[1] == 'O')
        return HS_REJECT(error, NULL, "%s holds pickled Python objects; save numbers, as with array.astype(float)",
                         npy->path);
    if (!g_regex_match_simple("^.(f[248]|[iu][1248]|b1)$", type, G_REGEX_RAW, 0))
        return HS_REJECT(error, NULL, "%s holds %s (%.20s); save real numbers of up to 64 bits, or booleans", npy->path,
                         type[1] == 'c'          ? "complex numbers"
                         : strchr("SU", type[1]) ? "text"
                                                 : "values of another type",
                         type);
    npy->is_big_endian = *type == '>' || (*type == '=' && G_BYTE_ORDER == G_BIG_ENDIAN);
    npy->kind = type[1];
    npy->size = type[2] - '0';
    return HS_OK;
}

static hs_status read_shape(npy_file *npy, const char *header, hs_error *error) {
    g_autofree char *order = find_entry(header, "fortran_order", "(True|False)");
    g_autofree char *shape = find_entry(header, "shape", "\\(([\\dL,\\s]*)\\)");
    if (!order || !shape) return refuse_damaged(npy, "its header gives no shape or no order", error);
    npy->is_fortran = *order == 'T';
    double bytes = npy->size;
    for (char *next = strpbrk(shape, "0123456789"); next; next = strpbrk(next, "0123456789")) {
        if (npy->rank == MAX_RANK) return HS_REJECT(error, NULL, "%s has more than %d axes", npy->path, MAX_RANK);
        const int64_t length = npy->shape[npy->rank++] = g_ascii_strtoll(next, &next, 10);
        if (length == 0) return HS_REJECT(error, NULL, "%s is empty", npy->path);
        if (length > HS_MAX_AXIS_CELLS)
            return HS_REJECT(error, NULL, "%s has more than %d values along an axis", npy->path, HS_MAX_AXIS_CELLS);
        bytes *= (double)length;
    }
    struct stat facts;
    if (fstat(fileno(npy->file), &facts) != 0) return refuse_damaged(npy, strerror(errno), error);
    const double stored = (double)(facts.st_size - npy->start);
    if (stored > bytes)
        return HS_REJECT(error, NULL, "%s goes on after its array, as when several are saved to one file; save one",
                         npy->path);
    return stored < bytes ? refuse_damaged(npy, "it ends too soon", error) : HS_OK;
}

static uint64_t bits_of(const unsigned char *bytes, int size, bool is_big_endian) {
    uint64_t bits = 0;
    for (int i = 0; i < size; i++) bits = bits << 8 | bytes[is_big_endian ? i : size - 1 - i];
    return bits;
}

static void close_npy(npy_file *npy) {
    if (npy->file) fclose(npy->file);
}

static hs_status open_npy(const char *path, npy_file *npy, hs_error *error) {
    *npy = (npy_file){.path = path, .file = fopen(path, "rbe")};
    if (!npy->file) return HS_REJECT_UNREADABLE(error, NULL, path);
    unsigned char lead[MAGIC_BYTES + 2], length_bytes[4];
    if (fread(lead, sizeof lead, 1, npy->file) != 1) return refuse_damaged(npy, "it ends too soon", error);
    const int version = lead[MAGIC_BYTES], length_size = version == 1 ? 2 : 4;
    if (version < 1 || version > LATEST_VERSION)
        return HS_REJECT(error, NULL, "%s has version %d of the .npy format; versions 1 to %d are read", path, version,
                         LATEST_VERSION);
    if (fread(length_bytes, (size_t)length_size, 1, npy->file) != 1)
        return refuse_damaged(npy, "it ends too soon", error);
    const uint64_t length = bits_of(length_bytes, length_size, false);
    npy->start = (int64_t)(sizeof lead + length) + length_size;
    // Only a structured array has a header longer than this, and the start of the header is enough to recognise one.
    char header[MAX_HEADER_BYTES + 1] = "";
    if (fread(header, MIN(length, MAX_HEADER_BYTES), 1, npy->file) != 1)
        return refuse_damaged(npy, "it ends too soon", error);
    HS_TRY(read_type(npy, header, error));
    return read_shape(npy, header, error);
}

// Maps the array's axes to the model's, with the last as x. Axes of length one are dropped for as long as the array has
// more axes than the model.
static hs_status place_axes(const npy_file *npy, int dimensions, hs_input_field *field, hs_error *error) {
    int kept[MAX_RANK], count = 0;
    for (int i = 0, spare = npy->rank - dimensions; i < npy->rank; i++)
        if (npy->shape[i] > 1 || spare-- <= 0) kept[count++] = i;
    if (count < 1 || count > dimensions)
        return HS_REJECT(error, NULL, "%s has %d axes, but this model needs (%sy, x)%s", npy->path, npy->rank,
                         dimensions == 3 ? "z, " : "", count ? "; save one frame, layer or channel of it" : "");
    for (int axis = 0; axis < count; axis++) {
        const int index = kept[count - 1 - axis];
        field->axes[axis].count = npy->shape[index];
        field->axes[axis].dimension = npy->is_fortran ? npy->rank - 1 - index : index;
    }
    return HS_OK;
}

hs_status hs_npy_read_axes(const hs_value *value, hs_input_field *field, hs_error *error) {
    HS_SCOPED(close_npy) npy_file npy;
    HS_TRY(open_npy(value->file, &npy, error));
    return place_axes(&npy, value->dimensions, field, error);
}

// IEEE 754 half precision has a sign, five bits of exponent and ten of fraction.
static double from_half(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                        : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                       : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double decode(const npy_file *npy, const unsigned char *bytes) {
    const uint64_t bits = bits_of(bytes, npy->size, npy->is_big_endian);
    if (npy->kind == 'b') return bits != 0;
    if (npy->kind == 'u') return (double)bits;
    if (npy->kind == 'i') {
        const uint64_t sign = UINT64_C(1) << (8 * npy->size - 1);
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    if (npy->size == 2) return from_half(bits);
    float single = 0;
    double number = 0;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(&number, &bits, sizeof number);
    return npy->size == 4 ? single : number;
}

// Reads `count` consecutive values, starting at the one numbered `first`.
static bool read_consecutive(const npy_file *npy, int64_t first, int64_t count, double *values) {
    if (fseeko(npy->file, npy->start + first * npy->size, SEEK_SET) != 0) return false;
    unsigned char bytes[PIECE * sizeof(double)];
    for (int64_t done = 0; done < count; done += PIECE) {
        const size_t piece = (size_t)hs_min(count - done, PIECE), size = (size_t)npy->size;
        if (fread(bytes, size, piece, npy->file) != piece) return false;
        for (size_t i = 0; i < piece; i++) *values++ = decode(npy, bytes + i * size);
    }
    return true;
}

hs_status hs_npy_read_values(const hs_value *value, const hs_input_field *field, hs_box box, double *values,
                             hs_error *error) {
    HS_SCOPED(close_npy) npy_file npy;
    HS_TRY(open_npy(value->file, &npy, error));
    const int fast = npy.is_fortran ? 2 : 0, slow = 2 - fast;
    const int64_t length = box.high[fast] - box.low[fast];
    for (int64_t k = box.low[slow]; k < box.high[slow]; k++) {
        for (int64_t j = box.low[1]; j < box.high[1];) {
            // Whole rows are contiguous in the file, so they are read in one call.
            const int64_t rows = length == field->axes[fast].count ? box.high[1] - j : 1;
            const int64_t first = (k * field->axes[1].count + j) * field->axes[fast].count + box.low[fast];
            if (!read_consecutive(&npy, first, rows * length, values))
                return refuse_damaged(&npy, "it ends too soon", error);
            values += rows * length;
            j += rows;
        }
    }
    return HS_OK;
}
