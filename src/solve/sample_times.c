#include "solve/sample_times.h"

#include "physics/uniform.h"
#include "solve/method.h"

static const double MIN_SAMPLES = 200;
static const double EARLY_SHARE = 0.125; // of the time at which a step ends; steps grow too slowly to meet this later
// Full samples that measure this many cells in total take about a tenth of a second, which any run can spare. A
// nonlinear face takes as long to measure as CELLS_PER_FACE cells.
static const double FREE_CELLS = 0x1p26, CELLS_PER_FACE = 130;
// Beyond that, full samples get this fraction of the run's time. One costs as much as this many steps of the
// single-material kernel, or of the general kernel.
static const double SHARE_OF_TIME = 0.02, UNIFORM_STEPS = 40, GENERAL_STEPS = 12;

// Returns the greatest number up to `limit` that is 1, 2 or 5 times a power of ten.
static double round_number_up_to(double limit) {
    const double allowed = limit * (1 + HS_SAME), exponent = floor(log10(allowed));
    const double leading = allowed / pow(10, exponent), digit = leading >= 5 ? 5 : leading >= 2 ? 2 : 1;
    return exponent < 0 ? digit / pow(10, -exponent) : digit * pow(10, exponent);
}

static int64_t choose_full_every(const hs_model *model, double samples, double steps) {
    const double cells = (double)hs_grid_count(&model->mesh->grid) + CELLS_PER_FACE * hs_nonlinear_faces(model);
    if (samples * cells <= FREE_CELLS) return 1;
    const double affordable =
        SHARE_OF_TIME * steps / (hs_uniform_applies(model->problem) ? UNIFORM_STEPS : GENERAL_STEPS);
    double every = 1;
    while (every * fmax(affordable, 1) < samples) every = round_number_up_to(2.5 * every);
    return (int64_t)every;
}

hs_sample_times hs_sample_times_choose(const hs_model *model, hs_scheme scheme, double steps) {
    const hs_problem *problem = model->problem;
    const double end = problem->time.end, unit = problem->units.time;
    if (problem->time.steady) return (hs_sample_times){INFINITY, end, .full_every = 1};
    if (problem->output.sample_every > 0) return (hs_sample_times){problem->output.sample_every, end, .full_every = 1};
    // With a round interval, runs on different grids share their sample times, as do most runs with different ends.
    const double interval = hs_units_to_si(round_number_up_to(hs_units_to_user(end, unit) / MIN_SAMPLES), unit);
    const hs_output *output = &problem->output;
    if (output->sample_at) return (hs_sample_times){interval, end, false, 1, output->sample_at, output->sample_count};
    const int64_t full_every = scheme.linear_explicit ? choose_full_every(model, end / interval, steps) : 1;
    if (problem->probe_count) return (hs_sample_times){interval, end, true, .full_every = full_every};
    return (hs_sample_times){interval * (double)full_every, end, true, .full_every = 1};
}

double hs_samples_by(const hs_sample_times *times, double time) {
    if (!times->listed) return hs_intervals_by(time, times->interval);
    return (double)hs_times_count_until(times->listed, times->count, time * (1 + HS_SAME));
}

double hs_sample_time(const hs_sample_times *times, double number) {
    if (!times->listed || number == 0) return number * times->interval;
    return number > (double)times->count ? INFINITY : times->listed[(int64_t)number - 1];
}

double hs_early_sample(const hs_sample_times *times, double from, double to) {
    const double next = times->listed ? hs_sample_time(times, hs_samples_by(times, from) + 1) : INFINITY;
    return next < EARLY_SHARE * to ? next : 0;
}

bool hs_is_sample_time(const hs_sample_times *times, double time) {
    return hs_sample_time(times, hs_samples_by(times, time)) >= time * (1 - HS_SAME);
}

double hs_samples_after(const hs_sample_times *times, double time) {
    if (time >= times->end * (1 - HS_SAME)) return 0;
    return hs_samples_by(times, times->end) - hs_samples_by(times, time) + !hs_is_sample_time(times, times->end);
}

bool hs_frame_adds_sample(const hs_sample_times *times, double time) {
    return times->automatic && time < times->end * (1 - HS_SAME) && !hs_is_sample_time(times, time);
}
