// A priori step size selection for forward Euler. At a time L after a sudden change, the error as a fraction of that
// change is at most about
//
//     0.4 (sum of step²) / L²,
//
// because L² |d²K/dt²| integrates to at most 1.6 for the heat kernel K. So after the start, and after each jump of a
// load, steps begin short and double every few hundred steps. A load that changes steadily needs a thousand steps to
// cross its range.
//
// One rule, a leaky bucket, covers both cases. Each load has a bucket for each step size. Changes in the load fill it,
// and it drains by one range per thousand steps of that size. The step size is forbidden while its bucket is not empty.
//
// Radiation bends the response to a load. At worst the temperature goes as the fourth root of the load's excess over
// its lowest value, so in a nonlinear model a change is measured on that scale too, and the larger measure counts.
//
// Whatever the loads do, the error of a mode is at most 0.2 * step * (its decay rate), so nine halvings are always
// enough.
#include "solve/step_ramp.h"

#include "numerics/surface.h"
#include "physics/face_sampling.h"
#include "physics/gaussian.h"

#include <stdlib.h>

enum { HALVINGS = 9 };
static const double STEPS_PER_RANGE = 1000;
static const double BUCKET_CAPACITY = 0.25; // as a fraction of the load's range
// A forbidden step size is allowed again only if it can last this many steps. That also bridges the crests of a wave,
// where the load hardly changes.
static const double MIN_GAP_STEPS = 2000;
static const double WIDTHS_PER_RANGE = 2.5; // a Gaussian that moves this many widths counts as crossing one range

// At this time a load starts (change = 1) or stops (change = -1) forbidding the step size with this many halvings.
typedef struct {
    double time;
    int halvings, change;
} restriction_event;

typedef struct {
    const hs_model *model;
    const hs_warnings *warnings;
    double longest;
    bool by_root; // whether the load being scanned is measured by its fourth root too
    HS_LIST(restriction_event) events;
    hs_status status;
    hs_error *error;
} ramp_planner;

typedef struct {
    double level;
    double from, to; // the latest interval in which the step size is forbidden
} leaky_bucket;

typedef struct {
    ramp_planner *planner;
    double range;
    double resistance;   // nonzero for convection, which is measured by the conductance that results
    double lowest;       // the origin of the fourth root; infinite if that scale is not used
    double time, effect; // of the last bin
    leaky_bucket buckets[HALVINGS];
} load_tracker;

static hs_status forbid_step(ramp_planner *planner, int halvings, double from, double to) {
    HS_LIST_PUSH(planner->events, ((restriction_event){from, halvings, 1}), planner->error);
    HS_LIST_PUSH(planner->events, ((restriction_event){to, halvings, -1}), planner->error);
    return HS_OK;
}

static void close_restriction(ramp_planner *planner, int halvings, const leaky_bucket *bucket) {
    if (bucket->to > bucket->from && planner->status == HS_OK)
        planner->status = forbid_step(planner, halvings, bucket->from, bucket->to);
}

// Returns the time in which the bucket of this step size drains by one whole range.
static double draining_time(const ramp_planner *planner, int halvings) {
    return STEPS_PER_RANGE * ldexp(planner->longest, -halvings);
}

static void fill_bucket(load_tracker *load, int halvings, double from, double to, double change) {
    leaky_bucket *bucket = &load->buckets[halvings];
    const double draining = draining_time(load->planner, halvings);
    bucket->level = fmin(fmax(bucket->level + change - (to - from) / draining, 0), BUCKET_CAPACITY);
    if (bucket->level == 0) return;
    if (bucket->to == bucket->from || from - bucket->to > draining * MIN_GAP_STEPS / STEPS_PER_RANGE) {
        close_restriction(load->planner, halvings, bucket);
        bucket->from = from;
    }
    bucket->to = fmax(bucket->to, to + bucket->level * draining);
}

static double fourth_root(const load_tracker *load, double effect) {
    return sqrt(sqrt(fmax(effect - load->lowest, 0) / load->range));
}

static void track_load_bin(void *context, double from, double to, double mean) {
    load_tracker *load = context;
    const double middle = (from + to) / 2, effect = hs_film_conductance(mean, load->resistance);
    const double change = fmax(fabs(effect - load->effect) / load->range,
                               fabs(fourth_root(load, effect) - fourth_root(load, load->effect)));
    for (int halvings = 0; halvings < HALVINGS && from > 0; halvings++)
        fill_bucket(load, halvings, load->time, middle, change);
    load->time = middle;
    load->effect = effect;
}

static hs_load_sampling sampling_of(const ramp_planner *planner, const hs_value *value, const double *position) {
    return (hs_load_sampling){value, position, planner->model->problem->time.end, planner->longest / 2};
}

// Returns zero for a load that changes by no more than round-off.
static double range_of(hs_load_range extent, double resistance) {
    extent.lowest = hs_film_conductance(extent.lowest, resistance);
    extent.highest = hs_film_conductance(extent.highest, resistance);
    return hs_load_range_changes(extent) ? extent.highest - extent.lowest : 0;
}

static void scan_load(ramp_planner *planner, hs_load_sampling sampling, double resistance, double range) {
    if (range == 0) return;
    load_tracker load = {.planner = planner, .range = range, .resistance = resistance, .lowest = INFINITY};
    if (planner->by_root) load.lowest = hs_film_conductance(hs_load_sampling_extent(&sampling).lowest, resistance);
    hs_load_sampling_scan(&sampling, track_load_bin, &load);
    for (int halvings = 0; halvings < HALVINGS; halvings++)
        close_restriction(planner, halvings, &load.buckets[halvings]);
}

// The faces on which a load changes. Its changes are measured against the widest range that it has on any of them.
typedef struct {
    hs_load_sampling sampling;
    bool is_convection;
    double range;
    int32_t *changing, count; // indices into `conditions`
    const hs_condition *conditions;
} changing_faces;

static hs_status add_face(void *context, const hs_condition *condition, hs_timeline *timeline, hs_error *error) {
    (void)error;
    changing_faces *faces = context;
    faces->sampling.position = condition->position;
    const hs_load_range extent = hs_load_sampling_extent(&faces->sampling);
    const double range = range_of(extent, faces->is_convection ? condition->resistance : 0);
    timeline->work += extent.bins;
    faces->range = fmax(faces->range, range);
    if (range > 0) faces->changing[faces->count++] = (int32_t)(condition - faces->conditions);
    return HS_OK;
}

static hs_status scan_faces(ramp_planner *planner, const hs_term *term, const hs_value *value, changing_faces *faces) {
    const hs_model *model = planner->model;
    HS_TRY(hs_load_sampling_for_steps(model, (hs_face_scan){term, value, add_face, faces}, planner->warnings,
                                      planner->error));
    HS_TRY(hs_comm_max(model->mesh->slab.comm, &faces->range, 1, planner->error));
    for (int32_t i = 0; i < faces->count; i++) {
        const hs_condition *condition = &faces->conditions[faces->changing[i]];
        scan_load(planner, sampling_of(planner, value, condition->position),
                  faces->is_convection ? condition->resistance : 0, faces->range);
    }
    return planner->status;
}

static hs_status scan_value(ramp_planner *planner, const hs_value_of_time *load) {
    const hs_model *model = planner->model;
    const hs_load_sampling sampling = sampling_of(planner, load->value, NULL);
    // A face that radiates follows its own ambient temperature, and a Gaussian's position is not a strength.
    const bool is_followed = load->term->nonlinear && load->value == load->term->far;
    planner->by_root = model->problem->nonlinear && !is_followed && load->axis == HS_UNSET;
    if (!load->term->boundary) {
        scan_load(planner, sampling, 0,
                  load->axis == HS_UNSET
                      ? range_of(hs_load_sampling_extent(&sampling), 0)
                      : WIDTHS_PER_RANGE * hs_gaussian_width(model, load->term->gaussian, load->axis));
        return planner->status;
    }
    changing_faces faces = {sampling, load->value == load->term->coefficient, .conditions = model->conditions.items};
    faces.changing = calloc((size_t)model->varying.count + 1, sizeof *faces.changing);
    const hs_status status =
        faces.changing ? scan_faces(planner, load->term, load->value, &faces) : HS_OUT_OF_MEMORY(planner->error);
    free(faces.changing);
    return status;
}

static hs_status build_ramp(ramp_planner *planner, hs_step_ramp *ramp) {
    const hs_model *model = planner->model;
    for (int halvings = 0; halvings < HALVINGS; halvings++)
        HS_TRY(forbid_step(planner, halvings, 0, BUCKET_CAPACITY * draining_time(planner, halvings)));
    for (int64_t i = 0; i < model->values_of_time.count; i++)
        HS_TRY(scan_value(planner, &model->values_of_time.items[i]));
    restriction_event *own = planner->events.items;
    void *gathered = NULL;
    const hs_status status =
        hs_comm_allgather(model->mesh->slab.comm, own, &planner->events.count, sizeof *own, &gathered, planner->error);
    planner->events.items = gathered;
    free(own);
    HS_TRY(status);

    const restriction_event *events = planner->events.items;
    qsort(planner->events.items, (size_t)planner->events.count, sizeof *events, hs_compare_numbers);
    int active[HALVINGS] = {0};
    for (int64_t i = 0; i < planner->events.count; i++) {
        active[events[i].halvings] += events[i].change;
        if (i + 1 < planner->events.count && events[i + 1].time == events[i].time) continue;
        int needed = HALVINGS;
        while (needed > 0 && !active[needed - 1]) needed--;
        if (!ramp->count || needed != ramp->items[ramp->count - 1].halvings)
            HS_LIST_PUSH(*ramp, ((hs_ramp_level){events[i].time, needed}), planner->error);
    }
    return HS_OK;
}

hs_status hs_step_ramp_plan(const hs_model *model, double longest, const hs_warnings *warnings, hs_step_ramp *ramp,
                            hs_error *error) {
    ramp_planner planner = {.model = model, .warnings = warnings, .longest = longest, .error = error};
    const hs_status status = build_ramp(&planner, ramp);
    free(planner.events.items);
    return status;
}

double hs_step_ramp_steps(const hs_step_ramp *ramp, double longest, double end) {
    double steps = ramp->count ? 0 : end / longest;
    for (int64_t i = 0; i < ramp->count && ramp->items[i].from < end; i++) {
        const double until = i + 1 < ramp->count ? fmin(ramp->items[i + 1].from, end) : end;
        steps += ldexp((until - ramp->items[i].from) / longest, ramp->items[i].halvings);
    }
    return steps;
}
