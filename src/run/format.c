#include "run/format.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

hs_short_text hs_cells_format(const int64_t cells[3], int dimensions) {
    hs_short_text out = {""};
    int used = 0;
    for (int axis = 0; axis < dimensions; axis++)
        used += snprintf(out.text + used, sizeof out.text - (size_t)used, "%s%" PRId64, axis ? " x " : "", cells[axis]);
    return out;
}

hs_short_text hs_duration_format(double seconds) {
    hs_short_text out;
    const double whole = round(seconds);
    if (whole < 60)
        snprintf(out.text, sizeof out.text, "%.0f s", whole);
    else if (whole < 3600)
        snprintf(out.text, sizeof out.text, "%.0f min %.0f s", floor(whole / 60), fmod(whole, 60));
    else
        snprintf(out.text, sizeof out.text, "%.0f h %.0f min", floor(whole / 3600), floor(fmod(whole, 3600) / 60));
    return out;
}
