#include "feed/replay.h"

#include "backend.h"
#include "base/clock.h"
#include "base/scoped.h"
#include "base/search.h"
#include "feed/coupler_labels.h"
#include "feed/describe.h"
#include "feed/view_sampler.h"
#include "io/recording.h"
#include "problem/names.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double POLL_SECONDS = 0.25, TICK = 1.0 / 60, SCAN_SECONDS = 0.05;
// At a speed of one, a replay lasts DURATION seconds, unless that puts the frames per second outside these bounds.
static const double DURATION = 10, MIN_FRAME_RATE = 2, MAX_FRAME_RATE = 30;
static const double TOP_SPEED = 128;

// One run's result, with one frame in memory.
typedef struct {
    hs_scene *scene;
    hs_result_header header;
    int16_t *materials;
    hs_frame frame;
    bool frame_valid;     // `frame` was read without error
    int64_t held, wanted; // frame numbers; `held` is -1 until a frame has been read
    int64_t traced;       // the probe samples added to the traces so far
    hs_view_sampler sampler;
    const char *path;
    hs_conductivities conductivities;
    HS_LIST(double) sample_times; // of the traced samples
    double temperatures[2];       // their range
    int64_t scanned;              // the frames that the range of another quantity covers
} open_result;

struct hs_replay {
    const char *path;
    hs_link *link;
    open_result *now;
    double frames_due;          // frames that are due
    double ticked, next_poll;   // hs_clock times
    bool unreadable, bad_frame; // whether each error has been reported to the window
    hs_window_message from_window;
};

static hs_status extremes(void *context, const hs_blocks *blocks, const hs_extremes_target *target, hs_error *error) {
    (void)error;
    const open_result *result = context;
    const hs_axis *axes = result->scene->description.axes;
    const int64_t strides[] = {1, axes[0].cells, axes[0].cells * axes[1].cells};
    hs_cpu_extremes_f32(result->frame.offsets, strides, blocks, target->array);
    return HS_OK;
}

static int stored_material(const void *context, int64_t cell) {
    const open_result *result = context;
    return result->materials ? result->materials[cell] : 0;
}

// A cell without a value counts as void. So does one that never froze, in a field such as the cooling rate. The frames
// that a result of format 1 had before it was resumed also have such cells.
static int material(void *context, int64_t cell) {
    const open_result *result = context;
    return result->frame.offsets[cell] == 0 ? HS_VOID : stored_material(result, cell);
}

// The table is linear between its rows, and level beyond them.
static double conductivity(void *context, int index, int axis, double temperature) {
    const hs_conductivities *table = &((const open_result *)context)->conductivities;
    int64_t next = 0;
    HS_BISECT(next, table->count, i,
              table->rows[i][0] != index  ? table->rows[i][0] < index
              : table->rows[i][1] != axis ? table->rows[i][1] < axis
                                          : table->rows[i][2] < temperature);
    const double *above = table->rows[hs_min(next, table->count - 1)], *below = table->rows[hs_max(next - 1, 0)];
    if (above[0] != index || above[1] != axis) above = below;
    if (below[0] != index || below[1] != axis || below == above) return above[3];
    return below[3] + (above[3] - below[3]) * (temperature - below[2]) / (above[2] - below[2]);
}

static hs_status read_series(const open_result *result, hs_range channels, int64_t first, int64_t count, double *rows,
                             hs_error *error) {
    const char *names[HS_MOST_READINGS];
    for (int64_t k = channels.low; k < channels.high; k++) names[k - channels.low] = result->scene->channels[k].series;
    return hs_recording_series(result->path, names, (int)(channels.high - channels.low), first, count, rows, error);
}

// A frame has readings if a sample was taken at its time.
static hs_status read_channels(void *context, int first, int count, double *values, hs_error *error) {
    const open_result *result = context;
    const double *times = result->sample_times.items, time = result->frame.time;
    const int64_t sample = hs_count_below(times, result->sample_times.count, time - 1e-12 * time);
    double row[HS_MOST_READINGS + 1];
    const bool is_known = sample < result->sample_times.count && times[sample] <= time + 1e-12 * time;
    if (is_known) HS_TRY(read_series(result, (hs_range){first, first + count}, sample, 1, row, error));
    for (int k = 0; k < count; k++) values[k] = is_known ? row[k + 1] : NAN;
    return HS_OK;
}

static void close_result(open_result *result) {
    if (!result) return;
    hs_scene_release(result->scene);
    hs_section_free(&result->sampler.section);
    hs_result_header_free(&result->header);
    free(result->materials);
    free(result->sample_times.items);
    free(result->frame.offsets);
    free(result);
}

static hs_status extend_traces(const char *path, open_result *result, hs_error *error) {
    enum { AT_ONCE = 4096 };
    hs_traces *traces = &result->sampler.so_far.traces;
    if (result->traced == 0 || result->traced > result->header.samples_written) {
        *traces = (hs_traces){.count = (int)hs_min(result->scene->temperature_count, HS_MOST_TRACES)};
        result->traced = result->sample_times.count = 0;
        result->temperatures[0] = result->temperatures[1] = NAN;
    }
    while (result->traced < result->header.samples_written) {
        double rows[(HS_MOST_TRACES + 1) * AT_ONCE];
        const int64_t count = hs_min(result->header.samples_written - result->traced, AT_ONCE);
        HS_TRY(read_series(result, (hs_range){0, traces->count}, result->traced, count, rows, error));
        HS_TRY(hs_recording_range(path, result->traced, count, result->temperatures, error));
        for (int64_t i = 0; result->scene->channel_count && i < count; i++) {
            hs_traces_add(traces, rows[i], rows + count + i, count);
            HS_LIST_PUSH(result->sample_times, rows[i], error);
        }
        result->traced += count;
        result->sampler.stale = true;
    }
    return HS_OK;
}

static hs_status load_result(const char *path, bool from_end, open_result *result, hs_error *error) {
    result->scene = hs_scene_create(HS_SCENE_RESULT);
    if (!result->scene) return HS_OUT_OF_MEMORY(error);
    hs_model_description *description = &result->scene->description;
    HS_TRY(hs_recording_header(path, &result->header, error));
    HS_TRY(hs_recording_description(path, &result->scene->pool, description, error));
    HS_TRY(hs_describe_couplers(result->header.labels.physics, result->scene, error));
    double cells = 1;
    for (int axis = 0; axis < 3; axis++) cells *= (double)description->axes[axis].cells;
    const double needed = cells * (sizeof(float) + sizeof(int16_t)), available = hs_memory_available();
    if (needed > available)
        return HS_REJECT(error, &(hs_origin){.file = path}, "a frame needs %s of memory, where %s is available",
                         hs_size_format(needed).text, hs_size_format(available).text);
    HS_TRY(hs_recording_outline(path, &result->scene->pool, description, error));
    HS_TRY(hs_recording_materials(path, description, &result->materials, error));
    HS_TRY(hs_describe_part((hs_cell_materials){stored_material, result, !result->materials}, result->scene, error));
    result->frame.offsets = hs_calloc_large((size_t)cells, sizeof(float));
    if (!result->frame.offsets) return HS_OUT_OF_MEMORY(error);
    HS_TRY(hs_recording_conductivities(path, &result->scene->pool, &result->conductivities, error));
    const int unit = hs_names_find(hs_length_names, description->length_unit);
    result->scene->metres = unit < 0 ? NAN : hs_length_sizes[unit];
    result->scene->has_conductivities = result->conductivities.count > 0 && unit >= 0;
    result->scene->has_watts = !strstr(result->header.labels.physics, ".diffusivity = ");
    result->path = path;
    result->sampler.so_far.range[0] = result->sampler.so_far.range[1] = NAN;
    result->held = -1;
    result->wanted = from_end || !result->header.finished ? result->header.frames_written - 1 : 0;
    result->sampler.scene = result->scene;
    result->sampler.field_source =
        (hs_field_source){extremes, material, result, result->materials != NULL, conductivity, read_channels};
    return extend_traces(path, result, error);
}

static hs_status replace_result(hs_replay *replay, bool from_end, hs_error *error) {
    open_result *result = calloc(1, sizeof *result);
    if (!result) return HS_OUT_OF_MEMORY(error);
    const hs_status status = load_result(replay->path, from_end, result, error);
    close_result(status == HS_OK ? replay->now : result);
    if (status == HS_OK) replay->now = result;
    return status;
}

hs_status hs_replay_create(const char *path, bool from_end, hs_replay **replay, hs_error *error) {
    *replay = calloc(1, sizeof **replay);
    if (!*replay) return HS_OUT_OF_MEMORY(error);
    (*replay)->path = path;
    return replace_result(*replay, from_end, error);
}

void hs_replay_destroy(hs_replay *replay) {
    if (replay) close_result(replay->now);
    free(replay);
}

static void show_result(hs_replay *replay) {
    replay->now->sampler.link = replay->link;
    hs_link_show(replay->link, replay->now->scene);
}

// Rereads the result's header. A viewer that is playing the newest frame of a run moves on to any newer one. If a new
// run has replaced the file, or a resumed one has changed its format, it is opened afresh.
static hs_status reread_header(hs_replay *replay, hs_error *error) {
    HS_SCOPED(hs_result_header_free) hs_result_header header;
    open_result *result = replay->now;
    HS_TRY(hs_recording_header(replay->path, &header, error));
    if (strcmp(header.labels.run_id, result->header.labels.run_id) != 0 || header.version != result->header.version) {
        HS_TRY(replace_result(replay, false, error));
        show_result(replay);
        return HS_OK;
    }
    if (!replay->from_window.settings.paused && result->wanted >= result->header.frames_written - 1)
        result->wanted = header.frames_written - 1;
    const hs_result_header before = result->header;
    result->header = header;
    header = before;
    result->sampler.stale |=
        before.frames_written != result->header.frames_written || before.finished != result->header.finished;
    return extend_traces(replay->path, result, error);
}

static void report_status(const hs_replay *replay, hs_status status, const hs_error *error, bool *reported) {
    if (status != HS_OK || *reported) hs_link_send_error(replay->link, status == HS_OK ? "" : error->message);
    *reported = status != HS_OK;
}

static void follow_file(hs_replay *replay) {
    if (hs_clock() < replay->next_poll) return;
    hs_error error;
    report_status(replay, reread_header(replay, &error), &error, &replay->unreadable);
    replay->next_poll = hs_clock() + POLL_SECONDS;
}

static void seek(open_result *result, int64_t frame) {
    result->wanted = hs_max(hs_min(frame, result->header.frames_written - 1), 0);
}

static void choose_frame(hs_replay *replay) {
    open_result *result = replay->now;
    const int64_t frames = result->header.frames_written;
    const double now = hs_clock(), passed = fmin(now - replay->ticked, 1);
    const double rate = fmin(fmax((double)frames / DURATION, MIN_FRAME_RATE), MAX_FRAME_RATE);
    replay->ticked = now;
    replay->frames_due += passed * rate * fmin(replay->from_window.settings.speed, TOP_SPEED);
    if (replay->from_window.settings.paused || replay->from_window.command_count ||
        !result->sampler.shown.camera.pixels[0])
        replay->frames_due = 0;
    const double due =
        result->sampler.stale ? 0 : floor(replay->frames_due); // a frame is never skipped before it is drawn
    replay->frames_due -= due;
    seek(result, result->wanted + (int64_t)due);
    for (int i = 0; i < replay->from_window.command_count; i++) {
        const hs_view_command *command = &replay->from_window.commands[i];
        seek(result, command->kind == HS_VIEW_COMMAND_STEP   ? result->wanted + command->number
                     : command->kind == HS_VIEW_COMMAND_SEEK ? command->number
                     : command->kind == HS_VIEW_COMMAND_RESTART || command->kind == HS_VIEW_COMMAND_PLAY_ON
                         ? 0
                         : result->wanted);
    }
}

static void load_frame(hs_replay *replay) {
    open_result *result = replay->now;
    const hs_model_description *description = &result->scene->description;
    const hs_view_settings *settings = &replay->from_window.settings;
    hs_playback_status *playback = &result->sampler.playback;
    const int quantity = settings->scene == result->scene->serial ? settings->quantity : 0;
    if (playback->quantity != quantity) {
        result->sampler.so_far.range[0] = result->sampler.so_far.range[1] = NAN;
        result->scanned = 0;
    }
    if (result->held != result->wanted || playback->quantity != quantity) {
        hs_error error;
        const int64_t blanks = result->frame.blanks;
        const hs_status status =
            hs_recording_frame(replay->path, description, quantity, result->wanted, &result->frame, &error);
        report_status(replay, status, &error, &replay->bad_frame);
        result->held = result->wanted;
        result->sampler.has_new_materials |= result->frame.blanks != blanks;
        result->sampler.field_source.has_voids = result->materials || result->frame.blanks;
        result->frame_valid = result->sampler.stale = status == HS_OK;
        result->sampler.reference = result->frame.reference;
    }
    const hs_result_header *header = &result->header;
    *playback = (hs_playback_status){.time = result->frame.time,
                                     .end = result->sampler.so_far.traces.latest,
                                     .step = result->frame.step,
                                     .ended = header->finished && result->held == header->frames_written - 1,
                                     .quantity = quantity,
                                     .frame = result->held,
                                     .frames = header->frames_written,
                                     .unfinished = !header->finished};
}

static hs_status scan_frames(open_result *result, double range[2], hs_error *error) {
    const hs_model_description *description = &result->scene->description;
    const int64_t cells = description->axes[0].cells * description->axes[1].cells * description->axes[2].cells;
    HS_SCOPED(hs_pool_free) hs_pool scratch = {0};
    hs_frame frame = {0};
    HS_POOL_NEW(&scratch, frame.offsets, cells, error);
    for (const double until = hs_clock() + SCAN_SECONDS;
         result->scanned < result->header.frames_written && hs_clock() < until;) {
        HS_TRY(hs_recording_frame(result->path, description, result->sampler.playback.quantity, result->scanned++,
                                  &frame, error));
        for (int64_t i = 0; i < cells; i++) {
            if (frame.offsets[i] == 0) continue;
            const double value = frame.reference + (frame.offsets[i] == FLT_MIN ? 0 : frame.offsets[i]);
            range[0] = fmin(range[0], value);
            range[1] = fmax(range[1], value);
        }
    }
    return HS_OK;
}

// The series give the temperature's range over the whole run at once. Any other quantity's frames are read a few at a
// time. Returns whether some are left.
static bool extend_range(open_result *result) {
    double *range = result->sampler.so_far.range;
    const double before[] = {range[0], range[1]};
    if (result->scene->description.steady) return false;
    if (result->sampler.playback.quantity == 0) {
        range[0] = fmin(range[0], result->temperatures[0]);
        range[1] = fmax(range[1], result->temperatures[1]);
        result->scanned = result->header.frames_written;
    } else if (result->scanned < result->header.frames_written &&
               scan_frames(result, range, &(hs_error){""}) != HS_OK) {
        result->scanned = result->header.frames_written; // a bad frame is reported when it is shown
    }
    result->sampler.stale |= !isnan(range[0]) && (range[0] != before[0] || range[1] != before[1]);
    return result->scanned < result->header.frames_written;
}

void hs_replay_feed(hs_replay *replay, hs_link *link) {
    replay->link = link;
    show_result(replay);
    for (hs_link_collect(link, &replay->from_window); !replay->from_window.closed;
         hs_link_collect(link, &replay->from_window)) {
        follow_file(replay);
        choose_frame(replay);
        open_result *result = replay->now;
        hs_error error;
        if (result->header.frames_written > 0 && !replay->unreadable) load_frame(replay);
        const bool is_scanning = result->frame_valid && extend_range(result);
        if (result->frame_valid &&
            hs_view_sampler_update(&result->sampler, &replay->from_window.settings, false, &error) != HS_OK)
            report_status(replay, HS_FAILED, &error, &replay->bad_frame);
        const bool playing = !replay->from_window.settings.paused && result->wanted < result->header.frames_written - 1;
        hs_link_wait(link, playing || is_scanning ? TICK : POLL_SECONDS);
    }
}
