#include "io/readers.h"

#include "io/dataset.h"
#include "io/picture.h"

const hs_readers *hs_io_readers(void) {
    static const hs_readers readers = {hs_picture_read, hs_dataset_read};
    return &readers;
}
