// Stores the probes' time series in a fixed amount of memory. Time is cut into slots, and each slot keeps its first,
// last, lowest and highest value. Those are enough to draw a line plot in one column of pixels (M4 aggregation: Jugel
// et al., PVLDB 7(10), 2014).
#pragma once

#include <stdint.h>

enum { HS_MOST_TRACES = 8, HS_TRACE_SLOTS = 512 };

typedef struct {
    int64_t samples;
    double time; // the mean time of the samples
    double firsts[HS_MOST_TRACES], lasts[HS_MOST_TRACES], lows[HS_MOST_TRACES], highs[HS_MOST_TRACES];
} hs_trace_slot;

// Start with it zeroed, and set `count` to the number of probes. Set `span` too if the end time is known.
typedef struct {
    int count;
    double span; // the time that the slots cover, from zero; it doubles as needed
    double latest;
    hs_trace_slot slots[HS_TRACE_SLOTS];
} hs_traces;

// Makes the traces those of another list of probes. Each of the new `count` continues the trace that `sources` gives
// for it, or is empty so far if that is negative.
void hs_traces_rearrange(hs_traces *traces, const int *sources, int count);
// Adds one sample of all the probes, whose values are `stride` apart. Any number may be added, in order of time.
void hs_traces_add(hs_traces *traces, double time, const double *values, int64_t stride);
