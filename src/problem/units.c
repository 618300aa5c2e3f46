#include "problem/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char *const hs_length_names[] = {"m", "cm", "mm", "um", "nm", NULL};
const double hs_length_sizes[] = {1, 1e-2, 1e-3, 1e-6, 1e-9};

// A unit below one, such as 0.001, is not exact in binary, but its reciprocal is.
double hs_units_to_si(double value, double unit) {
    return unit < 1 ? value / rint(1 / unit) : value * unit;
}

double hs_units_to_user(double value, double unit) {
    return unit < 1 ? value * rint(1 / unit) : value / unit;
}

double hs_units_from_si(double value, double unit) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", hs_units_to_user(value, unit));
    return strtod(digits, NULL);
}
