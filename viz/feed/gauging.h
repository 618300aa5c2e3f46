// Reads the gauges from any source of a field, a few cells at a time.
#pragma once

#include "feed/field_source.h"
#include "link.h"

typedef struct {
    const hs_scene *scene;
    const hs_field_source *source;
    double reference; // from which the source's values are offsets
    bool has_flow;    // they are temperatures, and differ by more than round-off
} hs_gauged_field;

// The gauges must start zeroed.
hs_status hs_gauges_read(const hs_gauged_field *field, const hs_view_settings *settings, hs_gauges *gauges,
                         hs_error *error);
