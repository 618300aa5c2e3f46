#include "mesh/value_needs.h"

#include "base/scoped.h"
#include "mesh/cells.h"
#include "problem/expression.h"
#include "problem/features.h"
#include "problem/pulse_length.h"

static const double MOST_NEGLIGIBLE = 0.01; // of a value's range, whatever the accuracy
static const double WIDEST_WITHOUT_WARNING = 2;
enum { MOST_BOXES = 30000, FEWEST_BOXES = 200, BOXES_IN_ALL = 300000 }; // the first two are for one value

typedef struct {
    const hs_problem *problem;
    hs_value_needs *needs;
    int64_t most_boxes;
    hs_error *error;
} finder;

// Where a value acts.
typedef struct {
    hs_bounds box;
    int side; // of the domain, or HS_UNSET
} value_place;

// `shape` may be null.
static value_place place_within(const hs_domain *domain, const hs_shape *shape, int side) {
    value_place place = {.side = side >= 0 && side / 2 < domain->dimensions ? side : HS_UNSET};
    for (int axis = 0; axis < domain->dimensions; axis++) {
        const double ends[] = {domain->low[axis], domain->low[axis] + domain->size[axis]};
        const bool is_flat = side >= 0 && side / 2 == axis;
        place.box.from[axis] = is_flat ? ends[side % 2] : fmax(ends[0], shape ? shape->bounds.from[axis] : -INFINITY);
        place.box.to[axis] = is_flat ? ends[side % 2] : fmin(ends[1], shape ? shape->bounds.to[axis] : INFINITY);
        place.box.to[axis] = fmax(place.box.to[axis], place.box.from[axis]);
    }
    return place;
}

// What is narrow on a side of the domain fades within the same depth.
static hs_status add_features(const finder *find, const hs_value *value, value_place place,
                              const hs_features *features) {
    hs_axis_needs *axes = find->needs->of_features.axes;
    double narrowest = INFINITY;
    for (int axis = 0; axis < find->problem->domain.dimensions; axis++) {
        for (int64_t i = 0; i < features->along[axis].count; i++) {
            const hs_feature *found = &features->along[axis].items[i];
            const hs_fine_range range = {found->width, found->from, found->to, .origin = &value->origin};
            HS_LIST_PUSH(axes[axis].ranges, range, find->error);
            narrowest = fmin(narrowest, found->width);
        }
        for (int64_t i = 0; i < features->jumps[axis].count; i++)
            HS_LIST_PUSH(axes[axis].faces, ((hs_flat_face){features->jumps[axis].items[i], &value->origin, true}),
                         find->error);
    }
    if (place.side < 0 || isinf(narrowest)) return HS_OK;
    const double at = place.box.from[place.side / 2];
    HS_LIST_PUSH(axes[place.side / 2].ranges, ((hs_fine_range){narrowest, at, at, .origin = &value->origin}),
                 find->error);
    return HS_OK;
}

static hs_status add_value(const finder *find, const hs_value *value, value_place place) {
    const hs_problem *problem = find->problem;
    const double end = problem->time.steady ? 0 : problem->time.end;
    HS_SCOPED(hs_features_free) hs_features features = {0};
    if (value->kind == HS_VALUE_EXPRESSION && value->of_position && !value->of_temperature) {
        const hs_feature_search search = {value, place.box, end, fmin(problem->domain.accuracy, MOST_NEGLIGIBLE),
                                          find->most_boxes};
        HS_TRY(hs_features_find(&search, &features, find->error));
        HS_TRY(add_features(find, value, place, &features));
    }
    if (problem->time.steady) return HS_OK;
    double length = end;
    double *shortest = place.side < 0 ? &find->needs->inner_pulse : &find->needs->side_pulses[place.side];
    HS_TRY(hs_shortest_pulse(value, features.strongest, value->is_temperature ? problem->nominal : 0, end, &length,
                             find->error));
    *shortest = fmin(*shortest, length);
    return HS_OK;
}

static hs_status add_boundary(const finder *find, const hs_boundary *boundary) {
    const hs_domain *domain = &find->problem->domain;
    const hs_shape *within = boundary->within.type ? &boundary->within : NULL;
    for (const hs_value *value = boundary->values; value < boundary->values + HS_BOUNDARY_VALUES; value++) {
        for (int side = 0; side < HS_SIDES; side++)
            if (boundary->sides[side]) HS_TRY(add_value(find, value, place_within(domain, within, side)));
        if (boundary->every_void || boundary->void_count)
            HS_TRY(add_value(find, value, place_within(domain, within, HS_UNSET)));
    }
    return HS_OK;
}

hs_status hs_value_needs_find(const hs_problem *problem, hs_value_needs *needs, hs_error *error) {
    const hs_domain *domain = &problem->domain;
    int64_t searches = 1;
    for (int i = 0; i < problem->region_count; i++) searches += problem->regions[i].initial.of_position;
    for (int i = 0; i < problem->source_count; i++) searches += problem->sources[i].profile.of_position;
    for (int i = 0; i < problem->boundary_count; i++) searches += problem->boundaries[i].of_position;
    const finder find = {problem, needs, hs_min(hs_max(BOXES_IN_ALL / searches, FEWEST_BOXES), MOST_BOXES), error};
    // The start acts as a pulse that lasts until the first sample that is listed.
    const hs_output *output = &problem->output;
    needs->inner_pulse = fmin(problem->time.end, output->sample_count ? output->sample_at[0] : INFINITY);
    for (int side = 0; side < HS_SIDES; side++) needs->side_pulses[side] = problem->time.end;

    if (!problem->time.steady) HS_TRY(add_value(&find, &problem->initial, place_within(domain, NULL, HS_UNSET)));
    for (int i = 0; i < problem->region_count && !problem->time.steady; i++)
        HS_TRY(
            add_value(&find, &problem->regions[i].initial, place_within(domain, &problem->regions[i].shape, HS_UNSET)));
    for (const hs_source *source = problem->sources; source < problem->sources + problem->source_count; source++) {
        const hs_shape *shape = source->region < 0 ? NULL : &problem->regions[source->region].shape;
        HS_TRY(add_value(&find, &source->power, place_within(domain, shape, HS_UNSET)));
        HS_TRY(add_value(&find, &source->profile, place_within(domain, shape, HS_UNSET)));
    }
    for (int i = 0; i < problem->boundary_count; i++) HS_TRY(add_boundary(&find, &problem->boundaries[i]));
    return HS_OK;
}

void hs_value_needs_free(hs_value_needs *needs) {
    hs_grid_needs_free(&needs->of_features);
}

static bool can_jump(const hs_value *value) {
    bool jumps = false;
    for (int axis = 0; value->kind == HS_VALUE_EXPRESSION && axis < 3; axis++)
        jumps |= hs_expression_can_jump(value->expression, axis);
    return jumps;
}

bool hs_sampled_values_can_jump(const hs_problem *problem) {
    bool jumps = can_jump(&problem->initial);
    for (int i = 0; i < problem->region_count; i++) jumps |= can_jump(&problem->regions[i].initial);
    jumps &= !problem->time.steady;
    for (int i = 0; i < problem->boundary_count; i++)
        for (int k = 0; k < HS_BOUNDARY_VALUES; k++)
            jumps |= k != HS_LAW_flux && can_jump(&problem->boundaries[i].values[k]);
    return jumps;
}

hs_status hs_warn_of_narrow_values(const hs_problem *problem, const hs_grid *grid, const hs_warnings *warnings,
                                   hs_error *error) {
    HS_SCOPED(hs_value_needs_free) hs_value_needs needs = {0};
    HS_TRY(hs_value_needs_find(problem, &needs, error));
    const hs_fine_range *worst = NULL;
    double excess = WIDEST_WITHOUT_WARNING;
    for (int axis = 0; axis < grid->dimensions; axis++) {
        const hs_fine_ranges *ranges = &needs.of_features.axes[axis].ranges;
        for (int64_t i = 0; i < ranges->count && grid->cells[axis] > 1; i++) {
            const hs_fine_range *range = &ranges->items[i];
            const double widest = range->to > range->from ? hs_widest_cell(grid, axis, range->from, range->to) : 0;
            if (widest > excess * range->width) worst = range, excess = widest / range->width;
        }
    }
    if (worst)
        hs_warn(warnings, worst->origin,
                "this has a feature that needs cells of %.2g %s, and they are %.2g there. The estimated errors do not "
                "cover what the grid misses of it",
                worst->width / problem->units.length, problem->units.length_name,
                excess * worst->width / problem->units.length);
    return HS_OK;
}
