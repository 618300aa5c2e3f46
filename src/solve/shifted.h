// The operators of a linear model, C dT/dt = -K T + loads. C holds the cells' heat capacities, and K the conductances
// between them and to the fixed and ambient temperatures. A shifted system, (K + s C) x = b, is what an implicit stage
// solves, and it is solved by the same multigrid. A vector has a number for each solid cell. It serves one rank.
#pragma once

#include "solve/newton.h"

// It must start zeroed, must not move in memory, and must be freed even after a failure.
typedef struct {
    hs_newton newton;
    hs_pool pool;
    int64_t count, *cells;      // the solid cells
    double *capacities, *sinks; // of those, J/K; and their conductances to fixed and ambient temperatures, W/K
    double *whole;              // room for a number in every cell; it stays zero in the voids
} hs_shifted;

// Temperatures are offsets from the snapshot's reference. `inflows` receives the watts that the constant terms give
// each cell at that temperature. The products and the loads below leave those terms out.
hs_status hs_shifted_create(const hs_model *model, const hs_placement *placement, const hs_snapshot *start,
                            const hs_warnings *warnings, hs_shifted *system, double **inflows, hs_error *error);
void hs_shifted_free(hs_shifted *system);

// Gives the watts that each cell gets from the sources that vary, at their present values for time zero.
hs_status hs_shifted_loads(hs_shifted *system, double *watts, hs_error *error);
// Replaces x with K x.
hs_status hs_shifted_multiply(hs_shifted *system, double *vector, hs_error *error);
// Replaces each of `count` vectors b with x. The residual's norm falls to `reduction` times that of b.
hs_status hs_shifted_solve(hs_shifted *system, double shift, double reduction, int64_t count, double *vectors,
                           hs_error *error);
