#include "solve/anderson.h"

#include <math.h>
#include <string.h>

// A slow stream needs about as many directions as it has transfer units. The second limit is on their numbers in all.
enum { MOST_DIRECTIONS = 1500, MOST_NUMBERS = 1 << 24 };

static double dot(const double *a, const double *b, int64_t size) {
    double sum = 0;
    for (int64_t i = 0; i < size; i++) sum += a[i] * b[i];
    return sum;
}

// Returns a difference of the residuals, which that of g follows in memory.
static double *pair(const hs_anderson *mixer, int direction) {
    return mixer->history.items + 2 * mixer->size * (direction + 1);
}

// Appends the differences from the last iterate, by the modified Gram-Schmidt process. Returns false, and appends
// nothing, if they are not independent.
static bool append(hs_anderson *mixer, const double *residual, const double *mapped, double independence) {
    const int64_t size = mixer->size;
    const double *last = mixer->history.items;
    double *added = pair(mixer, mixer->directions);
    for (int64_t i = 0; i < size; i++) added[i] = residual[i] - last[i], added[size + i] = mapped[i] - last[size + i];
    const double whole = sqrt(dot(added, added, size));
    for (int k = 0; k < mixer->directions; k++) {
        const double *older = pair(mixer, k), common = dot(older, added, size);
        for (int64_t i = 0; i < 2 * size; i++) added[i] -= common * older[i];
    }
    const double left = sqrt(dot(added, added, size));
    if (!(left > independence * whole)) return false;
    for (int64_t i = 0; i < 2 * size; i++) added[i] /= left;
    mixer->directions++;
    return true;
}

hs_status hs_anderson_mix(hs_anderson *mixer, const double *residual, double independence, double *mapped,
                          hs_error *error) {
    const int64_t size = mixer->size;
    if (mixer->directions == MOST_DIRECTIONS || 2 * size * mixer->directions > MOST_NUMBERS) mixer->directions = 0;
    HS_LIST_RESERVE(mixer->history, 2 * size * (mixer->directions + 2), error);
    if (mixer->iterates++ && !append(mixer, residual, mapped, independence)) {
        mixer->directions = 0;
        append(mixer, residual, mapped, independence);
    }
    memcpy(mixer->history.items, residual, (size_t)size * sizeof *residual);
    memcpy(mixer->history.items + size, mapped, (size_t)size * sizeof *mapped);
    for (int k = 0; k < mixer->directions; k++) {
        const double *differences = pair(mixer, k), weight = dot(differences, residual, size);
        for (int64_t i = 0; i < size; i++) mapped[i] -= weight * differences[size + i];
    }
    return HS_OK;
}
