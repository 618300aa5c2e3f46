// Copies of the files that a config reads, kept in its result so that the model can be built again from the result
// alone. An initial field is left out, since no later frame needs it.
#pragma once

#include "io/hdf.h"
#include "problem/problem.h"

// A file that cannot be read any more, or that would take the copies beyond their limit of size, gets only its path.
void hs_input_copies_write(hs_hdf *hdf, const hs_problem *problem);
// An upper estimate of their size, in bytes.
double hs_input_copies_size(const hs_problem *problem);
