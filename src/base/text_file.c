#include "base/text_file.h"

#include <stdio.h>
#include <stdlib.h>

// Reads to the end of the file, or until it has more than `most_bytes`. Returns false if memory runs out.
static bool read_bytes(FILE *file, size_t most_bytes, char **bytes, size_t *size) {
    for (size_t capacity = 1 << 16;; capacity *= 2) {
        char *grown = realloc(*bytes, capacity + 2);
        if (!grown) return false;
        *bytes = grown;
        *size += fread(grown + *size, 1, capacity + 1 - *size, file);
        grown[*size] = '\0';
        if (*size <= capacity || *size > most_bytes) return true;
    }
}

hs_status hs_file_read_text(const char *path, size_t most_bytes, char **text, hs_error *error) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    *text = NULL;
    FILE *file = fopen(path, "rb");
    if (!file) return HS_REJECT_UNREADABLE(error, NULL, path);
    size_t size = 0;
    const hs_status status = !read_bytes(file, most_bytes, text, &size) ? HS_OUT_OF_MEMORY(error)
                             : ferror(file)                             ? HS_REJECT_UNREADABLE(error, NULL, path)
                                                                        : HS_OK;
    fclose(file);
    HS_TRY(status);
    if (strlen(*text) != size)
        return HS_REJECT(error, NULL, "%s is not UTF-8 text; save it as plain text in UTF-8", path);
    if (size > most_bytes) return HS_REJECT_LARGE_FILE(error, NULL, path, most_bytes);
    const size_t mark = sizeof byte_order_mark - 1;
    if (strncmp(*text, byte_order_mark, mark) == 0) memmove(*text, *text + mark, size + 1 - mark);
    return HS_OK;
}
