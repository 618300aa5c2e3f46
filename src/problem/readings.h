// Lists the readings of a problem's sources and couplers.
#pragma once

#include "base/phrase.h"
#include "problem/problem.h"

// Fills problem->readings, and gives each item the index of its own.
hs_status hs_readings_list(hs_problem *problem, hs_error *error);

// Returns a reading's path in the group `series` of a result.
hs_phrase hs_reading_series(const hs_coupler_reading *reading);
