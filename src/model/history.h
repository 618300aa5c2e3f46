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
} hs_extent;
hs_extent hs_history_extent(const hs_history *history);

// Whether a condition is among about `most`, spread over its boundary, that stand for them all.
bool hs_history_is_scanned(const hs_model *model, const hs_condition *condition, int most);
