// An extra error estimate for boundaries whose heat flux is not linear in values that change with time, such as the
// fourth power of an ambient temperature, or a convection times one. A step delivers each value's exact mean, but not
// the flux's. What it misses may be far below the tolerance, yet have the same sign in every period of a wave, and so
// add up over thousands of steps.
#pragma once

#include "physics/model.h"
#include "problem/interval.h"
#include "problem/time_course.h"

// Whether the mean flux of a condition differs from the flux at the means of its values.
static inline bool hs_has_averaging_error(const hs_condition *condition) {
    return condition->term->of_time && (condition->nonlinear || condition->term->coefficient->of_time);
}

// Must start zeroed; the owner frees the list.
typedef struct {
    const hs_model *model;
    HS_LIST(int64_t) watched; // the channels of this rank's conditions that stand for their boundaries
    bool any;                 // on any rank
} hs_averaging;

hs_status hs_averaging_prepare(const hs_model *model, hs_averaging *averaging, hs_error *error);
// Gives the lasting error in kelvin that steps like this one would build up. `steps` holds the stages of the step and
// of its two halves, `cells` bounds the cells' temperatures, and `range` is the run's temperature range.
hs_status hs_averaging_estimate(const hs_averaging *averaging, const hs_stage_times steps[3], hs_interval cells,
                                double range, double *kelvin, hs_error *error);
