// Under error control the probes are read after every step. The linear explicit kernels are fast only when they take
// dozens of steps at once, so for them the time between readings grows while the loads are smooth, and shrinks to one
// step as a probe nears an extreme. Neither rule depends on how the steps are batched, so the samples have the same
// bits on every device and across a resume.
#include "run/sampling.h"

#include "physics/terms.h"
#include "post/probe_extremes.h"
#include "run/smooth_loads.h"
#include "solve/method.h"
#include "solve/probe_reader.h"

#include <stdlib.h>
#include <string.h>

static const double READING_GROWTH = 1.5; // the factor by which the time between readings may grow

struct hs_sampling {
    const hs_model *model;
    hs_scheme scheme;
    bool controls_error;
    const hs_sample_times *times;
    const hs_stepper *stepper;
    hs_sample_client client;
    double passed;         // how many of the regular times have been sampled
    int64_t kept_step;     // the step after which the field was last saved for interpolation
    bool follows_probes;   // if not, the rest is unused
    bool samples_extremes; // extremes are recorded as well as shown
    hs_probe_reader reader;
    hs_smooth_loads smooth;
    hs_probe_log *log;
    double *current, *scratch; // a temperature for each probe
    double reading_gap;        // log->gap, shortened so that the loads are smooth over it; zero until computed
    int64_t reading_step;
    hs_pool pool;
};

static int probe_count(const hs_sampling *sampling) {
    return sampling->model->problem->probe_count;
}

static const double *last_reading(const hs_sampling *sampling) {
    return hs_probe_log_row(sampling->log, probe_count(sampling), HS_LAST_READING);
}

static void show(const hs_sampling *sampling, double time, const double *temperatures) {
    const hs_probe_listener *listener = &sampling->client.listener;
    if (listener->receive) listener->receive(listener->context, time, temperatures);
}

static hs_status start_following(hs_sampling *sampling, const hs_state *state, const hs_probe_log *log,
                                 hs_error *error) {
    const hs_model *model = sampling->model;
    const size_t bytes = hs_probe_log_bytes(probe_count(sampling));
    sampling->log = hs_pool_alloc(&sampling->pool, 1, bytes);
    if (!sampling->log) return HS_OUT_OF_MEMORY(error);
    HS_POOL_NEW(&sampling->pool, sampling->current, probe_count(sampling), error);
    HS_POOL_NEW(&sampling->pool, sampling->scratch, probe_count(sampling), error);
    HS_TRY(hs_probe_reader_open(model, sampling->scheme, &sampling->reader, error));
    if (!sampling->controls_error) HS_TRY(hs_smooth_loads_create(model, &sampling->smooth, error));
    HS_TRY(hs_probe_reader_read(&sampling->reader, sampling->stepper, state, sampling->current, error));
    show(sampling, state->time, sampling->current);
    if (log && log->started != 0)
        memcpy(sampling->log, log, bytes);
    else
        hs_probe_log_start(model, sampling->log, state->time, sampling->current);
    return HS_OK;
}

hs_status hs_sampling_create(const hs_schedule *schedule, const hs_stepper *stepper, hs_sample_client client,
                             const hs_state *state, const hs_probe_log *log, hs_sampling **sampling, hs_error *error) {
    hs_sampling *made = *sampling = malloc(sizeof *made);
    if (!made) return HS_OUT_OF_MEMORY(error);
    const hs_sample_times *times = &schedule->samples;
    *made = (hs_sampling){.model = schedule->model,
                          .scheme = schedule->scheme,
                          .controls_error = hs_controls_error(schedule->scheme),
                          .times = times,
                          .stepper = stepper,
                          .client = client,
                          .passed = hs_samples_by(times, state->time),
                          .kept_step = -1};
    made->follows_probes = probe_count(made) && (times->automatic || client.listener.receive);
    made->samples_extremes = probe_count(made) && times->automatic && client.take_sample;
    return made->follows_probes ? start_following(made, state, log, error) : HS_OK;
}

void hs_sampling_destroy(hs_sampling *sampling) {
    if (!sampling) return;
    hs_probe_reader_close(&sampling->reader);
    free(sampling->smooth.loads.items);
    hs_pool_free(&sampling->pool);
    free(sampling);
}

const hs_probe_log *hs_sampling_log(const hs_sampling *sampling) {
    return sampling->log;
}

static bool is_full(const hs_sampling *sampling, double multiple) {
    return fmod(multiple, (double)sampling->times->full_every) == 0;
}

// In a large run, the sample at an extreme holds only the probes.
static bool extremes_are_full(const hs_sampling *sampling) {
    return sampling->samples_extremes && sampling->times->full_every == 1;
}

// ---- Stepping.

// Whether the next full sample lies strictly inside the step that ends at `step_end`, and so must be interpolated.
static bool needs_interpolation(const hs_sampling *sampling, double step_end) {
    const double every = (double)sampling->times->full_every;
    const double next_full = (floor(sampling->passed / every) + 1) * every;
    return sampling->client.take_sample && hs_sample_time(sampling->times, next_full) < step_end * (1 - HS_SAME);
}

static void plan_reading(hs_sampling *sampling, const hs_state *state) {
    const hs_probe_log *log = sampling->log;
    if (sampling->reading_gap == 0)
        sampling->reading_gap =
            hs_smooth_duration(&sampling->smooth, log->last_time, fmax(log->gap, state->step_size), state->step_size);
    const double latest = (log->last_time + sampling->reading_gap - state->stretch_start) / state->step_size;
    const double steps = fmin(latest, (double)(state->stretch_last_step - state->stretch_first_step));
    sampling->reading_step = hs_max(state->stretch_first_step + (int64_t)fmin(steps, 0x1p62), state->step + 1);
}

// Without error control, a stepper can interpolate only over a single step, from a copy of the field made before it.
static hs_status advance_fixed_steps(hs_sampling *sampling, hs_state *state, int64_t steps, hs_error *error) {
    const hs_stepper *stepper = sampling->stepper;
    const double next_time = hs_sample_time(sampling->times, sampling->passed + 1);
    int64_t stop = state->stretch_last_step;
    if (isfinite(next_time)) stop = hs_min(hs_schedule_step_reaching(state, next_time), stop);
    bool keep = false;
    if (needs_interpolation(sampling, hs_schedule_time(state, stop))) {
        keep = stop == state->step + 1;
        stop -= !keep;
    }
    if (sampling->follows_probes) {
        plan_reading(sampling, state);
        stop = hs_min(stop, sampling->reading_step);
        keep |=
            extremes_are_full(sampling) && stop == state->step + 1 && sampling->log->last_time == state->time &&
            hs_probes_at_extreme(sampling->model, sampling->scheme, sampling->log, state, last_reading(sampling), NULL);
    }
    if (keep) {
        HS_TRY(sampling->client.finish_reading(sampling->client.context, error));
        HS_TRY(stepper->table->keep(stepper->self, state, error));
        sampling->kept_step = state->step;
    }
    return stepper->table->advance(stepper->self, state, hs_min(steps, stop - state->step), INFINITY, error);
}

hs_status hs_sampling_advance(hs_sampling *sampling, hs_state *state, int64_t steps, hs_error *error) {
    const hs_stepper *stepper = sampling->stepper;
    if (!sampling->controls_error) return advance_fixed_steps(sampling, state, steps, error);
    const double next_time = hs_sample_time(sampling->times, sampling->passed + 1) * (1 - HS_SAME);
    return stepper->table->advance(stepper->self, state, steps, sampling->follows_probes ? 0 : next_time, error);
}

// ---- Samples.

// `temperatures` holds the probes' values at the sample's time, or is null if the probes are not followed.
static hs_status emit_sample(hs_sampling *sampling, hs_sample sample, const double *temperatures, hs_error *error) {
    if (temperatures) hs_probe_log_add_sample(sampling->model, sampling->log, temperatures);
    if (!sampling->client.take_sample) return HS_OK;
    return sampling->client.take_sample(sampling->client.context, &sample, error);
}

static hs_status emit_extreme(hs_sampling *sampling, hs_sample sample, const double *temperatures, hs_error *error) {
    if (!sampling->samples_extremes) {
        hs_probe_log_add_sample(sampling->model, sampling->log, temperatures);
        return HS_OK;
    }
    if (!extremes_are_full(sampling)) {
        sample.probes = temperatures;
        sampling->log->surplus++;
    }
    return emit_sample(sampling, sample, temperatures, error);
}

// If a probe was at an extreme at the last reading, takes a sample at that time. If the field of that time is no longer
// available, sets *missed to ask for a sample at the current time instead.
static hs_status sample_extreme(hs_sampling *sampling, const hs_state *state, bool *missed, hs_error *error) {
    const hs_probe_log *log = sampling->log;
    if (!hs_probes_at_extreme(sampling->model, sampling->scheme, log, state, last_reading(sampling), sampling->current))
        return HS_OK;
    const bool field_is_gone =
        !sampling->controls_error &&
        (sampling->kept_step != state->step - 1 || hs_schedule_time(state, state->step - 1) != log->last_time);
    *missed = field_is_gone && extremes_are_full(sampling);
    if (*missed) return HS_OK;
    return emit_extreme(sampling, (hs_sample){log->last_time, true, NULL}, last_reading(sampling), error);
}

static const double *probes_between_readings(const hs_sampling *sampling, const hs_state *state, double time) {
    if (!sampling->follows_probes) return NULL;
    const double fraction = (time - sampling->log->last_time) / (state->time - sampling->log->last_time);
    const double *last = last_reading(sampling);
    for (int i = 0; i < probe_count(sampling); i++)
        sampling->scratch[i] = last[i] + fraction * (sampling->current[i] - last[i]);
    return sampling->scratch;
}

// The result file of a large run is sized for its regular samples, and is costly to lay out again. So each extreme
// takes the place of a later probe-only sample, though never of two in a row.
static hs_status sample_regular(hs_sampling *sampling, double multiple, const double *temperatures, hs_error *error) {
    const bool full = is_full(sampling, multiple);
    if (!full && sampling->log->surplus > 0 && fmod(multiple, 2) == 1) {
        sampling->log->surplus--;
        return HS_OK;
    }
    const hs_sample sample = {hs_sample_time(sampling->times, multiple), true, full ? NULL : temperatures};
    return emit_sample(sampling, sample, temperatures, error);
}

// A surface temperature jumps when its load does, so a probe on the surface may have its extreme just before the end of
// a step.
static hs_status sample_before_jump(hs_sampling *sampling, const hs_state *state, hs_error *error) {
    hs_state before = *state;
    before.time -= fmax(1e-6 * (state->time - sampling->log->last_time), 8 * HS_SAME * state->time);
    const bool is_latest =
        before.time > fmax(sampling->log->last_time, hs_sample_time(sampling->times, sampling->passed));
    bool may_jump = false; // the same on every rank, since they all read the probes together
    HS_EACH_TERM(sampling->model, term) may_jump |= term->boundary && term->of_time;
    if (!may_jump || !is_latest || hs_breakpoint_after(sampling->model, before.time) > state->time * (1 + HS_SAME))
        return HS_OK;
    HS_TRY(hs_probe_reader_read(&sampling->reader, sampling->stepper, &before, sampling->scratch, error));
    if (!hs_probes_at_extreme(sampling->model, sampling->scheme, sampling->log, state, sampling->scratch,
                              sampling->current))
        return HS_OK;
    show(sampling, before.time, sampling->scratch);
    return emit_extreme(sampling, (hs_sample){before.time, false, NULL}, sampling->scratch, error);
}

static void log_reading(hs_sampling *sampling, const hs_state *state, bool has_sample) {
    hs_probe_log *log = sampling->log;
    if (has_sample) hs_probe_log_add_sample(sampling->model, log, sampling->current);
    const double wait = hs_probes_time_to_extreme(sampling->model, sampling->scheme, log, state, sampling->current);
    const double grown = fmax(sampling->reading_gap, state->step_size) * READING_GROWTH;
    log->gap = fmin(fmin(grown, sampling->times->interval), wait / 2);
    hs_probe_log_add_reading(sampling->model, log, state->time, sampling->current);
    sampling->reading_gap = 0;
    show(sampling, state->time, sampling->current);
}

hs_status hs_sampling_arrive(hs_sampling *sampling, const hs_state *state, bool has_frame, bool *due, hs_error *error) {
    const hs_sample_times *times = sampling->times;
    const double reached = hs_samples_by(times, state->time);
    const bool on_multiple = reached > sampling->passed && hs_is_sample_time(times, state->time);
    const bool reads =
        sampling->follows_probes &&
        (sampling->controls_error || has_frame || reached > sampling->passed || state->step == sampling->reading_step);
    bool missed = false;
    if (reads) {
        HS_TRY(hs_probe_reader_read(&sampling->reader, sampling->stepper, state, sampling->current, error));
        HS_TRY(sample_extreme(sampling, state, &missed, error));
    }
    // If the client takes no samples, skip ahead instead of looping over what may be millions of them.
    if (!sampling->client.take_sample) sampling->passed = fmax(sampling->passed, reached - 1);
    while (sampling->passed < reached - on_multiple) {
        const double multiple = ++sampling->passed, time = hs_sample_time(times, multiple);
        HS_TRY(sample_regular(sampling, multiple, probes_between_readings(sampling, state, time), error));
    }
    if (reads) HS_TRY(sample_before_jump(sampling, state, error));
    *due = (has_frame && (times->automatic || state->time == times->end)) ||
           (on_multiple && is_full(sampling, reached)) ||
           (missed &&
            hs_probes_at_extreme(sampling->model, sampling->scheme, sampling->log, state, sampling->current, NULL));
    if (on_multiple && !*due) HS_TRY(sample_regular(sampling, reached, sampling->current, error));
    sampling->passed = reached;
    if (reads) log_reading(sampling, state, *due);
    return HS_OK;
}
