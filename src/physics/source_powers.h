// The sources' powers at one time.
#pragma once

#include "physics/snapshot.h"

// Returns a source's watts before any controller, or NaN if they depend on temperature.
double hs_source_given_power(const hs_term *term, double time);

// Writes each source's watts into the snapshot's settled readings. A Gaussian's are those that it is given, wherever
// they land, and are NaN if they depend on temperature. All ranks call this together.
hs_status hs_source_powers_read(const hs_model *model, const hs_snapshot *snapshot, hs_error *error);
