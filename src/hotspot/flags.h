// HotSpot's flags, from a command line and from the file that its -c names.
#pragma once

#include "hotspot/words.h"

typedef struct {
    const char *value;
    hs_origin origin; // its `setting` is the flag, with its dash
} hs_flag;

// It must start zeroed, and must be freed even after a failure.
typedef struct {
    HS_LIST(hs_flag) given;
    hs_pool pool;
} hs_flags;

// `pairs` alternates flags and values, and must outlive `flags`. The first of two values counts, as in HotSpot, so the
// command line overrides the file. It refuses a flag that switches on physics that heatsim does not build.
hs_status hs_flags_read(const char *const *pairs, int count, const hs_warnings *warnings, hs_flags *flags,
                        hs_error *error);
void hs_flags_free(hs_flags *flags);

// Returns null if the flag is not given, or is "(null)".
const hs_flag *hs_flag_find(const hs_flags *flags, const char *name);
// Leaves *number alone if the flag is not given.
hs_status hs_flag_number(const hs_flags *flags, const char *name, hs_word_sign sign, double *number, hs_error *error);
// A switch is 0 or 1, or "off" or "on", and is off unless it is given.
hs_status hs_flag_switch(const hs_flags *flags, const char *name, bool *is_on, hs_error *error);
