// Reads the text files that users write.
#pragma once

#include "base/memory.h"

#include <errno.h>
#include <string.h>

// Reads a whole file, without any byte-order mark. The caller frees `text`, even on failure.
hs_status hs_file_read_text(const char *path, size_t most_bytes, char **text, hs_error *error);

#define HS_REJECT_UNREADABLE(error, origin, path) HS_REJECT(error, origin, "cannot read %s: %s", path, strerror(errno))
#define HS_REJECT_LARGE_FILE(error, origin, path, most_bytes)                                                          \
    HS_REJECT(error, origin, "%s is larger than the limit of %s", path, hs_size_format((double)(most_bytes)).text)
