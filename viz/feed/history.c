#include "feed/history.h"

#include "io/files.h"
#include "io/gather.h"
#include "io/layout.h"
#include "io/result.h"
#include "mesh/outline/trace.h"
#include "physics/exchange.h"

#include <glib.h>

static const double FRAMES_IN_RUN = 100;
static const char ALTERED_NOTE[] = "# This run was changed in the window as it went. The config is its last model.\n";

static void thin_out(hs_history *history) {
    for (int i = 1; i < history->count; i++)
        if (i % 2)
            hs_moment_release(history->frames[i].moment);
        else
            history->frames[i / 2] = history->frames[i];
    history->count = (history->count + 1) / 2;
    history->interval *= 2;
}

void hs_history_follow(hs_history *history, hs_simulation *simulation, hs_scene *scene, hs_lineage lineage) {
    const hs_time *time = &simulation->setup.problem->time;
    const int most = (int)fmin(HS_MOMENTS_BYTES / hs_moment_bytes(simulation->setup.model), HS_MOST_HISTORY);
    if (time->steady || most < 2) return;
    if (history->count) {
        const double last = history->frames[history->count - 1].moment->time;
        const bool is_later =
            hs_intervals_by(simulation->state.time, history->interval) > hs_intervals_by(last, history->interval);
        if (!is_later && !history->is_due) return;
    } else {
        history->interval = time->end / fmin(FRAMES_IN_RUN, most - 1);
    }
    history->is_due = false;
    while (history->count >= most) thin_out(history);
    history->frames[history->count].lineage = lineage;
    if (hs_moment_take(simulation, scene, &history->frames[history->count].moment, &(hs_error){""}) == HS_OK)
        history->count++;
}

double hs_history_wait(const hs_history *history, double time) {
    return history->count ? (hs_intervals_by(time, history->interval) + 1) * history->interval - time : INFINITY;
}

void hs_history_cut(hs_history *history, double time) {
    while (history->count && history->frames[history->count - 1].moment->time >= time)
        hs_moment_release(history->frames[--history->count].moment);
}

// ---- Saving.

typedef struct {
    const hs_history *history;
    int earlier; // the frames before the present moment
    hs_simulation *simulation;
    hs_lineage lineage;
    const char *path;

    hs_problem problem; // the simulation's, with only the fields that can be saved
    hs_model model;
    hs_result result;
    hs_measures measures;
    hs_pool pool;
} saving;

static hs_status measure(saving *job, hs_snapshot *snapshot, hs_lineage lineage, hs_error *error) {
    HS_TRY(hs_exchanges_update(&job->model, snapshot, error));
    HS_TRY(hs_measures_take(&job->model, snapshot, &job->measures, error));
    if (!lineage.is_altered) return HS_OK;
    job->measures.stored = job->measures.sources = NAN;
    for (int i = 0; hs_has_network(&job->problem) && i <= HS_LEDGER_ENTRIES; i++)
        job->measures.readings[job->problem.energy_reading + i] = NAN;
    return HS_OK;
}

// A probe on a surface depends on its model's boundary, so one that was in its place then keeps its own reading.
static double earlier_reading(const hs_moment *moment, const hs_probe *probe, double otherwise) {
    const hs_model_description *old = &moment->scene->description;
    for (int i = 0; i < old->probe_count; i++) {
        bool is_same = strcmp(old->probes[i].name, probe->name) == 0;
        for (int axis = 0; axis < old->dimensions; axis++)
            is_same &= old->probes[i].at[axis] == probe->at[axis] / moment->scene->metres;
        if (is_same) return moment->probes[i];
    }
    return otherwise;
}

// A frame of an earlier model gives only its readings and its temperatures, and none where that model had no solid.
static hs_status keep_only_temperatures(saving *job, const hs_moment *moment, hs_snapshot *snapshot, hs_error *error) {
    const hs_mesh *mesh = job->model.mesh;
    const int64_t cells = hs_grid_count(&mesh->grid);
    HS_SCOPED(hs_pool_free) hs_pool scratch = {0};
    double *temperatures = NULL, *probes = NULL, low = NAN, high = NAN;
    HS_POOL_NEW(&scratch, temperatures, cells, error);
    HS_POOL_NEW(&scratch, probes, job->problem.probe_count, error);
    hs_moment_remap(moment, &job->model, temperatures, NULL);
    for (int i = 0; i < job->problem.probe_count; i++) {
        const hs_probe_site *site = &mesh->probes[i];
        const int64_t cell = site->count ? hs_cell_number(&mesh->grid, site->cells[0].cell) : site->terms.items[0].cell;
        probes[i] =
            earlier_reading(moment, &job->problem.probes[i], isnan(temperatures[cell]) ? NAN : job->measures.probes[i]);
    }
    hs_measures_of_probes(&job->model, probes, &job->measures);
    for (int64_t i = 0; i < (hs_has_network(&job->problem) ? job->problem.energy_reading : job->problem.readings.count);
         i++)
        job->measures.readings[i] = hs_coupler_copy_reading(moment->couplers, &job->problem.readings.items[i]);
    for (int64_t i = 0; i < cells; i++) {
        low = fmin(low, temperatures[i]);
        high = fmax(high, temperatures[i]);
        temperatures[i] -= snapshot->state.reference;
    }
    job->measures.solid.min = low;
    job->measures.solid.max = high;
    hs_offsets_write(snapshot->field, snapshot->scheme.precision, 0, cells, temperatures);
    return HS_OK;
}

static hs_status write_frame(saving *job, hs_snapshot *snapshot, int index, hs_error *error) {
    snapshot->state.frames = snapshot->state.samples = index + 1;
    HS_TRY(hs_result_sample(&job->result, &snapshot->state, &job->measures, error));
    return hs_result_frame(&job->result, snapshot, error);
}

static hs_status write_earlier_frame(saving *job, int index, hs_error *error) {
    const hs_lineage lineage = job->history->frames[index].lineage;
    hs_moment moment = *job->history->frames[index].moment;
    const int regions = moment.regions;
    moment.regions = job->problem.region_count; // so that no later region takes its initial value
    HS_SCOPED(hs_snapshot_free) hs_snapshot snapshot = {0};
    HS_TRY(hs_snapshot_allocate(&job->model, job->simulation->setup.choice.scheme, &snapshot, error));
    HS_TRY(hs_moment_restore(&moment, &job->model, &snapshot, error));
    HS_TRY(measure(job, &snapshot, lineage, error));
    moment.regions = regions;
    if (lineage.physics != job->lineage.physics) HS_TRY(keep_only_temperatures(job, &moment, &snapshot, error));
    return write_frame(job, &snapshot, index, error);
}

static hs_status create_file(saving *job, hs_error *error) {
    const hs_setup *setup = &job->simulation->setup;
    hs_outline outline = {0};
    HS_TRY(hs_outline_trace(job->model.mesh, &(hs_warnings){hs_ignore_warning, NULL}, &job->pool, &outline, error));
    HS_TRY(hs_result_init(&job->result, &job->model, job->path, error));
    hs_datasets *datasets = &job->result.datasets;
    datasets->length[HS_EACH_FRAME] = datasets->length[HS_EACH_SAMPLE] = job->earlier + 1;
    g_autofree char *text = g_strconcat(job->lineage.is_altered ? ALTERED_NOTE : "", job->problem.text, NULL);
    g_autofree char *config = g_utf8_make_valid(text, -1), *physics = g_utf8_make_valid(job->problem.physics, -1);
    g_autofree char *device = g_utf8_make_valid(setup->device.id, -1), *run_id = g_uuid_string_random();
    const hs_result_attributes labels = {.device = device, .config = config, .physics = physics, .run_id = run_id};
    const int cause =
        hs_layout_create(job->path, &job->model, &outline, setup->choice.scheme.method, &labels, datasets);
    if (cause) return hs_file_write_failed(job->path, cause, error);
    HS_TRY(hs_result_open(&job->result, job->path, error));
    return hs_result_rewind(&job->result, &(hs_state){0}, error);
}

static hs_status write_result(void *context, hs_error *error) {
    saving *job = context;
    HS_TRY(hs_measures_create(&job->model, &job->pool, &job->measures, error));
    HS_TRY(create_file(job, error));
    for (int i = 0; i < job->earlier; i++) HS_TRY(write_earlier_frame(job, i, error));
    HS_TRY(hs_simulation_read(job->simulation, error));
    HS_TRY(measure(job, &job->simulation->snapshot, job->lineage, error));
    HS_TRY(write_frame(job, &job->simulation->snapshot, job->earlier, error));
    return hs_result_finish(&job->result, error);
}

// A moment lacks what a stepper tracks over time, and other fields than the temperature need the model of their time.
static uint32_t fields_to_save(const saving *job) {
    uint32_t fields = job->simulation->setup.problem->output.fields;
    for (int i = 0; hs_output_fields[i]; i++)
        if (hs_output_fields[i]->needs & (HS_NEEDS_PEAK | HS_NEEDS_FREEZING | HS_NEEDS_COOLING)) fields &= ~(1U << i);
    for (int i = 0; i < job->earlier; i++)
        if (job->history->frames[i].lineage.physics != job->lineage.physics) return 1U << HS_TEMPERATURE_FIELD;
    return fields;
}

hs_status hs_history_write(const hs_history *history, hs_simulation *simulation, hs_lineage lineage, const char *path,
                           hs_error *error) {
    saving job = {history,
                  history->count,
                  simulation,
                  lineage,
                  path,
                  *simulation->setup.problem,
                  *simulation->setup.model,
                  .result.descriptor = -1};
    while (job.earlier && history->frames[job.earlier - 1].moment->time >= simulation->state.time) job.earlier--;
    job.problem.output.fields = fields_to_save(&job);
    job.model.problem = &job.problem;
    const hs_status status = hs_gather_run(&job.model, &simulation->snapshot, write_result, &job, error);
    hs_result_close(&job.result);
    hs_pool_free(&job.pool);
    return status;
}
