#include "new_file.h"

#include "base/grid.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_STEM = 200 };

static hs_status describe_failure(const hs_new_file *file, int cause, hs_error *error) {
    return HS_FAIL(error, "Cannot save %s: %s", file->path, strerror(cause));
}

hs_status hs_new_file_claim(const char *name, const char *ending, hs_new_file *file, hs_error *error) {
    const char *dot = strrchr(name, '.');
    const int stem = (int)hs_min(dot && dot > name ? dot - name : (int64_t)strlen(name), LONGEST_STEM);
    for (int number = 1;; number++) {
        snprintf(file->path, sizeof file->path, "%.*s-%03d%s", stem, name, number, ending);
        const int descriptor = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) return close(descriptor) == 0 ? HS_OK : hs_new_file_fail(file, errno, error);
        if (errno != EEXIST) return describe_failure(file, errno, error);
    }
}

hs_status hs_new_file_fail(const hs_new_file *file, int cause, hs_error *error) {
    unlink(file->path);
    return describe_failure(file, cause, error);
}
