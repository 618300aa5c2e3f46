// Names the files that the window saves, so that none replaces another.
#pragma once

#include "base/error.h"

typedef struct {
    char path[512];
} hs_new_file;

// Creates an empty file in the working folder, as NAME-001 and the ending, or under the next free number. NAME is
// `name` less its extension.
hs_status hs_new_file_claim(const char *name, const char *ending, hs_new_file *file, hs_error *error);
// Sets the error for a file that could not be written, and removes the file. `cause` is an errno.
hs_status hs_new_file_fail(const hs_new_file *file, int cause, hs_error *error);
