// Gauges are what the window shows of a field besides its colours: the arrows of heat flow, the values along a line,
// and the readings of probes and couplers. Positions are in the user's unit.
#pragma once

#include <stdbool.h>

enum { HS_MOST_ARROWS = 48, HS_LINE_POINTS = 257, HS_MOST_READINGS = 64, HS_MOST_COUPLER_READINGS = 11 };

typedef struct {
    int arrow_spacing; // in pixels, or zero for no arrows
    bool has_line;
    double line[2][2]; // its two ends, along the sides of the view
} hs_gauge_settings;

static inline bool hs_gauge_settings_equal(const hs_gauge_settings *a, const hs_gauge_settings *b) {
    bool equal = a->arrow_spacing == b->arrow_spacing && a->has_line == b->has_line;
    for (int i = 0; i < 4; i++) equal &= a->line[i / 2][i % 2] == b->line[i / 2][i % 2];
    return equal;
}

typedef struct {
    // The arrows stand on a lattice of cells' centres.
    int arrow_counts[2];
    double arrow_places[2][HS_MOST_ARROWS];
    double fluxes[HS_MOST_ARROWS][HS_MOST_ARROWS][2]; // by row, column and side; zero where there is no arrow
    double full_flux;                                 // a round value that few of them exceed

    double line_length;          // zero if there is no line
    double line[HS_LINE_POINTS]; // at equal distances along it; NaN outside the solid

    int reading_count;
    double readings[HS_MOST_READINGS];
    double couplers[HS_MOST_COUPLER_READINGS];
} hs_gauges;
