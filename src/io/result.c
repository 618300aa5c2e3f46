#include "io/result.h"

#include "io/files.h"
#include "io/gather.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    PIECE = HS_GATHER_PIECE,
    BATCH_BYTES = 8 << 20,       // the most memory for buffered samples
    BATCH_MICROSECONDS = 250000, // the least time between writes of samples, unless a frame or a full batch forces one
};

hs_status hs_result_init(hs_result *result, const hs_model *model, const char *name, hs_error *error) {
    *result = (hs_result){.model = model, .name = name, .descriptor = -1};
    HS_TRY(hs_datasets_list(&result->datasets, model, error));
    const int64_t datasets = result->datasets.list.count;
    result->batch_capacity = CLAMP(BATCH_BYTES / (int64_t)sizeof(double) / datasets, 1, 4096);
    HS_POOL_NEW(&result->datasets.pool, result->batch, datasets * result->batch_capacity, error);
    HS_POOL_NEW(&result->datasets.pool, result->piece, PIECE, error);
    HS_POOL_NEW(&result->datasets.pool, result->narrowed, PIECE, error);
    return HS_OK;
}

void hs_result_close(hs_result *result) {
    if (result->descriptor >= 0) close(result->descriptor);
    hs_datasets_free(&result->datasets);
    result->descriptor = -1;
}

hs_status hs_result_open(hs_result *result, const char *path, hs_error *error) {
    result->descriptor = open(path, O_RDWR | O_CLOEXEC);
    struct stat status;
    if (result->descriptor < 0 || fstat(result->descriptor, &status) != 0)
        return hs_file_write_failed(result->name, errno, error);
    // If the file system cannot reserve space, a full disk is reported by a later write instead.
    const bool has_holes = status.st_blocks * S_BLKSIZE < status.st_size;
    if (has_holes && fallocate(result->descriptor, 0, 0, status.st_size) != 0 && errno != EOPNOTSUPP)
        return hs_file_write_failed(result->name, errno, error);
    return HS_OK;
}

static hs_status write_at(const hs_result *result, int64_t offset, const void *data, int64_t bytes, hs_error *error) {
    for (int64_t done = 0; done < bytes;) {
        const ssize_t written =
            pwrite(result->descriptor, (const char *)data + done, (size_t)(bytes - done), offset + done);
        if (written < 0 && errno != EINTR) return hs_file_write_failed(result->name, errno, error);
        done += hs_max(written, 0);
    }
    return HS_OK;
}

static int64_t item_offset(const hs_dataset *dataset, int64_t item) {
    return dataset->offset + item * dataset->item_bytes;
}

static hs_status write_items(const hs_result *result, const hs_dataset *dataset, int64_t first, int64_t count,
                             const void *items, hs_error *error) {
    if (first < 0 || first + count > result->datasets.length[dataset->frequency])
        return HS_FAIL(error, "%s has no room for item %" PRId64 " of /%s", result->name, first + count, dataset->name);
    return write_at(result, item_offset(dataset, first), items, count * dataset->item_bytes, error);
}

static hs_status set_counter(const hs_result *result, hs_result_quantity counter, int64_t value, hs_error *error) {
    return write_items(result, &result->datasets.list.items[counter], 0, 1, &value, error);
}

static int64_t items_up_to(const hs_dataset *dataset, const hs_state *state) {
    return dataset->frequency == HS_EACH_FRAME ? state->frames : state->samples;
}

// Marks the items from `first` onwards as not yet written, with NaN, or with -1 in a dataset of integers.
static hs_status mark_unwritten(hs_result *result, const hs_dataset *dataset, int64_t first, hs_error *error) {
    const int64_t length = result->datasets.length[dataset->frequency], size = CLAMP(length - first, 0, PIECE);
    if (dataset->is_integer)
        memset(result->piece, 0xff, (size_t)size * sizeof(int64_t));
    else
        for (int64_t i = 0; i < size; i++) result->piece[i] = NAN;
    for (; first < length; first += size)
        HS_TRY(write_items(result, dataset, first, hs_min(size, length - first), result->piece, error));
    return HS_OK;
}

static hs_status copy_datasets(hs_result *result, int source, const hs_datasets *from, const hs_state *state,
                               hs_error *error) {
    for (int64_t i = 0; i < from->list.count; i++) {
        const hs_dataset *old = &from->list.items[i], *new = &result->datasets.list.items[i];
        if (old->is_missing) HS_TRY(mark_unwritten(result, new, 0, error));
        if (old->frequency == HS_ONCE || old->is_missing) continue;
        if (items_up_to(old, state) > result->datasets.length[old->frequency])
            return HS_FAIL(error, "%s has no room for /%s up to its checkpoint", result->name, old->name);
        const int64_t total = items_up_to(old, state) * old->item_bytes, most = PIECE * sizeof(double);
        for (int64_t done = 0; done < total; done += most) {
            const int64_t bytes = hs_min(most, total - done);
            const ssize_t got = pread(source, result->piece, (size_t)bytes, old->offset + done);
            if (got != bytes)
                return HS_FAIL(error, "cannot read %s: %s", result->name, strerror(got < 0 ? errno : EIO));
            HS_TRY(write_at(result, new->offset + done, result->piece, bytes, error));
        }
    }
    return HS_OK;
}

hs_status hs_result_copy(hs_result *result, const char *path, const hs_datasets *from, const hs_state *state,
                         hs_error *error) {
    const int source = open(path, O_RDONLY | O_CLOEXEC);
    if (source < 0) return HS_FAIL(error, "cannot read %s: %s", path, strerror(errno));
    const hs_status status = copy_datasets(result, source, from, state, error);
    close(source);
    return status;
}

hs_status hs_result_rewind(hs_result *result, const hs_state *state, hs_error *error) {
    HS_TRY(set_counter(result, HS_FINISHED, 0, error));
    HS_TRY(set_counter(result, HS_FRAMES_WRITTEN, state->frames, error));
    HS_TRY(set_counter(result, HS_SAMPLES_WRITTEN, state->samples, error));
    for (int64_t i = 0; i < result->datasets.list.count; i++) {
        const hs_dataset *dataset = &result->datasets.list.items[i];
        if (dataset->frequency != HS_ONCE && dataset->quantity != HS_FIELD_VALUES &&
            dataset->quantity != HS_COUPLER_OUTPUTS)
            HS_TRY(mark_unwritten(result, dataset, items_up_to(dataset, state), error));
    }
    return HS_OK;
}

static hs_status flush_samples(hs_result *result, hs_error *error) {
    if (!result->batch_count) return HS_OK;
    // Write the datasets in reverse order, so that the times come last. A reader may then assume that a sample is
    // complete if its time is not NaN.
    for (int64_t i = result->datasets.list.count - 1; i >= 0; i--) {
        const hs_dataset *dataset = &result->datasets.list.items[i];
        if (dataset->frequency != HS_EACH_SAMPLE) continue;
        const double *row = result->batch + i * result->batch_capacity;
        HS_TRY(write_items(result, dataset, result->batch_first, result->batch_count, row, error));
    }
    HS_TRY(set_counter(result, HS_SAMPLES_WRITTEN, result->batch_first + result->batch_count, error));
    result->batch_count = 0;
    result->next_flush = g_get_monotonic_time() + BATCH_MICROSECONDS;
    return HS_OK;
}

hs_status hs_result_sample(hs_result *result, const hs_state *state, const hs_measures *measures, hs_error *error) {
    const hs_units *units = &result->model->problem->units;
    if (!result->batch_count) result->batch_first = state->samples - 1;
    double *column = result->batch + result->batch_count++;
    for (int64_t i = 0; i < result->datasets.list.count; i++) {
        const hs_dataset *dataset = &result->datasets.list.items[i];
        if (dataset->frequency == HS_EACH_SAMPLE)
            column[i * result->batch_capacity] = hs_dataset_sample(dataset, units, state, measures);
    }
    const bool due = result->batch_count == result->batch_capacity || g_get_monotonic_time() >= result->next_flush;
    return due ? flush_samples(result, error) : HS_OK;
}

static hs_status write_field(hs_result *result, const hs_dataset *dataset, const hs_snapshot *snapshot,
                             hs_error *error) {
    const hs_precision precision = result->model->problem->precision;
    const int64_t cells = hs_grid_count(&result->model->mesh->grid), most = PIECE / dataset->components;
    const int64_t cell_bytes = dataset->item_bytes / cells, start = item_offset(dataset, snapshot->state.frames - 1);
    for (int64_t first = 0; first < cells; first += most) {
        const int64_t count = hs_min(most, cells - first);
        hs_gather_field(result->model, snapshot, dataset->index, first, count, result->piece);
        const void *values = result->piece;
        if (precision == HS_SINGLE) {
            for (int64_t i = 0; i < count * dataset->components; i++) result->narrowed[i] = (float)result->piece[i];
            values = result->narrowed;
        }
        HS_TRY(write_at(result, start + first * cell_bytes, values, count * cell_bytes, error));
    }
    // Start writing a large frame to disk now, so that the next checkpoint has little to wait for. This is only a hint,
    // and the next sync reports any failure.
    if (cells > most) sync_file_range(result->descriptor, start, dataset->item_bytes, SYNC_FILE_RANGE_WRITE);
    return HS_OK;
}

static hs_status write_coupler_outputs(hs_result *result, const hs_dataset *dataset, const hs_snapshot *snapshot,
                                       hs_error *error) {
    const int64_t count = hs_coupler_output_count(result->model), size = sizeof(double);
    for (int64_t first = 0; first < count; first += PIECE) {
        const int64_t some = hs_min(count - first, PIECE);
        for (int64_t i = 0; i < some; i++)
            result->piece[i] = *hs_coupler_output(result->model, &snapshot->settled, first + i);
        HS_TRY(write_at(result, item_offset(dataset, snapshot->state.frames - 1) + first * size, result->piece,
                        some * size, error));
    }
    return HS_OK;
}

hs_status hs_result_frame(hs_result *result, const hs_snapshot *snapshot, hs_error *error) {
    const hs_state *state = &snapshot->state;
    const hs_dataset *datasets = result->datasets.list.items;
    HS_TRY(flush_samples(result, error));
    // The step number is written first, because write_items checks that the file has room for this frame.
    HS_TRY(write_items(result, &datasets[HS_FRAME_STEP], state->frames - 1, 1, &state->step, error));
    for (int64_t i = 0; i < result->datasets.list.count; i++) {
        if (datasets[i].quantity == HS_FIELD_VALUES) HS_TRY(write_field(result, &datasets[i], snapshot, error));
        if (datasets[i].quantity == HS_COUPLER_OUTPUTS)
            HS_TRY(write_coupler_outputs(result, &datasets[i], snapshot, error));
    }
    const double time = hs_units_from_si(state->time, result->model->problem->units.time);
    HS_TRY(write_items(result, &datasets[HS_FRAME_TIME], state->frames - 1, 1, &time, error));
    return set_counter(result, HS_FRAMES_WRITTEN, state->frames, error);
}

hs_status hs_result_sync(hs_result *result, hs_error *error) {
    HS_TRY(flush_samples(result, error));
    return fdatasync(result->descriptor) == 0 ? HS_OK : hs_file_write_failed(result->name, errno, error);
}

hs_status hs_result_finish(hs_result *result, hs_error *error) {
    HS_TRY(set_counter(result, HS_FINISHED, 1, error));
    return hs_result_sync(result, error);
}
