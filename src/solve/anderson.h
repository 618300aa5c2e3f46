// Anderson's acceleration of a fixed-point iteration x = g(x). It takes the combination of the recent iterates whose
// residual g(x) - x is least. On a linear problem it is equivalent to GMRES (Walker and Ni, "Anderson acceleration for
// fixed-point iterations", SIAM J. Numer. Anal., 2011).
#pragma once

#include "base/memory.h"

// Set `size`, and zero the rest.
typedef struct {
    int64_t size;
    int iterates;   // since the last restart
    int directions; // in `history`
    // The last residual and the last g, and then pairs of their differences, with those of the residuals orthonormal.
    HS_LIST(double) history;
} hs_anderson;

static inline void hs_anderson_restart(hs_anderson *mixer) {
    mixer->iterates = mixer->directions = 0;
}

// Takes g(x) and the residual, in any norm's scaling, and replaces g(x) by the next x. The older iterates are dropped
// if the new difference of the residuals has less than the share `independence` of its size left beside theirs.
hs_status hs_anderson_mix(hs_anderson *mixer, const double *residual, double independence, double *mapped,
                          hs_error *error);
