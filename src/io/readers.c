#include "io/readers.h"

#include "io/input_dataset.h"
#include "io/npy.h"
#include "io/picture.h"

static hs_status read_field_axes(const hs_value *value, hs_pool *pool, hs_input_field *field, hs_error *error) {
    const hs_status status = field->format == HS_FILE_NPY ? hs_npy_read_axes(value, field, error)
                                                          : hs_input_dataset_read_axes(value, pool, field, error);
    return hs_error_locate(status, &value->origin, error);
}

static hs_status read_field_values(const hs_value *value, const hs_input_field *field, hs_box box, double *values,
                                   hs_error *error) {
    const hs_status status = field->format == HS_FILE_NPY
                                 ? hs_npy_read_values(value, field, box, values, error)
                                 : hs_input_dataset_read_values(value, field, box, values, error);
    return hs_error_locate(status, &value->origin, error);
}

const hs_readers *hs_io_readers(void) {
    static const hs_readers readers = {hs_picture_read, read_field_axes, read_field_values};
    return &readers;
}
