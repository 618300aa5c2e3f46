// Reads the gauges from any source of a field, a few cells at a time.
#pragma once

#include "feed/view_sampler.h"

// The gauges must start zeroed.
hs_status hs_gauges_read(const hs_view_sampler *sampler, const hs_view_settings *settings, hs_gauges *gauges,
                         hs_error *error);
