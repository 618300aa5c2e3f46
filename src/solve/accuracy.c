// A time L after a sudden change, forward Euler errs by at most about 0.4 step / L of the change, since the heat kernel
// K has L² |d²K/dt²| of at most 1.6 in its integral. The start is such a change. For a load, the change within each
// length of time before the frame is measured against the load's range, and the largest change / L counts.
// Whatever the loads do, no mode errs by more than 0.2 step * (its decay rate), which gives a floor to the step.
#include "solve/accuracy.h"

#include "model/gaussian.h"

static const double STEPS_PER_CHANGE = 1000;
static const double FLOOR = 1.0 / 500;       // of the bounded step
static const double WIDTHS_PER_CHANGE = 2.5; // that a Gaussian moves
enum { BINS_PER_OCTAVE = 3, MOST_BINS = 30 * BINS_PER_OCTAVE, POSITIONS_TRIED = 16 };

// A load's past, in bins that widen with their distance from the frame.
typedef struct {
    double time;
    int bins;
    double lags[MOST_BINS + 1];
    double means[MOST_BINS];
} history;

static history plan_history(double time, double finest_lag) {
    // Short of the frame by a hair, since a jump at the frame itself has had no effect yet.
    history past = {.time = time * (1 - 1e-9)};
    past.bins = (int)fmin(fmax(ceil(log2(time / finest_lag) * BINS_PER_OCTAVE), 8 * BINS_PER_OCTAVE), MOST_BINS);
    for (int i = 1; i <= past.bins; i++) past.lags[i] = past.time * exp2((double)(i - past.bins) / BINS_PER_OCTAVE);
    return past;
}

static double rate_of_change(const history *past, double whole_change) {
    double change = 0, rate = 0;
    for (int i = 1; i < past->bins; i++) {
        change += fabs(past->means[i] - past->means[i - 1]) / whole_change;
        rate = fmax(rate, fmin(change, 1) / past->lags[i]);
    }
    return rate;
}

static double value_rate(history *past, const hs_value *value, const double position[3]) {
    if (!value->of_time) return 0;
    double lowest = INFINITY, highest = -INFINITY;
    for (int i = 0; i < past->bins; i++) {
        past->means[i] = hs_value_mean(value, position, past->time - past->lags[i + 1], past->time - past->lags[i]);
        lowest = fmin(lowest, past->means[i]);
        highest = fmax(highest, past->means[i]);
    }
    const double range = highest - lowest;
    return range > 1e-9 * fmax(fabs(lowest), fabs(highest)) ? rate_of_change(past, range) : 0;
}

static double path_rate(history *past, const hs_table *path, double width) {
    for (int i = 0; i < past->bins; i++)
        past->means[i] = hs_table_mean(path, past->time - past->lags[i + 1], past->time - past->lags[i]);
    return rate_of_change(past, WIDTHS_PER_CHANGE * width);
}

static double boundary_rate(history *past, const hs_model *model, int index) {
    const hs_boundary *boundary = &model->problem->boundaries[index];
    const hs_value *values[] = {&boundary->temperature, &boundary->flux, &boundary->convection, &boundary->ambient};
    const int64_t stride = model->surfaces[index].faces / POSITIONS_TRIED + 1;
    double rate = 0;
    for (int k = 0; k < 4 && model->surfaces[index].faces; k++) {
        if (!values[k]->of_position) rate = fmax(rate, value_rate(past, values[k], NULL));
        for (int64_t i = 0, seen = 0; values[k]->of_position && values[k]->of_time && i < model->varying.count; i++) {
            const hs_condition *condition = &model->conditions.items[model->varying.items[i]];
            if (condition->boundary == index && seen++ % stride == stride / 2)
                rate = fmax(rate, value_rate(past, values[k], condition->position));
        }
    }
    return rate;
}

double hs_accurate_step(const hs_model *model, double time) {
    const hs_problem *problem = model->problem;
    const double bounded = fmin(model->limits.bounded, problem->time.end);
    history past = plan_history(time, bounded);
    double rate = 1 / time;
    for (int i = 0; i < problem->boundary_count; i++) rate = fmax(rate, boundary_rate(&past, model, i));
    for (int i = 0; i < problem->source_count; i++) {
        const hs_gaussian *gaussian = &problem->sources[i].gaussian;
        rate = fmax(rate, value_rate(&past, &problem->sources[i].power, NULL));
        for (int axis = 0; axis < gaussian->axes; axis++)
            rate = fmax(rate, path_rate(&past, &gaussian->path[axis], hs_gaussian_width(model, gaussian, axis)));
    }
    return fmax(1 / (STEPS_PER_CHANGE * rate), FLOOR * bounded);
}
