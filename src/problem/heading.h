// What the heading of a column says: its name, its unit, and whether it holds the time.
#pragma once

#include "problem/conversion.h"

// Normalises the spelling of a heading: m² becomes m2, "deg C" becomes °C, and so on. The caller frees the result with
// g_free.
char *hs_heading_normalise(const char *heading);

// How well a heading matches the name that a config asks for, from worst to best. Take the name "power". "power_kW" and
// "power_min" differ from it by a suffix that may be a unit, "Power (measured)" by a remark, "Power (kW)" by a unit,
// and "POWER" only in spelling.
typedef enum {
    HS_NO_MATCH,
    HS_MATCH_EXCEPT_SUFFIX,
    HS_MATCH_EXCEPT_REMARK,
    HS_MATCH_EXCEPT_UNIT,
    HS_MATCH_EXCEPT_SPELLING,
    HS_EXACT_MATCH
} hs_match;
hs_match hs_heading_match(const char *heading, const char *name);

// A heading with one of these words may have a unit of time, but its column holds intervals and not the time itself.
#define HS_INTERVAL_WORDS "step duration interval period zone constant delta dt Δt per"

// Units of time that are also everyday words.
#define HS_TIME_WORDS "second seconds minute minutes hour hours day days week weeks month months year years"
// The words for "unit".
#define HS_UNIT_WORDS "unit units einheit einheiten unité unités"

// How clearly a heading names the time or the temperature. "Run time" names the time partly, and "Time (s)" wholly.
typedef enum { HS_NOT_NAMED, HS_NAMED_BY_UNIT, HS_PARTLY_NAMED, HS_WHOLLY_NAMED } hs_naming;
hs_naming hs_heading_names(const char *heading, hs_quantity_kind quantity);
// Whether any word of the heading is among these, which are separated by spaces.
bool hs_heading_has_word(const char *heading, const char *words);
// Whether every word of the heading is among these.
bool hs_heading_has_only(const char *heading, const char *words);
// Whether any word is one of the usual units. This needs no database.
bool hs_heading_has_usual_unit(const char *heading);
// Whether the heading has a usual unit that is set off from the name, as in "P (kW)", P_kW, "P kW" and "t in hours".
bool hs_heading_sets_off_unit(const char *heading);
// Whether the text is several words with spaces between them, not counting any in brackets.
bool hs_heading_is_phrase(const char *heading);

typedef struct {
    const char *text;
    bool is_unit_row; // the text is from a row of units, so all of it may be a unit, without brackets
    bool is_lettered; // it is one of a series such as zone_A, zone_B, zone_C, so its last letter is not a unit
} hs_heading;

// The unit that stands alone in brackets or in a row of units, if there is one.
hs_unit hs_heading_bracketed_unit(hs_converter *converter, const hs_heading *heading, hs_quantity_kind quantity);
// The unit among the words of the heading, as in time_s, t/min, "Power in kW" or "hours".
hs_unit hs_heading_worded_unit(hs_converter *converter, const hs_heading *heading, hs_quantity_kind quantity);
