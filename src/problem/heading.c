// Interprets the free text of column headings. The rules are heuristics for what people, spreadsheets and loggers
// write.
#include "problem/heading.h"

#include "problem/names.h"

#include <glib.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd" // stands for a byte that is not UTF-8

// Rewrites "deg C", "degrees_C" and "° C" as °C, and likewise for the other scales.
static void join_degrees(GString *text) {
    static const char *const words[] = {"degrees", "degree", "deg.", "deg", "grad", "°"};
    for (size_t at = 0; at < text->len; at++) {
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
            const size_t length = strlen(words[i]);
            if (g_ascii_strncasecmp(text->str + at, words[i], length) != 0) continue;
            const char *scale = text->str + at + length;
            if (*scale != ' ' && *scale != '_') continue;
            size_t letters = 0;
            while (g_ascii_isalpha(scale[1 + letters])) letters++;
            if (!hs_words_contain("c f k celsius centigrade fahrenheit kelvin kelvins", scale + 1, letters)) continue;
            g_string_erase(text, (gssize)at, (gssize)length + 1);
            g_string_insert(text, (gssize)at, "°");
        }
    }
}

char *hs_heading_normalise(const char *heading) {
    enum { MAX_BYTES = 1000 }; // a longer cell is prose, and the rest of it is ignored
    GString *text = g_string_new_len(heading, (gssize)strnlen(heading, MAX_BYTES));
    if (!g_str_is_ascii(text->str)) {
        g_string_replace(text, "º", "°", 0);
        g_string_replace(text, "˚", "°", 0);
        g_autofree char *valid = g_utf8_make_valid(text->str, -1);
        g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
        g_string_assign(text, normal);
        static const char *const signs[][2] = {{"−", "-"}, {"–", "-"}, {"·", "*"}, {"⋅", "*"}, {"∙", "*"}, {"×", "*"}};
        for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) g_string_replace(text, signs[i][0], signs[i][1], 0);
    }
    join_degrees(text);
    // Std is the German hour after a word for time, and elsewhere a standard deviation.
    if ((strcasestr(text->str, "zeit") || strcasestr(text->str, "dauer")) && strcasestr(text->str, "std")) {
        g_autoptr(GRegex) regex = g_regex_new("(?<![a-z])std(?![a-z])", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        g_autofree char *replaced = g_regex_replace_literal(regex, text->str, -1, 0, "h", 0, NULL);
        g_string_assign(text, replaced);
    }
    return g_strstrip(g_string_free(text, false));
}

// A word also starts within camel case, as in tempC and PowerkW, and at a degree sign.
static bool starts_word(const char *text, const char *at) {
    if (!hs_is_word_byte(*at)) return false;
    if (at == text || !hs_is_word_byte(at[-1]) || g_str_has_prefix(at, "°")) return true;
    const bool is_prefixed_watt = strchr("km", *at) && at[1] == 'W' && !g_ascii_islower(at[2]);
    if (is_prefixed_watt) return g_ascii_isalpha(at[-1]);
    const bool follows_prefix = strchr("km", at[-1]) && *at == 'W' && !g_ascii_islower(at[1]);
    return g_ascii_islower(at[-1]) && g_ascii_isupper(*at) && !follows_prefix;
}

typedef struct {
    const char *start; // null before the first word
    size_t length;
    int depth; // how many brackets enclose the word
} heading_word;

static bool next_word(const char *text, heading_word *found) {
    const char *at = found->start ? found->start + found->length : text;
    for (; *at && !starts_word(text, at); at++) found->depth += !!strchr("([{", *at) - !!strchr(")]}", *at);
    if (!*at) return false;
    found->start = at;
    for (found->length = 1; hs_is_word_byte(at[found->length]) && !starts_word(text, at + found->length);)
        found->length++;
    return true;
}

static bool is_among(const heading_word *one, const char *words) {
    return one->start && hs_words_contain(words, one->start, one->length);
}

bool hs_heading_has_word(const char *heading, const char *words) {
    g_autofree char *text = hs_heading_normalise(heading);
    for (heading_word each = {0}; next_word(text, &each);)
        if (is_among(&each, words)) return true;
    return false;
}

bool hs_heading_has_only(const char *heading, const char *words) {
    g_autofree char *text = hs_heading_normalise(heading);
    for (heading_word each = {0}; next_word(text, &each);)
        if (!is_among(&each, words)) return false;
    return true;
}

bool hs_heading_has_usual_unit(const char *heading) {
    g_autofree char *text = hs_heading_normalise(heading);
    for (heading_word each = {0}; next_word(text, &each);)
        if (hs_unit_is_usual(each.start, each.length)) return true;
    return false;
}

static const char *skip_padding(const char *text) {
    return text + strspn(text, " \t\r\n_#");
}

bool hs_heading_sets_off_unit(const char *heading) {
    g_autofree char *text = hs_heading_normalise(heading);
    heading_word previous = {0};
    for (heading_word each = {0}; next_word(text, &each); previous = each) {
        if (!previous.start || g_ascii_isdigit(*previous.start) || !hs_unit_is_usual(each.start, each.length)) continue;
        const bool is_symbol = each.length > 1 && !is_among(&each, HS_TIME_WORDS " in us");
        if (strchr("([_/", each.start[-1]) || each.start[each.length] == '/') return true;
        if (!each.start[each.length] && (is_symbol || is_among(&previous, "in"))) return true;
    }
    return false;
}

bool hs_heading_is_phrase(const char *heading) {
    g_autofree char *text = hs_heading_normalise(skip_padding(heading));
    int count = 0;
    for (heading_word each = {0}; next_word(text, &each);)
        if (each.depth == 0 && count++ > 0 && each.start[-1] == ' ') return true;
    return false;
}

static hs_match match_normalised(const char *heading, const char *name) {
    const char *rest = skip_padding(heading);
    for (name = skip_padding(name); *name; name = skip_padding(name + 1)) {
        if (g_ascii_tolower(*rest) != g_ascii_tolower(*name)) return HS_NO_MATCH;
        rest = skip_padding(rest + 1);
    }
    if (!*rest) return HS_MATCH_EXCEPT_SPELLING;
    const bool is_set_off = strchr("([/,", *rest);
    if (!is_set_off && !starts_word(heading, rest)) return HS_NO_MATCH;
    heading_word first = {0};
    if (!next_word(rest, &first)) return is_set_off ? HS_MATCH_EXCEPT_REMARK : HS_NO_MATCH;
    heading_word second = first;
    if (next_word(rest, &second) && is_among(&first, "in")) first = second;
    const bool is_unit = hs_unit_is_usual(first.start, first.length);
    if (is_set_off) return is_unit ? HS_MATCH_EXCEPT_UNIT : HS_MATCH_EXCEPT_REMARK;
    return is_unit ? HS_MATCH_EXCEPT_SUFFIX : HS_NO_MATCH;
}

hs_match hs_heading_match(const char *heading, const char *name) {
    if (strcmp(heading, name) == 0) return HS_EXACT_MATCH;
    g_autofree char *folded_heading = hs_heading_normalise(heading), *folded_name = hs_heading_normalise(name);
    return match_normalised(folded_heading, folded_name);
}

hs_naming hs_heading_names(const char *heading, hs_quantity_kind quantity) {
    const bool is_time = quantity == HS_TIME;
    const char *const names =
        is_time
            ? "time times timestamp stamp datetime date elapsed runtime zeit uhrzeit zeitstempel datum temps tiempo "
              "tempo clock timer seconds secs sec minutes hours hour days day sekunden minuten stunden"
            : "temperature temp temperatur température temperatura theta";
    g_autofree char *text = hs_heading_normalise(heading);
    int named = 0, symbols = 0, units = 0, others = 0;
    for (heading_word each = {0}; next_word(text, &each);) {
        if (each.depth > 0) continue;
        if (is_among(&each, HS_INTERVAL_WORDS)) return HS_NOT_NAMED;
        if (is_among(&each, names))
            named++;
        else if (each.length == 1 && *each.start == (is_time ? 't' : 'T'))
            symbols++;
        else if (hs_unit_is_usual(each.start, each.length))
            units++;
        else
            others++;
    }
    if (named) return others ? HS_PARTLY_NAMED : HS_WHOLLY_NAMED;
    return !symbols || others ? HS_NOT_NAMED : units ? HS_PARTLY_NAMED : HS_WHOLLY_NAMED;
}

// In a file that is not UTF-8, the special character in °C, µs or W/m² is unreadable. This tries each likely character
// in its place; only one of them gives a unit of the right kind.
static hs_unit read_with_unknown_character(hs_converter *converter, const char *text, hs_quantity_kind quantity) {
    for (const char *const *sign = HS_NAMES("°", "μ", "2", "3", "*"); *sign; sign++) {
        g_autoptr(GString) tried = g_string_new(text);
        g_string_replace(tried, REPLACEMENT_CHARACTER, *sign, 0);
        const hs_unit unit = hs_unit_read(converter, tried->str, quantity);
        if (unit.fit == HS_RIGHT_UNIT) return unit;
    }
    return (hs_unit){.fit = HS_NO_UNIT};
}

// Whether the text is a multiple of a unit, such as "x1000", "10^3 W" or "0.1 °C". "100 W" and "0.5 kW" are ratings.
static bool has_multiplier(hs_converter *converter, const char *text, hs_quantity_kind quantity) {
    const bool has_times_sign = *text && strchr("xX*", *text);
    text += has_times_sign + strspn(text + has_times_sign, " ");
    if (!g_str_has_prefix(text, "10") && g_ascii_strncasecmp(text, "1e", 2) != 0 && !g_str_has_prefix(text, "0."))
        return false;
    const char *unit = text + strspn(text, "0123456789.eE^+-* ");
    const bool is_rating =
        g_regex_match_simple("^(100?|10\\.\\d+|0\\.0*[2-9]\\d*) *[A-DF-Za-df-z]", text, G_REGEX_RAW, 0);
    return has_times_sign || (!is_rating && hs_unit_read(converter, unit, quantity).fit == HS_RIGHT_UNIT);
}

static hs_unit read_brackets(hs_converter *converter, const char *start, size_t length, hs_quantity_kind quantity) {
    g_autofree char *copy = g_strndup(start, length);
    const char *text = g_strstrip(copy);
    if (g_ascii_strncasecmp(text, "in ", 3) == 0) text += 3;
    if (has_multiplier(converter, text, quantity)) return (hs_unit){.fit = HS_AMBIGUOUS_UNIT};
    return strstr(text, REPLACEMENT_CHARACTER) ? read_with_unknown_character(converter, text, quantity)
                                               : hs_unit_read(converter, text, quantity);
}

// Decides whether a unit of the wrong kind, in the brackets from `opening` to `closing`, was meant as a unit. UDUNITS
// also knows the t of "P(t)" as a tonne, the N of "Wall (N)" as a newton, and "water" as a pressure for each metre.
static bool is_measurement(const char *heading, const char *opening, const char *closing, hs_unit unit,
                           hs_quantity_kind quantity) {
    g_autofree char *name = g_strndup(heading, (size_t)(opening - heading));
    g_autofree char *text = g_strstrip(g_strndup(opening + 1, (size_t)(closing - opening - 1)));
    const char *symbol = g_ascii_strncasecmp(text, "in ", 3) == 0 ? text + 3 : text;
    const size_t length = strlen(symbol);
    if (unit.is_thermal || strchr(symbol, '/')) return true;
    if (*name && hs_heading_has_only(name, "current strom force pressure druck length distance depth position x y z"))
        return true;
    if (strcmp(symbol, "A") == 0) return quantity == HS_TOTAL_POWER; // a current, or else a label
    if (hs_words_contain("v mv μv uv kv volt volts ma amp amps ampere amperes ohm ohms Ω kΩ hz khz mhz rpm pa hpa kpa "
                         "mpa mbar psi kn db dbm dbw hp va kva lux lx ppm",
                         symbol, length))
        return true;
    const bool is_name = hs_words_contain("in min", symbol, length) || (length == 1 && g_ascii_isupper(*symbol));
    return hs_heading_has_usual_unit(symbol) && (!is_name || quantity == HS_TIME);
}

hs_unit hs_heading_bracketed_unit(hs_converter *converter, const hs_heading *heading, hs_quantity_kind quantity) {
    g_autofree char *folded = hs_heading_normalise(heading->text);
    const char *text = skip_padding(folded), *opening = text;
    hs_unit best = {.fit = HS_NO_UNIT};
    if (heading->is_unit_row) best = read_brackets(converter, text, strlen(text), quantity);
    // UDUNITS reads some phrases as products: "flux in kW" is a femtolux times an inch times a kilowatt.
    if (best.fit == HS_WRONG_UNIT && !best.first_length && hs_heading_is_phrase(text)) best.fit = HS_NO_UNIT;
    if (best.fit != HS_NO_UNIT) return best;
    int depth = 0;
    for (const char *at = text; *at; at++) {
        if (strchr("([{", *at) && depth++ == 0) opening = at;
        if (!strchr(")]}", *at) || depth == 0 || --depth > 0) continue;
        const hs_unit unit = read_brackets(converter, opening + 1, (size_t)(at - opening - 1), quantity);
        const bool is_denominator = opening > text && opening[-1] == '/'; // W/(m K)
        if (unit.fit == HS_WRONG_UNIT && (is_denominator || !is_measurement(text, opening, at, unit, quantity)))
            continue;
        if (!hs_unit_keep_better(&best, unit)) break;
    }
    return best;
}

// A word of a heading at which a unit starts.
typedef struct {
    const hs_heading *heading;
    heading_word before_previous, previous, first;
    hs_unit unit;
} unit_candidate;

static bool is_last_letter(const unit_candidate *found) {
    return found->unit.length == 1 && !found->first.start[1];
}

// Decides whether a lone C, F or K is a temperature scale. It may instead be a label or a subscript, as in "Sensor C",
// "T_f" and "(type K)".
static hs_unit_fit classify_scale_letter(const unit_candidate *found) {
    const char *letter = found->first.start;
    if (found->heading->is_lettered || is_among(&found->previous, "type typ")) return HS_NO_UNIT;
    if (is_among(&found->previous, "temp temperature temperatur in")) return HS_RIGHT_UNIT;
    if (!found->previous.start) return is_last_letter(found) && g_ascii_isupper(*letter) ? HS_RIGHT_UNIT : HS_NO_UNIT;
    const bool follows_space = letter[-1] == ' ' && letter[-2] != ',' && letter[-2] != '/';
    if (follows_space && found->first.depth > 0) return HS_NO_UNIT;
    const bool is_clear = g_ascii_isupper(*letter) && (!follows_space || is_among(&found->previous, "t"));
    return is_clear ? HS_RIGHT_UNIT : HS_AMBIGUOUS_UNIT;
}

// Decides whether a unit of the wrong quantity was meant as a unit. Most such words are only part of the name, as in
// T_min, power_in and k_s.
static bool is_meant_as_unit(const unit_candidate *found, hs_quantity_kind quantity) {
    const heading_word *first = &found->first;
    if (quantity == HS_TIME && is_last_letter(found) && is_among(first, "m")) return true; // perhaps minutes
    if (!found->unit.is_thermal) return false;
    if (first->length > 1) return found->previous.start || !is_among(first, "watt watts");
    if (found->unit.length > 1 || first->start[1] == '/') return strchr("WJ", *first->start);
    return g_ascii_isupper(*first->start) && found->previous.start && is_last_letter(found) &&
           !found->heading->is_lettered;
}

// Whether the unit belongs to a number before it, as in the rating of "Heater 2 kW".
static bool follows_number(const unit_candidate *found) {
    const heading_word *number = &found->previous;
    if (!number->start || strspn(number->start, "0123456789") < number->length) return false;
    const char *end = number->start + number->length;
    return found->first.start == end || (found->first.start == end + 1 && strchr(" _-", *end));
}

static hs_unit_fit classify_unit(hs_converter *converter, const unit_candidate *found, hs_quantity_kind quantity) {
    const hs_unit *unit = &found->unit;
    if (unit->fit == HS_NO_UNIT || is_among(&found->previous, "of per first last next one half an each every"))
        return HS_NO_UNIT;
    const char *after = found->first.start + found->first.length;
    if (!found->previous.start && is_among(&found->first, HS_TIME_WORDS) && *after && g_ascii_isdigit(after[1]))
        return HS_NO_UNIT; // Day 1
    const bool changes_nothing =
        hs_conversion_equals(unit->conversion, hs_conversion_default(converter->units, quantity));
    if (follows_number(found)) {
        // In "Sensor 2 °F" the number is as likely to be that of a channel.
        const heading_word *name = &found->before_previous;
        const bool may_be_channel =
            found->previous.length <= 2 && found->first.depth == 0 &&
            is_among(name, "ch channel kanal sensor probe zone phase tc t p q temp temperature power");
        const bool is_doubtful = may_be_channel && unit->fit == HS_RIGHT_UNIT && !changes_nothing;
        return is_doubtful ? HS_AMBIGUOUS_UNIT : HS_NO_UNIT;
    }
    if (unit->fit == HS_WRONG_UNIT) return is_meant_as_unit(found, quantity) ? HS_WRONG_UNIT : HS_NO_UNIT;
    if (unit->fit == HS_AMBIGUOUS_UNIT || found->first.start[unit->length] == '/') return HS_AMBIGUOUS_UNIT;
    const bool may_have_lost_prefix = is_among(&found->previous, "k m") && is_among(&found->first, "w"); // k W
    if (may_have_lost_prefix && quantity != HS_CONDUCTIVITY) return HS_AMBIGUOUS_UNIT;
    if (quantity != HS_TEMPERATURE || unit->length > 1) return HS_RIGHT_UNIT;
    const hs_unit_fit fit = classify_scale_letter(found);
    return fit == HS_AMBIGUOUS_UNIT && changes_nothing ? HS_RIGHT_UNIT : fit;
}

// Reads the unit that starts at a word. A trailing "in" or "min" that would make it the wrong kind of unit is taken as
// part of the name, as in temp_F_min.
static hs_unit read_at(hs_converter *converter, const heading_word *first, hs_quantity_kind quantity) {
    const hs_unit unit = hs_unit_read_start(converter, first->start, quantity);
    if (unit.fit != HS_WRONG_UNIT || unit.length == unit.first_length || quantity != HS_TEMPERATURE) return unit;
    const char *rest = first->start + unit.first_length + 1;
    if (rest[-1] == '/' || !hs_words_contain("in min", rest, unit.length - unit.first_length - 1)) return unit;
    g_autofree char *alone = g_strndup(first->start, unit.first_length);
    return hs_unit_read_start(converter, alone, quantity);
}

hs_unit hs_heading_worded_unit(hs_converter *converter, const hs_heading *heading, hs_quantity_kind quantity) {
    g_autofree char *text = hs_heading_normalise(heading->text);
    hs_unit best = {.fit = HS_NO_UNIT};
    const char *taken = text; // the end of the latest unit
    for (unit_candidate found = {.heading = heading}; next_word(text, &found.first);
         found.before_previous = found.previous, found.previous = found.first) {
        const heading_word *first = &found.first;
        if (first->start < taken) continue;
        // A sign that is not UTF-8 may be the degree of °F or the micro of µs.
        const bool has_unknown_character = g_str_has_prefix(first->start, REPLACEMENT_CHARACTER) && first->length == 4;
        found.unit = has_unknown_character ? read_brackets(converter, first->start, first->length, quantity)
                                           : read_at(converter, first, quantity);
        if (!has_unknown_character || follows_number(&found))
            found.unit.fit = classify_unit(converter, &found, quantity);
        if (!hs_unit_keep_better(&best, found.unit)) break;
        // The word may be a symbol before the real unit, as in h_W_m2K and T_in_K.
        const bool may_be_name = found.unit.fit == HS_NO_UNIT && (first->length == 1 || is_among(first, "in min"));
        if (!may_be_name) taken = first->start + found.unit.length;
    }
    return best;
}
