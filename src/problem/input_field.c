#include "problem/input_field.h"

#include "problem/heading.h"

#include <glib.h>
#include <math.h>

static hs_coordinate coordinate_of(const char *word) {
    const char letter = g_ascii_tolower(*word);
    return letter >= 'x' ? (hs_coordinate)(letter - 'x') : letter == 'r' ? HS_COORDINATE_RADIUS : HS_COORDINATE_TIME;
}

hs_coordinate_name hs_coordinate_name_read(const char *name) {
#define FILLER "coord(?:inate)?s?|pos(?:ition)?s?|cent(?:er|re)s?|nodes?|points?|cells?|grid|axis|dim"
    // A capital T alone is a temperature.
    static const char pattern[] =
        "^[\\s#%]*(?:(?:" FILLER "|n)[\\s_.-]*)?"
        "(?<word>x|y|z|r(?:adius)?|time|frame|step|(?-i:t))"
        "(?:[\\s_.-]*(?:" FILLER ")|s|c)?"
        "(?:\\s*[(\\[/,]\\s*(?<unit>[^)\\]]*?)\\s*[)\\]]?|[\\s_]+(?:in )?(?<suffix>\\S+))?\\s*$";
    hs_coordinate_name found = {.coordinate = HS_NO_COORDINATE};
    g_autofree char *folded = hs_heading_normalise(name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, folded, 0, &match)) return found;
    g_autofree char *word = g_match_info_fetch_named(match, "word");
    g_autofree char *unit = g_match_info_fetch_named(match, "unit");
    g_autofree char *suffix = g_match_info_fetch_named(match, "suffix");
    // "x_mm" is a coordinate, but "x_velocity" is not.
    const bool has_suffix = suffix && *suffix;
    if (has_suffix && coordinate_of(word) != HS_COORDINATE_TIME && !hs_unit_is_usual_length(suffix)) return found;
    found.coordinate = coordinate_of(word);
    g_strlcpy(found.unit, has_suffix ? suffix : unit ? unit : "", sizeof found.unit);
    return found;
}

bool hs_coordinates_make_ascending(double *numbers, int64_t count, bool *were_descending) {
    *were_descending = numbers[count - 1] < numbers[0];
    for (int64_t low = 0, high = count - 1; *were_descending && low < high; low++, high--) {
        const double swapped = numbers[low];
        numbers[low] = numbers[high];
        numbers[high] = swapped;
    }
    for (int64_t i = 1; i < count; i++)
        if (!(numbers[i] > numbers[i - 1])) return false;
    return isfinite(2 * numbers[0]) && isfinite(2 * numbers[count - 1]);
}

hs_status hs_field_unit_read(hs_converter *converter, const char *text, hs_quantity_kind quantity, hs_unit *unit,
                             hs_error *error) {
    *unit = (hs_unit){.fit = HS_NO_UNIT};
    if (*text) *unit = hs_heading_bracketed_unit(converter, &(hs_heading){.text = text, .is_unit_row = true}, quantity);
    if (unit->fit != HS_RIGHT_UNIT) unit->conversion = hs_conversion_default(converter->units, quantity);
    return hs_converter_check(converter, error);
}

hs_status hs_coordinates_to_si(double *numbers, int64_t count, const char *text, hs_converter *converter,
                               const char *what, hs_error *error) {
    hs_unit unit;
    HS_TRY(hs_field_unit_read(converter, text, HS_LENGTH, &unit, error));
    if (*text && unit.fit != HS_RIGHT_UNIT) return HS_REJECT_FIELD_UNIT(error, what, text, HS_LENGTH);
    for (int64_t i = 0; i < count; i++) numbers[i] = hs_conversion_apply(unit.conversion, numbers[i]);
    return HS_OK;
}
