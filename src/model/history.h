// A load's course over the run, as its means over bins that are narrow wherever it is not smooth. Means, unlike
// samples, cannot step over a pulse.
#pragma once

#include "model/model.h"

typedef struct {
    const hs_value *value;  // of time
    const double *position; // may be null unless the value is of position
    double end;             // of the run
    double finest;          // bins this narrow are not split
} hs_history;

// Visits the bins in order.
typedef void hs_bin_visitor(void *context, double from, double to, double mean);
void hs_history_scan(const hs_history *history, hs_bin_visitor *visit, void *context);

// The least and the greatest of the bins' means.
typedef struct {
    double lowest, highest;
    int64_t bins;
} hs_extent;
hs_extent hs_history_extent(const hs_history *history);

// By more than round-off.
static inline bool hs_extent_changes(hs_extent extent) {
    return extent.highest - extent.lowest > 1e-7 * fmax(fabs(extent.lowest), fabs(extent.highest));
}

// Scans a boundary's value on one face or, if it is of position, on as many as about `budget` bins allow, evenly
// spread, each on the rank that owns it. *complete says whether that was all of them.
typedef void hs_extent_visitor(void *context, const hs_condition *condition, hs_extent extent);
hs_status hs_history_of_faces(const hs_model *model, int boundary, hs_history history, int64_t budget,
                              hs_extent_visitor *visit, void *context, bool *complete, hs_error *error);
// The same, for automatic steps to follow, with a warning if some faces are left out.
hs_status hs_history_for_steps(const hs_model *model, int boundary, hs_history history, const hs_warnings *warnings,
                               hs_extent_visitor *visit, void *context, hs_error *error);
