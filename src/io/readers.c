#include "io/readers.h"

#include "base/dependency_lock.h"
#include "base/scoped.h"
#include "io/hdf.h"
#include "io/input_dataset.h"
#include "io/npy.h"
#include "io/picture.h"

// How HDF5 reported errors on this thread before a read, which silences it. A program that links the library may use
// HDF5 too.
typedef struct {
    H5E_auto2_t report;
    void *context;
    bool is_known;
} hdf_reporting;

static hdf_reporting begin_read(const hs_input_field *field) {
    hdf_reporting before = {0};
    hs_dependencies_lock();
    before.is_known = field->format != HS_FILE_NPY && H5Eget_auto2(H5E_DEFAULT, &before.report, &before.context) >= 0;
    return before;
}

static void end_read(const hdf_reporting *before) {
    if (before->is_known) (void)H5Eset_auto2(H5E_DEFAULT, before->report, before->context);
    hs_dependencies_unlock();
}

static hs_status read_field_axes(const hs_value *value, hs_pool *pool, hs_input_field *field, hs_error *error) {
    HS_SCOPED(end_read) const hdf_reporting before = begin_read(field);
    const hs_status status = field->format == HS_FILE_NPY ? hs_npy_read_axes(value, field, error)
                                                          : hs_input_dataset_read_axes(value, pool, field, error);
    return hs_error_locate(status, &value->origin, error);
}

static hs_status read_field_values(const hs_value *value, const hs_input_field *field, hs_box box, double *values,
                                   hs_error *error) {
    HS_SCOPED(end_read) const hdf_reporting before = begin_read(field);
    const hs_status status = field->format == HS_FILE_NPY
                                 ? hs_npy_read_values(value, field, box, values, error)
                                 : hs_input_dataset_read_values(value, field, box, values, error);
    return hs_error_locate(status, &value->origin, error);
}

const hs_readers *hs_io_readers(void) {
    static const hs_readers readers = {hs_picture_read, read_field_axes, read_field_values};
    return &readers;
}
