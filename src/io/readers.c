#include "io/readers.h"

#include "io/dataset.h"
#include "io/picture.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The libraries would say less clearly what is wrong, and would wait for ever on a pipe.
static hs_status check_readable(const char *path, const hs_origin *origin, hs_error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return HS_REJECT(error, origin, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode)) return HS_REJECT(error, origin, "cannot read %s: it is not an ordinary file", path);
    return HS_OK;
}

static hs_status read_picture(const char *path, const hs_origin *origin, hs_picture *picture, hs_error *error) {
    *picture = (hs_picture){0};
    HS_TRY(check_readable(path, origin, error));
    return hs_picture_read(path, origin, picture, error);
}

static hs_status read_dataset(const char *path, const char *name, const hs_slab *slab, const hs_units *units,
                              const hs_origin *origin, hs_dataset *dataset, hs_error *error) {
    *dataset = (hs_dataset){0};
    HS_TRY(check_readable(path, origin, error));
    return hs_dataset_read(path, name, slab, units, origin, dataset, error);
}

const hs_readers *hs_io_readers(void) {
    static const hs_readers readers = {read_picture, read_dataset};
    return &readers;
}
