#include "traces.h"

#include <math.h>

static void merge(hs_trace_slot *into, const hs_trace_slot *more) {
    if (!into->samples) {
        *into = *more;
    } else if (more->samples) {
        into->samples += more->samples;
        into->time += (more->time - into->time) * (double)more->samples / (double)into->samples;
        for (int k = 0; k < HS_MOST_TRACES; k++) {
            if (isnan(into->firsts[k])) into->firsts[k] = more->firsts[k];
            into->lasts[k] = more->lasts[k];
            into->lows[k] = fmin(into->lows[k], more->lows[k]);
            into->highs[k] = fmax(into->highs[k], more->highs[k]);
        }
    }
}

static void double_span(hs_traces *traces) {
    traces->span *= 2;
    for (int i = 1; i < HS_TRACE_SLOTS; i++) {
        merge(&traces->slots[i / 2], &traces->slots[i]);
        traces->slots[i].samples = 0;
    }
}

void hs_traces_rearrange(hs_traces *traces, const int *sources, int count) {
    for (hs_trace_slot *slot = traces->slots; slot < traces->slots + HS_TRACE_SLOTS; slot++) {
        const hs_trace_slot before = *slot;
        for (int k = 0; k < count; k++) {
            const int source = sources[k];
            slot->firsts[k] = source < 0 ? NAN : before.firsts[source];
            slot->lasts[k] = source < 0 ? NAN : before.lasts[source];
            slot->lows[k] = source < 0 ? NAN : before.lows[source];
            slot->highs[k] = source < 0 ? NAN : before.highs[source];
        }
    }
    traces->count = count;
}

void hs_traces_add(hs_traces *traces, double time, const double *values, int64_t stride) {
    if (!isfinite(time) || time < 0) return;
    if (traces->span == 0) traces->span = time;
    while (time > traces->span) double_span(traces);
    hs_trace_slot sample = {.samples = 1, .time = time};
    for (int k = 0; k < traces->count; k++)
        sample.firsts[k] = sample.lasts[k] = sample.lows[k] = sample.highs[k] = values[k * stride];
    merge(&traces->slots[time > 0 ? (int)(time / traces->span * (HS_TRACE_SLOTS - 1)) : 0], &sample);
    traces->latest = fmax(traces->latest, time);
}
