#include "feed/watch.h"

#include "base/clock.h"
#include "feed/describe.h"
#include "physics/source_powers.h"
#include "problem/readings.h"
#include "solve/probe_reader.h"

#include <stdlib.h>
#include <string.h>

// In seconds of wall time.
static const double TICK = 1.0 / 30;
// How long a batch may take in order to fill a pass, unless the view has just moved.
static const double LONGEST_BATCH = 0.5;
static const double MOVING = 0.5;           // how long a view counts as just moved
static const double LONGEST_BACKLOG = 0.25; // the longest backlog of steps that is caught up
static const double RATE_INTERVAL = 0.5;    // over which the rate is measured
static const double LONGEST_HOLD = 1;       // the longest wait for the first picture before stepping starts
static const double RUN_DURATION = 20, LONGEST_STEP = 0.5; // at a speed of one

typedef struct {
    double clock, time;
    int64_t step;
} instant;

struct hs_watch {
    const hs_model *model;
    const hs_stepper *stepper;
    hs_scene *scene;
    hs_view_sampler sampler;
    const hs_state *state;
    hs_probe_reader probe_reader;
    double *readings;                               // one for each probe
    int coupler_readings[HS_MOST_COUPLER_READINGS]; // where the problem lists each of the scene's
    bool steps_adapt;

    double pace;                   // simulated seconds per second of wall time, at a speed of one
    double time_due;               // simulated seconds that are due
    double longest_step;           // that the pace allows next
    double next_tick;              // an hs_clock time
    int64_t until_step;            // the step that the user's single-step commands have asked for
    int64_t batch;                 // the most steps between two calls of hs_watch_update
    double held_until;             // no steps are taken before this hs_clock time, or the first picture
    instant last_update;           // when hs_watch_update last finished drawing
    instant measured;              // when the rate was last taken
    hs_window_message from_window; // used only by hs_watch_wait_for_steps
};

static hs_status extremes(void *context, const hs_blocks *blocks, const hs_extremes_target *target, hs_error *error) {
    const hs_stepper *stepper = ((hs_watch *)context)->stepper;
    return stepper->table->extremes(stepper->self, blocks, target, error);
}

static int material(void *context, int64_t cell) {
    return hs_material_at(((hs_watch *)context)->model->mesh, cell);
}

static double conductivity(void *context, int index, int axis, double temperature) {
    const hs_model *model = ((hs_watch *)context)->model;
    return hs_law_at(&model->laws[index].conductivity[axis], model->problem->knots.items, temperature).value;
}

// A stepper keeps only the network's readings up to date.
static double read_coupler(const hs_watch *watch, int channel) {
    const hs_problem *problem = watch->model->problem;
    const hs_coupler_state *state = watch->stepper->table->couplers(watch->stepper->self);
    const int reading = watch->coupler_readings[channel - problem->probe_count];
    for (int i = 0; i < problem->controller_count; i++)
        if (problem->controllers[i].reading == reading) return state->controllers[i].applied;
    for (int i = 0; i < problem->source_count; i++)
        if (problem->sources[i].reading == reading)
            return hs_source_given_power(&watch->model->terms[i], watch->state->time) *
                   hs_control_factor(problem, state, problem->sources[i].control);
    return reading < problem->readings.count ? state->readings[reading] : NAN;
}

static void find_coupler_readings(hs_watch *watch) {
    const hs_problem *problem = watch->model->problem;
    for (int k = 0; k < hs_scene_coupler_readings(watch->scene); k++) {
        const char *series = watch->scene->channels[problem->probe_count + k].series;
        int i = 0;
        while (i < problem->readings.count && strcmp(hs_reading_series(&problem->readings.items[i]).text, series) != 0)
            i++;
        watch->coupler_readings[k] = i;
    }
}

static hs_status read_channels(void *context, int first, int count, double *values, hs_error *error) {
    hs_watch *watch = context;
    if (first >= watch->model->problem->probe_count) {
        for (int k = 0; k < count; k++) values[k] = read_coupler(watch, first + k);
        return HS_OK;
    }
    HS_TRY(hs_probe_reader_read(&watch->probe_reader, watch->stepper, watch->state, watch->readings, error));
    memcpy(values, watch->readings + first, (size_t)count * sizeof *values);
    return HS_OK;
}

static void plot_probes(void *context, double time, const double *temperatures) {
    hs_watch *watch = context;
    hs_traces *traces = &watch->sampler.so_far.traces;
    double values[HS_MOST_TRACES];
    for (int k = 0; k < traces->count; k++)
        values[k] = k < watch->model->problem->probe_count ? temperatures[k] : read_coupler(watch, k);
    hs_traces_add(traces, hs_units_from_si(time, watch->model->problem->units.time), values, 1);
}

// A run without probes tells the listener nothing, so the watch looks after each step.
static bool traces_only_couplers(const hs_watch *watch) {
    return !watch->model->problem->probe_count && watch->scene->temperature_count;
}

hs_status hs_watch_create(hs_scene_kind kind, hs_simulation *simulation, const hs_warning_log *log, hs_watch **created,
                          hs_error *error) {
    const hs_setup *setup = &simulation->setup;
    hs_watch *watch = *created = calloc(1, sizeof *watch);
    if (!watch) return HS_OUT_OF_MEMORY(error);
    watch->model = setup->model;
    watch->stepper = &simulation->stepper;
    watch->state = &simulation->state;
    simulation->listener = (hs_probe_listener){plot_probes, watch};
    watch->steps_adapt = hs_steps_adapt(&setup->schedule);
    const double slowest = watch->steps_adapt ? INFINITY : LONGEST_STEP * (double)hs_max(setup->plan.steps, 1);
    watch->pace = setup->problem->time.end / fmin(RUN_DURATION, slowest);
    watch->scene = hs_scene_create(kind);
    if (!watch->scene) return HS_OUT_OF_MEMORY(error);
    watch->scene->gpu = hs_device_is_gpu(&setup->device) ? setup->device.placement.device : -1;
    HS_POOL_NEW(&watch->scene->pool, watch->readings, setup->problem->probe_count, error);
    if (setup->problem->probe_count)
        HS_TRY(hs_probe_reader_open(setup->model, setup->choice.scheme, &watch->probe_reader, error));
    HS_TRY(hs_describe_model(watch->model, log->text, watch->scene, error));
    find_coupler_readings(watch);
    return HS_OK;
}

void hs_watch_destroy(hs_watch *watch) {
    if (!watch) return;
    hs_scene_release(watch->scene);
    hs_section_free(&watch->sampler.section);
    hs_probe_reader_close(&watch->probe_reader);
    free(watch);
}

hs_scene *hs_watch_scene(const hs_watch *watch) {
    return watch->scene;
}

const hs_run_so_far *hs_watch_so_far(const hs_watch *watch) {
    return &watch->sampler.so_far;
}

bool hs_watch_awaits_picture(const hs_watch *watch) {
    return hs_clock() < watch->held_until;
}

void hs_watch_continue(hs_watch *watch, const hs_run_so_far *so_far, const hs_scene *earlier) {
    hs_run_so_far *own = &watch->sampler.so_far;
    const int count = own->traces.count;
    memcpy(own->range, so_far->range, sizeof own->range);
    if (watch->scene->description.steady) return;
    int sources[HS_MOST_TRACES];
    for (int k = 0; k < count; k++) {
        const char *series = watch->scene->channels[k].series;
        sources[k] = so_far->traces.count - 1;
        while (sources[k] >= 0 && strcmp(earlier->channels[sources[k]].series, series) != 0) sources[k]--;
    }
    own->traces = so_far->traces;
    hs_traces_rearrange(&own->traces, sources, count);
}

void hs_watch_begin(hs_watch *watch, hs_link *link) {
    hs_view_sampler *sampler = &watch->sampler;
    sampler->link = link;
    sampler->scene = watch->scene;
    sampler->field_source = (hs_field_source){extremes,     material,     watch, hs_mesh_has_voids(watch->model->mesh),
                                              conductivity, read_channels};
    hs_watch_rewind(watch);
    hs_link_show(link, watch->scene);
}

void hs_watch_rewind(hs_watch *watch) {
    const hs_problem *problem = watch->model->problem;
    const double end = hs_units_from_si(problem->time.end, problem->units.time);
    watch->sampler.so_far = (hs_run_so_far){
        {.count = (int)hs_min(watch->scene->temperature_count, HS_MOST_TRACES), .span = end}, {NAN, NAN}};
    watch->sampler.playback = (hs_playback_status){.end = problem->time.steady ? 0 : end, .step = -1};
    watch->until_step = 0;
    watch->batch = 1;
    watch->held_until = hs_clock() + LONGEST_HOLD;
    watch->last_update = (instant){.step = INT64_MAX};
}

void hs_watch_invalidate(hs_watch *watch) {
    watch->sampler.stale = true;
}

static void update_status(hs_watch *watch, instant now, bool ended, bool idle) {
    hs_playback_status *playback = &watch->sampler.playback;
    watch->sampler.stale |= playback->step != now.step || playback->ended != ended || (idle && playback->speed > 0);
    playback->time = hs_units_from_si(now.time, watch->model->problem->units.time);
    playback->step = now.step;
    playback->ended = ended;
    const double seconds = now.clock - watch->measured.clock;
    if (idle) {
        playback->steps_per_second = playback->speed = 0;
    } else if (seconds >= RATE_INTERVAL && now.step > watch->measured.step) {
        playback->steps_per_second = (double)(now.step - watch->measured.step) / seconds;
        playback->speed = (now.time - watch->measured.time) / seconds / watch->pace;
    } else {
        return;
    }
    watch->measured = now;
}

// Returns how long the next step will be at most.
static double next_step_size(const hs_watch *watch, const hs_state *state) {
    if (!watch->steps_adapt || state->next_step == 0) return state->step_size;
    return fmin(state->next_step,
                state->stretch_end > state->time ? state->stretch_end - state->time : state->step_size);
}

// Simulated time is granted once per tick, so that a slow pace does not break the steps into short passes. Steps that
// adapt are granted one at a time, since their lengths are not known. A run that writes no result shortens them to the
// time that is due.
static int64_t steps_due(hs_watch *watch, instant now, double speed, double step_size) {
    if (isinf(speed)) return INT64_MAX;
    const double pace = speed * watch->pace;
    watch->time_due = fmax(watch->time_due - (now.time - watch->last_update.time), 0);
    if (now.clock >= watch->next_tick) {
        const double passed = now.clock - watch->next_tick + TICK;
        watch->time_due = fmin(watch->time_due + pace * passed, step_size + pace * LONGEST_BACKLOG);
        watch->next_tick = now.clock + TICK;
    }
    if (!watch->steps_adapt) return (int64_t)(watch->time_due / step_size);
    const double least = watch->scene->kind == HS_SCENE_CONFIG ? fmin(step_size, pace * TICK / 2) : step_size;
    if (watch->time_due < least) return 0;
    watch->longest_step = watch->time_due;
    return hs_max((int64_t)(watch->time_due / step_size), 1);
}

double hs_watch_longest_step(const hs_watch *watch) {
    return watch->longest_step;
}

static void adapt_batch(hs_watch *watch, instant now) {
    const double longest = now.clock < watch->sampler.moved + MOVING ? TICK : LONGEST_BATCH;
    const int64_t steps = now.step - watch->last_update.step;
    if (steps > 0)
        watch->batch = hs_batch_after(watch->stepper, steps, now.clock - watch->last_update.clock, TICK, longest);
}

hs_status hs_watch_update(hs_watch *watch, const hs_window_message *from_window, const hs_state *state, bool ended,
                          int64_t *steps, hs_error *error) {
    instant now = {hs_clock(), state->time, state->step};
    for (int i = 0; i < from_window->command_count; i++)
        if (from_window->commands[i].kind == HS_VIEW_COMMAND_STEP && from_window->commands[i].number > 0 && !ended)
            watch->until_step = hs_max(watch->until_step, now.step) + from_window->commands[i].number;
    const bool idle = from_window->settings.paused || ended || now.clock < watch->held_until;
    if (traces_only_couplers(watch) && now.step != watch->last_update.step)
        plot_probes(watch, now.time, watch->readings);
    adapt_batch(watch, now);
    update_status(watch, now, ended, idle);
    if (idle) {
        watch->time_due = 0;
        watch->next_tick = now.clock + TICK;
    }
    watch->longest_step = INFINITY;
    const double step_size = next_step_size(watch, state);
    const int64_t due = idle ? 0 : steps_due(watch, now, from_window->settings.speed, step_size);
    const bool goes_singly = isfinite(watch->longest_step) || traces_only_couplers(watch);
    *steps = ended ? 0 : hs_min(hs_max(due, watch->until_step - now.step), goes_singly ? 1 : watch->batch);

    watch->sampler.reference = state->reference;
    watch->sampler.is_solver_behind = due >= watch->batch && watch->longest_step >= step_size;
    const hs_status status = hs_view_sampler_update(&watch->sampler, &from_window->settings, !idle, error);
    now.clock = hs_clock();
    watch->last_update = now;
    if (!watch->sampler.stale) watch->held_until = 0;
    if (!*steps) hs_link_wait(watch->sampler.link, idle ? 3 * TICK : watch->next_tick - now.clock);
    return status;
}

int64_t hs_watch_wait_for_steps(hs_watch *watch, const hs_state *state, bool (*must_go_on)(void)) {
    for (int64_t steps = 0; !must_go_on();) {
        hs_error error;
        hs_link_collect(watch->sampler.link, &watch->from_window);
        if (watch->from_window.closed) return INT64_MAX;
        if (hs_watch_update(watch, &watch->from_window, state, false, &steps, &error) != HS_OK)
            hs_link_send_error(watch->sampler.link, error.message);
        if (steps) return steps;
    }
    return 1;
}
