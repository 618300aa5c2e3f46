#include "config/numerals.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LENGTH = 400 };
#define DIGITS "0123456789"

// Copies the text, replacing a typographic minus with a plain one, and every kind of space and apostrophe with a plain
// space. Returns false if it is too long.
static bool simplify(const char *text, char *plain) {
    static const char *const swaps[][2] = {{"\xe2\x88\x92", "-"}, {"\xc2\xa0", " "},     {"\xe2\x80\xaf", " "},
                                           {"\xe2\x80\x89", " "}, {"\xe2\x80\x99", " "}, {"'", " "}};
    size_t length = 0;
    while (*text) {
        char letter = *text;
        size_t taken = 1;
        for (size_t i = 0; !isdigit((unsigned char)*text) && i < sizeof swaps / sizeof *swaps; i++) {
            if (strncmp(text, swaps[i][0], strlen(swaps[i][0])) != 0) continue;
            letter = *swaps[i][1];
            taken = strlen(swaps[i][0]);
        }
        if (length == MAX_LENGTH) return false;
        if (length > 0 || letter != ' ') plain[length++] = letter;
        text += taken;
    }
    while (length > 0 && plain[length - 1] == ' ') length--;
    plain[length] = '\0';
    return true;
}

// If the digits at `text` are in groups, as in 12,345,678, returns the separator and counts its occurrences in `marks`.
// Otherwise returns zero.
static char find_groups(const char *text, int *marks) {
    const size_t lead = strspn(text, DIGITS);
    const char mark = text[lead];
    *marks = 0;
    if (lead < 1 || lead > 3 || *text == '0' || !mark || !strchr("., ", mark)) return '\0';
    for (text += lead; *text == mark && strspn(text + 1, DIGITS) == 3; text += 4) ++*marks;
    return (char)(*marks ? mark : '\0');
}

bool hs_numeral_read(const char *text, hs_numeral *numeral) {
    char plain[MAX_LENGTH + 1] = "";
    *numeral = (hs_numeral){0};
    if (!simplify(text, plain) || plain[strspn(plain, DIGITS "+-.,eE ")]) return false;
    char *digits = plain + (*plain == '+' || *plain == '-');
    int marks = 0;
    const char group_mark = find_groups(digits, &marks);
    const char *after_groups = digits + strspn(digits, DIGITS) + 4 * (size_t)marks;
    if (marks == 1 && group_mark != ' ' && !*after_groups) {
        numeral->ambiguous_mark = group_mark;
    } else if (marks > 1 || group_mark == ' ' || (marks == 1 && strchr(".,", *after_groups))) {
        if (*after_groups == group_mark) return false;
        if (group_mark != ' ') numeral->thousands_mark = group_mark;
        for (; marks > 0; marks--) {
            char *mark = strchr(digits, group_mark);
            memmove(mark, mark + 1, strlen(mark));
        }
    }
    char *point = strpbrk(digits, ".,");
    if (point && *point == ',' && !isdigit((unsigned char)point[1])) return false;
    if (point && !numeral->ambiguous_mark) numeral->decimal_mark = *point;
    if (point) *point = '.';
    char *stop = NULL;
    numeral->value = strtod(plain, &stop);
    return stop > plain && !*stop && isfinite(numeral->value);
}
