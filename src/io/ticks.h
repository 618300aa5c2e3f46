// Where the numbers go along an axis or a colour bar.
#pragma once

#include <stdbool.h>

enum { HS_MOST_TICKS = 16 };

typedef struct {
    int count, digits; // significant ones, as for "%.*g"
    double values[HS_MOST_TICKS];
} hs_ticks;

// Both ends, and the round values between them that have room. `length` is in heights of the text.
hs_ticks hs_ticks_choose(double low, double high, double length, bool side_by_side);
// The significant digits that tell a range's values apart, and that keep those below a million from needing exponents.
int hs_ticks_digits(double low, double high);
// The first of 2, 5 and 10 times a power of ten that is no less.
double hs_round_step(double least);
