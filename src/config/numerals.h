// Numbers as people write them: with a point or a comma for decimals, and perhaps marks between the thousands.
#pragma once

#include <stdbool.h>

typedef struct {
    double value;
    char decimal_mark, thousands_mark; // '.' or ',' where the cell shows that for certain, else zero
    // The separator in a number such as 1,234, which may mark decimals or thousands. `value` takes it to mark decimals.
    char ambiguous_mark;
} hs_numeral;

bool hs_numeral_read(const char *text, hs_numeral *numeral);
