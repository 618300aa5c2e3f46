// Tables of time, with linear interpolation or a zero-order hold between rows. The mean over an interval is the sum of
// the midpoint rule over its spans, which is exact for both. Rows that share a time make a jump, and the value at that
// time is that of the last of them.
#include "problem/table.h"

#include <math.h>

// Span n lies between rows n - 1 and n; the first and last spans lie beyond the table's ends.
static int64_t span_at(const hs_table *table, double time) {
    return hs_times_count_until(table->times, table->rows, time);
}

static double value_in_span(const hs_table *table, int64_t span, double time) {
    if (span == 0) return table->values[0];
    const double before = table->values[span - 1];
    if (span == table->rows || table->hold) return before;
    const double fraction = (time - table->times[span - 1]) / (table->times[span] - table->times[span - 1]);
    return before + fraction * (table->values[span] - before);
}

double hs_table_at(const hs_table *table, double time) {
    return value_in_span(table, span_at(table, time), time);
}

double hs_table_mean(const hs_table *table, double from, double to) {
    int64_t span = span_at(table, from);
    if (span == table->rows || to <= table->times[span]) return value_in_span(table, span, (from + to) / 2);
    double integral = 0;
    for (double start = from; start < to; span++) {
        const double stop = span < table->rows ? fmin(table->times[span], to) : to;
        if (stop > start) integral += (stop - start) * value_in_span(table, span, (start + stop) / 2);
        start = stop;
    }
    return integral / (to - from);
}

void hs_table_range(const hs_table *table, double end, double *lowest, double *highest) {
    const double first = hs_table_at(table, 0), last = hs_table_at(table, end);
    *lowest = fmin(first, last);
    *highest = fmax(first, last);
    for (int64_t row = span_at(table, 0); row < table->rows && table->times[row] <= end; row++) {
        *lowest = fmin(*lowest, table->values[row]);
        *highest = fmax(*highest, table->values[row]);
    }
}
