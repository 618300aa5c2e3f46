// Reads output.sample_at: a list of times, or times that are evenly spaced on a logarithmic scale.
#include "config/reader.h"

#include <math.h>

enum { MOST_PER_DECADE = 10000 };
// Two samples must differ by this share of their time, or round-off would merge them.
static const double LEAST_GAP = 1e-10;

static hs_status read_list(hs_reader *reader, hs_node *list, hs_output *output) {
    const hs_problem *problem = reader->problem;
    const hs_units *units = &problem->units;
    if (!list->count) return HS_REFUSE(reader, list, "must list at least one time");
    double *times = NULL;
    HS_POOL_NEW(&reader->problem->pool, times, list->count, reader->error);
    HS_TRY(hs_read_numbers(reader, list, list->count, HS_NOT_NEGATIVE, units->time, times));
    for (int i = 1; i < list->count; i++)
        if (times[i] <= times[i - 1] * (1 + LEAST_GAP))
            return HS_REFUSE(reader, list, "the times must rise, but %.12g follows %.12g", times[i] / units->time,
                             times[i - 1] / units->time);
    if (!problem->time.steady && times[list->count - 1] > problem->time.end * (1 + LEAST_GAP))
        hs_warn(reader->warnings, &list->origin, "the run ends at %g %s, so the later times get no sample",
                problem->time.end / units->time, units->time_name);
    const bool has_start = times[0] == 0; // which every run samples
    output->sample_at = times + has_start;
    output->sample_count = list->count - has_start;
    return HS_OK;
}

// The times do not depend on the end, so a run that is resumed with a later one continues the same series.
static hs_status read_decades(hs_reader *reader, hs_node *group, hs_output *output) {
    const hs_problem *problem = reader->problem;
    const double unit = problem->units.time, end = problem->time.end / unit;
    hs_node *from = hs_node_find(group, "from");
    double first = 0, *times = NULL;
    int64_t per_decade = 0;
    HS_TRY(hs_read_group(reader, group, HS_NAMES("from", "per_decade"), HS_NAMES("from", "per_decade")));
    HS_TRY(hs_read_number(reader, from, HS_POSITIVE, 1, &first));
    HS_TRY(hs_read_count(reader, hs_node_find(group, "per_decade"), MOST_PER_DECADE, &per_decade));
    if (problem->time.steady) return HS_OK;
    if (first > end || first < 1e-30 * end)
        return HS_REFUSE(reader, from, "is %g; it must be from %g to the end of the run, %g %s", first, 1e-30 * end,
                         end, problem->units.time_name);
    output->sample_count = (int64_t)(log10(end / first) * (double)per_decade) + 2;
    HS_POOL_NEW(&reader->problem->pool, times, output->sample_count, reader->error);
    // Rounding to 15 digits makes each whole decade the number that a user would write.
    for (int64_t i = 0; i < output->sample_count; i++)
        times[i] = hs_units_to_si(hs_units_from_si(first * pow(10, (double)i / (double)per_decade), 1), unit);
    output->sample_at = times;
    return HS_OK;
}

hs_status hs_read_sample_at(hs_reader *reader, hs_node *node, hs_output *output) {
    if (!node) return HS_OK;
    if (node->kind == HS_NODE_LIST) return read_list(reader, node, output);
    if (node->kind == HS_NODE_GROUP) return read_decades(reader, node, output);
    return hs_read_mismatch(reader, node, "a list of times, or a group such as { from = 1e-6; per_decade = 10; }");
}
