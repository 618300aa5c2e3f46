// Tells which cavity holds a point, from the chords that mesh/cavities.c has found.
#pragma once

#include "problem/problem.h"

// Returns the index of the cavity of a kind that holds a point, or else of the nearest; or HS_UNSET if there is none.
int hs_cavity_at(const hs_cavities *cavities, hs_cavity_kind kind, const double point[3]);
