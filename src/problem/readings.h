// Lists the readings of a problem's sources and couplers.
#pragma once

#include "problem/problem.h"

// Fills problem->readings, and gives each item the index of its own.
hs_status hs_readings_list(hs_problem *problem, hs_error *error);
