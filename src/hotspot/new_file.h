// A text file that is written under a temporary name, and takes its own only once it is whole.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

// It must start zeroed. Closing it removes a file that has not been committed.
typedef struct {
    const char *path;
    char *temporary;
    FILE *out;
} hs_new_text_file;

// It refuses a path that exists unless `force` is set, and always one of the `inputs`, which end with a null.
hs_status hs_new_text_file_open(const char *path, bool force, const char *const *inputs, hs_new_text_file *file,
                                hs_error *error);
// Checks the writes so far.
hs_status hs_new_text_file_flush(const hs_new_text_file *file, hs_error *error);
hs_status hs_new_text_file_commit(hs_new_text_file *file, hs_error *error);
void hs_new_text_file_close(hs_new_text_file *file);
