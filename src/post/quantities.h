// The quantities of a summary that have an estimate of their error, in one numbered list: the solid's lowest, mean and
// highest temperature, the probes, the same three for each region, and those and the heat flow for each boundary. Then
// come the estimated readings of the couplers. A transient run has more, *over the run*: the lowest and the highest
// temperature of the solid, and of each probe.
#pragma once

#include "post/measures.h"

typedef enum { HS_MINIMUM, HS_MEAN, HS_MAXIMUM, HS_HEAT_FLOW, HS_READING } hs_quantity_role;

static inline int64_t hs_probe_quantity(int probe) {
    return HS_HEAT_FLOW + (int64_t)probe;
}
// These two return the number of the item's first quantity.
static inline int64_t hs_region_quantities(const hs_problem *problem, int region) {
    return hs_probe_quantity(problem->probe_count) + (int64_t)region * HS_HEAT_FLOW;
}
static inline int64_t hs_boundary_quantities(const hs_problem *problem, int boundary) {
    return hs_region_quantities(problem, problem->region_count) + (int64_t)boundary * (HS_HEAT_FLOW + 1);
}
static inline int64_t hs_reading_quantities(const hs_problem *problem) {
    return hs_boundary_quantities(problem, problem->boundary_count);
}
// Returns the number of the lowest temperature over the run, of a probe or with HS_UNSET of the solid. The highest is
// next.
static inline int64_t hs_run_quantities(const hs_problem *problem, int probe) {
    return hs_reading_quantities(problem) + problem->estimated_readings.count +
           (probe < 0 ? 0 : 2 + 2 * (int64_t)probe);
}
static inline bool hs_quantity_is_over_run(const hs_problem *problem, int64_t number) {
    return number >= hs_run_quantities(problem, HS_UNSET);
}
static inline int64_t hs_quantity_count(const hs_problem *problem) {
    return hs_run_quantities(problem, problem->time.steady ? HS_UNSET : problem->probe_count);
}

typedef struct {
    const char *keys[3]; // its path in the summary; the last is null if the path is shorter
    hs_quantity_role role;
    int index; // of its probe, region, boundary or reading
} hs_quantity;

hs_quantity hs_quantity_of(const hs_problem *problem, int64_t number);
hs_phrase hs_quantity_name(const hs_problem *problem, int64_t number); // as in "regions.core.max"

static inline bool hs_quantity_is_extreme(const hs_problem *problem, int64_t number) {
    const hs_quantity_role role = hs_quantity_of(problem, number).role;
    return role == HS_MINIMUM || role == HS_MAXIMUM;
}

typedef struct {
    double value; // NaN if there is none
    double at[3]; // NaN for a mean or a heat flow
    // These two describe an extreme over the run. Its time is NaN if it is close to the initial temperature.
    double time;
    bool is_initial;
} hs_reading;

hs_reading hs_reading_at(double value, const double at[3]); // `at` may be null
// Not for a quantity over the run.
hs_reading hs_quantity_read(const hs_problem *problem, const hs_measures *measures, int64_t number);
// A bridge's figures are read as the heat flow or the temperature behind them, so that they are judged like any other.
// This returns the watts or the kelvins in one unit of a figure, and one for any other quantity.
double hs_quantity_scale(const hs_problem *problem, int64_t number);
// Returns the temperature and the place of a bridge's fRsi.
hs_reading hs_bridge_coldest(const hs_problem *problem, const double *readings);

// What ended the refinement before its accuracy was met.
typedef enum {
    HS_NO_LIMIT,
    HS_LIMIT_MAX_CELLS,
    HS_LIMIT_MEMORY,
    HS_LIMIT_STEPS,
    HS_LIMIT_PROGRESS
} hs_refinement_limit;
extern const char *const hs_limit_names[]; // ends with a null

// The estimated errors of a run.
typedef struct {
    // By quantity: NaN for one that has no value or is the initial temperature, and infinity for one that does not
    // converge. The array is null if nothing was estimated. It belongs to the problem's pool.
    double *errors;
    double reached; // the largest finite one, as a share of its scale
    hs_refinement_limit limit;
    double *values;   // by quantity, like the errors; only those over the run are used
    bool is_outdated; // the run that is resumed had an estimate for another end
} hs_estimate;
