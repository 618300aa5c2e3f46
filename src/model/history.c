#include "model/history.h"

// The first bins are a prime number, so that no round period divides them evenly.
enum { FIRST_BINS = 509, SPLIT = 8, MARGIN = 2 };
static const double NEGLIGIBLE = 1e-5; // of the load's range

typedef struct {
    const hs_history *history;
    hs_bin_visitor *visit;
    void *context;
    double negligible;
} scanner;

// Whether three means in a row bend more than a smooth curve, well resolved, would. NaN stands for a bin beyond the
// run.
static bool bends(const scanner *scan, const double *mean) {
    const double before = mean[0] - mean[-1], after = mean[1] - mean[0], bend = fabs(after - before);
    return bend > scan->negligible && bend > fmax(fabs(before), fabs(after)) / 4;
}

// Fills means[-MARGIN] to means[count + MARGIN - 1].
static void take_means(const hs_history *history, double from, double to, int count, double *means) {
    const double width = (to - from) / count;
    for (int i = -MARGIN; i < count + MARGIN; i++) {
        const double start = from + i * width, middle = start + width / 2;
        means[i] =
            middle < 0 || middle > history->end
                ? NAN
                : hs_value_mean(history->value, history->position, fmax(start, 0), fmin(start + width, history->end));
    }
}

static void scan_bins(const scanner *scan, double from, double to, int count, const double *means) {
    const double width = (to - from) / count;
    const bool splits = width > fmax(scan->history->finest, 1e-12 * scan->history->end);
    for (int i = 0; i < count; i++) {
        const double start = from + i * width, end = i + 1 == count ? to : from + (i + 1) * width;
        // A jump in the middle of a bin shows only in its neighbours.
        if (splits && (bends(scan, means + i - 1) || bends(scan, means + i) || bends(scan, means + i + 1))) {
            double parts[SPLIT + 2 * MARGIN];
            take_means(scan->history, start, end, SPLIT, parts + MARGIN);
            scan_bins(scan, start, end, SPLIT, parts + MARGIN);
        } else {
            scan->visit(scan->context, start, end, means[i]);
        }
    }
}

static void widen(void *context, double from, double to, double mean) {
    (void)from;
    (void)to;
    hs_extent *extent = context;
    *extent = (hs_extent){fmin(extent->lowest, mean), fmax(extent->highest, mean), extent->bins + 1};
}

void hs_history_scan(const hs_history *history, hs_bin_visitor *visit, void *context) {
    double means[FIRST_BINS + 2 * MARGIN];
    take_means(history, 0, history->end, FIRST_BINS, means + MARGIN);
    hs_extent extent = {INFINITY, -INFINITY, 0};
    for (int i = 0; i < FIRST_BINS; i++) widen(&extent, 0, 0, means[MARGIN + i]);
    const double noise = 1e-8 * fmax(fabs(extent.lowest), fabs(extent.highest));
    const scanner scan = {history, visit, context, fmax(NEGLIGIBLE * (extent.highest - extent.lowest), noise)};
    scan_bins(&scan, 0, history->end, FIRST_BINS, means + MARGIN);
}

hs_extent hs_history_extent(const hs_history *history) {
    hs_extent extent = {INFINITY, -INFINITY, 0};
    hs_history_scan(history, widen, &extent);
    return extent;
}

// Each round takes as many faces again. Steps of the golden ratio fall evenly, and line up with no row or column.
hs_status hs_history_of_faces(const hs_model *model, int boundary, hs_history history, int64_t budget,
                              hs_extent_visitor *visit, void *context, bool *complete, hs_error *error) {
    const int64_t conditions = history.value->of_position ? model->surfaces[boundary].conditions : 1;
    *complete = true;
    for (int64_t done = 0, spent = 0; history.value->of_time && done < conditions; done = 2 * done + 1) {
        *complete = spent <= budget / 2;
        if (!*complete) break;
        int64_t bins = 0;
        for (int64_t i = 0; i < model->varying.count; i++) {
            const hs_condition *condition = hs_varying_condition(model, i);
            if (condition->boundary != boundary || !hs_range_has((hs_range){0, conditions}, condition->turn)) continue;
            const int64_t turn = (int64_t)(fmod((double)condition->turn * (sqrt(5) - 1) / 2, 1) * (double)conditions);
            if (turn < done || turn > 2 * done) continue;
            history.position = condition->position;
            const hs_extent extent = hs_history_extent(&history);
            bins += extent.bins;
            visit(context, condition, extent);
        }
        HS_TRY(hs_comm_add(model->slab.comm, &bins, 1, error));
        spent += bins;
    }
    return HS_OK;
}

hs_status hs_history_for_steps(const hs_model *model, int boundary, hs_history history, const hs_warnings *warnings,
                               hs_extent_visitor *visit, void *context, hs_error *error) {
    enum { BUDGET = 6000000 };
    bool complete = true;
    HS_TRY(hs_history_of_faces(model, boundary, history, BUDGET, visit, context, &complete, error));
    if (!complete)
        hs_warn(warnings, &history.value->origin,
                "this varies on too many faces for the automatic step to follow them all, so a change on only a few "
                "could go unseen; narrow the boundary with `within`, or give time.step");
    return HS_OK;
}
