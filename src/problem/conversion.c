// Parses and converts units. This is the only file that uses UDUNITS-2.
//
// That library misreads common engineering spellings: C is a coulomb, W/mK is per millikelvin, W/m K multiplies by the
// kelvin, and W/m2K is unknown. The usual units are therefore first rewritten as a product of powers, such as "W m^-2
// K^-1". UDUNITS treats °C and °F as temperature differences within a product, and as absolute temperatures when they
// stand alone.
#include "problem/conversion.h"

#include "problem/names.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <udunits2.h>

static const struct {
    const char *unit, *description;
} quantities[] = {
    [HS_ANY_QUANTITY] = {"1", "a number"},
    [HS_COEFFICIENT] = {"1", "a number"},
    [HS_TIME] = {"s", "a time, in a unit such as s or min"},
    [HS_LENGTH] = {"m", "a length, in a unit such as m or mm"},
    [HS_TEMPERATURE] = {"degC", "a temperature, in a unit such as °C or K"},
    [HS_TOTAL_POWER] = {"W", "a power, in a unit such as W or kW"},
    [HS_POWER_DENSITY] = {"W m^-3", "a power density, in a unit such as W/m³"},
    [HS_HEAT_FLUX] = {"W m^-2", "a heat flux, in a unit such as W/m²"},
    [HS_CONVECTION] = {"W m^-2 K^-1", "a heat transfer coefficient, in a unit such as W/(m² K)"},
    [HS_CONDUCTIVITY] = {"W m^-1 K^-1", "a conductivity, in a unit such as W/(m K)"},
    [HS_SPECIFIC_HEAT] = {"J kg^-1 K^-1", "a specific heat, in a unit such as J/(kg K)"},
    [HS_FRACTION] = {"1", "a fraction, with no unit or in %"},
    [HS_MASS_FLOW] = {"kg s^-1", "a mass flow, in a unit such as kg/s or g/min"},
};

const char *hs_quantity_description(hs_quantity_kind quantity) {
    return quantities[quantity].description;
}

typedef enum { OTHER, LENGTH, THERMAL } unit_family;

// Letter case is ignored, except in the symbols that start with milli or mega.
typedef struct {
    const char *symbol; // null if the spelling is ambiguous
    unit_family family;
    const char *spellings;
} usual_unit;

static const usual_unit usual_units[] = {
    {"s", OTHER, "s sec secs second seconds sek sekunde sekunden secondes segundos secondi 秒"},
    {"ms", OTHER, "ms msec msecs millis millisecond milliseconds"},
    {"us", OTHER, "us μs usec μsec micros microsecond microseconds"},
    {"ns", OTHER, "ns nsec nanosecond nanoseconds"},
    {"min", OTHER, "min mn mins minute minutes minuten minutos minuti мин 分钟"},
    {"h", OTHER, "h hr hrs hour hours stunde stunden heures horas uur ч 小时"},
    {"d", OTHER, "d day days tage jours"},
    {"week", OTHER, "wk week weeks"},
    {"month", OTHER, "month months"},
    {"year", OTHER, "yr yrs year years jahre"},
    {"m", LENGTH, "m meter meters metre metres"},
    {"cm", LENGTH, "cm"},
    {"mm", LENGTH, "mm"},
    {"um", LENGTH, "um μm micron microns"},
    {"nm", LENGTH, "nm"},
    {"in", LENGTH, "in inch inches"},
    {"ft", LENGTH, "ft feet"},
    {"(m2)", OTHER, "sqm"},
    {"(ft2)", OTHER, "sqft"},
    {"kg", OTHER, "kg"},
    {"g", OTHER, "g"},
    {"lb", OTHER, "lb lbm"},
    {"percent", OTHER, "% pct percent"},
    {"K", THERMAL, "k °k degk kelvin kelvins °kelvin °kelvins"},
    {"degC", THERMAL, "c °c oc degc celsius °celsius centigrade °centigrade"},
    {"degF", THERMAL, "f °f degf fahrenheit °fahrenheit"},
    {"degR", THERMAL, "°r degr rankine"},
    {"W", THERMAL, "w watt watts"},
    {"kW", THERMAL, "kw kwe kwel kwp kwt kwth kilowatt kilowatts кВт 千瓦"},
    {"mW", THERMAL, "milliwatt milliwatts"},
    {"MW", THERMAL, "mwe mwth megawatt megawatts"},
    {NULL, THERMAL, "mw mj"},
    {"GW", THERMAL, "gw"},
    {"uW", THERMAL, "uw μw"},
    {"J", THERMAL, "j joule joules"},
    {"kJ", THERMAL, "kj"},
    {"mJ", THERMAL, ""},
    {"MJ", THERMAL, ""},
    {"(W.h)", THERMAL, "wh"},
    {"(kW.h)", THERMAL, "kwh"},
    {"(MW.h)", THERMAL, "mwh"},
    {"Btu", THERMAL, "btu"},
    {"(Btu/h)", THERMAL, "btuh"},
    {"kilocalorie", THERMAL, "kcal"},
};

static const usual_unit *find_usual(const char *word, size_t length) {
    const usual_unit *const end = usual_units + G_N_ELEMENTS(usual_units);
    for (const usual_unit *unit = usual_units; unit < end; unit++)
        if (unit->symbol && strlen(unit->symbol) == length && strncmp(unit->symbol, word, length) == 0) return unit;
    for (const usual_unit *unit = usual_units; unit < end; unit++)
        if (hs_words_contain(unit->spellings, word, length)) return unit;
    return NULL;
}

bool hs_unit_is_usual(const char *word, size_t length) {
    return find_usual(word, length) != NULL;
}

bool hs_unit_is_usual_length(const char *word) {
    const usual_unit *unit = find_usual(word, strlen(word));
    return unit && unit->family == LENGTH;
}

enum { MAX_FACTORS = 8, MAX_WORD = 16, MAX_TEXT = 200 };

typedef struct {
    const usual_unit *factors[MAX_FACTORS];
    int exponents[MAX_FACTORS];
    int count;
    bool is_dividing; // a slash has been read, and it divides by all that follows it
} unit_product;

static size_t count_letters(const char *text) {
    size_t length = 0;
    while (hs_is_word_byte(text[length]) && !g_ascii_isdigit(text[length])) length++;
    return length;
}

// Reads the 2 of m2, m^2 or m**2, or the -1 of K-1 or K^(-1). Returns zero if there is no exponent.
static int read_exponent(const char **text) {
    const char *at = *text + strspn(*text, "^*");
    if (at > *text) at += strspn(at, "({");
    const bool is_negative = *at == '-';
    at += is_negative;
    if (*at < '1' || *at > '3' || g_ascii_isdigit(at[1])) return 0;
    *text = at + 1;
    return is_negative ? '0' - *at : *at - '0';
}

// Adds the unit that a word names. If `may_split` is set, the word may also be several units run together, as in kgK.
static bool add_word(unit_product *unit, const char *word, size_t length, bool may_split) {
    if (unit->count == MAX_FACTORS || length > MAX_WORD) return false;
    for (size_t head = length; head > 0 && (may_split || head == length); head--) {
        const usual_unit *found = find_usual(word, head);
        if (!found) continue;
        unit->factors[unit->count] = found;
        unit->exponents[unit->count++] = unit->is_dividing ? -1 : 1;
        if (head == length || add_word(unit, word + head, length - head, true)) return true;
        unit->count--;
    }
    return false;
}

// Adds a word and its exponent to the product, and returns the text after them. Returns null if they are not a unit, as
// with a label such as C1.
static const char *add_factor(unit_product *unit, const char *word) {
    const size_t length = count_letters(word);
    const char *end = word + length;
    const int exponent = read_exponent(&end);
    if (length == 0 || g_ascii_isdigit(*end)) return NULL;
    const bool ends_in_degrees = (word[length - 1] == 'K' && length > 2) ||
                                 (unit->count > 0 && (strchr("Kk", word[length - 1]) || memmem(word, length, "°", 2)));
    unit_product grown = *unit;
    if (!add_word(&grown, word, length, unit->is_dividing || exponent || ends_in_degrees)) return NULL;
    const bool is_length = grown.factors[grown.count - 1]->family == LENGTH;
    if (exponent && (exponent > 0 ? !is_length || exponent == 1 : grown.count == 1)) return NULL;
    if (exponent) grown.exponents[grown.count - 1] = unit->is_dividing ? -abs(exponent) : exponent;
    *unit = grown;
    return end;
}

// Returns the start of the next factor.
static const char *skip_operators(unit_product *unit, const char *text) {
    const size_t length = strspn(text, " _-.*/(){}");
    unit->is_dividing |= memchr(text, '/', length) != NULL;
    text += length;
    if (g_ascii_strncasecmp(text, "per", 3) != 0 || count_letters(text) != 3) return text;
    unit->is_dividing = true;
    return text + 3 + strspn(text + 3, " _-(");
}

static ut_unit *parse(hs_converter *converter, const char *text) {
    if (!converter->database && !converter->has_failed) {
        converter->database = ut_read_xml(NULL);
        converter->has_failed = !converter->database;
    }
    return converter->database ? ut_parse(converter->database, text, UT_UTF8) : NULL;
}

// Removes the round-off of the database's own arithmetic, so that a millimetre is the same number as 1e-3.
static double rounded(double number) {
    return hs_units_from_si(number, 1);
}

// Sets unit->fit and unit->conversion for a unit that is written in UDUNITS' own syntax.
static void convert(hs_converter *converter, const char *text, hs_quantity_kind quantity, hs_unit *unit) {
    const bool is_kelvin = quantity == HS_TEMPERATURE && converter->units->absolute_zero == 0;
    const char *target = is_kelvin ? "K" : quantities[quantity].unit;
    unit->fit = HS_RIGHT_UNIT;
    unit->conversion = (hs_conversion){1, 0};
    if (strcmp(text, target) == 0) return;
    const ut_error_message_handler handler = ut_set_error_message_handler(ut_ignore);
    ut_unit *from = parse(converter, text), *to = parse(converter, target);
    cv_converter *function = from && to ? ut_get_converter(from, to) : NULL;
    unit->fit = from ? HS_WRONG_UNIT : HS_NO_UNIT;
    if (function) {
        // UDUNITS also converts reciprocal and logarithmic units, such as Hz to s and dBm to W. Neither is linear.
        const double far = 0x1p30, offset = cv_convert_double(function, 0);
        const double factor = (cv_convert_double(function, far) - offset) / far;
        unit->conversion = (hs_conversion){rounded(factor), rounded(offset)};
        if (isnormal(factor) && factor > 0) unit->fit = HS_RIGHT_UNIT;
    }
    cv_free(function);
    ut_free(from);
    ut_free(to);
    ut_set_error_message_handler(handler);
}

static void convert_product(hs_converter *converter, const unit_product *factors, hs_quantity_kind quantity,
                            hs_unit *unit) {
    char text[MAX_TEXT] = "";
    size_t used = 0;
    unit->fit = HS_AMBIGUOUS_UNIT;
    for (int i = 0; i < factors->count; i++) {
        if (!factors->factors[i]->symbol) return;
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%s", i ? " " : "", factors->factors[i]->symbol);
        if (factors->exponents[i] != 1)
            used += (size_t)snprintf(text + used, sizeof text - used, "^%d", factors->exponents[i]);
    }
    convert(converter, text, quantity, unit);
    if (unit->fit == HS_NO_UNIT) unit->fit = HS_AMBIGUOUS_UNIT;
}

hs_unit hs_unit_read_start(hs_converter *converter, const char *text, hs_quantity_kind quantity) {
    hs_unit unit = {.fit = HS_NO_UNIT};
    unit_product factors = {0};
    for (const char *end = add_factor(&factors, text); end; end = add_factor(&factors, skip_operators(&factors, end))) {
        unit.length = (size_t)(end - text);
        if (!unit.first_length) unit.first_length = unit.length;
    }
    if (factors.count == 0) return unit;
    unit.is_thermal = factors.factors[0]->family == THERMAL;
    convert_product(converter, &factors, quantity, &unit);
    if (unit.fit != HS_WRONG_UNIT || factors.count == 1) return unit;
    // Try again with the later factors as divisors, since a name that cannot contain a slash writes W/(m² K) as W_m2K.
    for (int i = 1; i < factors.count; i++) {
        if (factors.exponents[i] < 0) return unit;
        factors.exponents[i] *= -1;
    }
    convert_product(converter, &factors, quantity, &unit);
    return unit;
}

// UDUNITS would take labels such as T2, TC and PV for a tesla squared, a teracoulomb and a petavolt. It also knows
// the rod and other old measures, whose names are far likelier to be those of parts.
static bool is_label(const char *text) {
    const bool is_initials = strlen(text) == 2 && strchr("TPEZY", text[0]) && g_ascii_isupper(text[1]);
    const bool is_part = hs_words_contain("rod pin mat chain barrel cup bag cycle turn count", text, strlen(text));
    return is_initials || is_part || !count_letters(text) || (strpbrk(text, "0123456789") && !strchr(text, '/'));
}

hs_unit hs_unit_read(hs_converter *converter, const char *text, hs_quantity_kind quantity) {
    if (quantity == HS_TIME && hs_words_contain("y a", text, strlen(text))) text = "year";
    if (quantity == HS_TIME && (strcmp(text, "Std") == 0 || strcmp(text, "Std.") == 0)) text = "h";
    hs_unit unit = hs_unit_read_start(converter, text, quantity);
    if (unit.length && !text[unit.length + strspn(text + unit.length, ")}.")]) return unit;
    unit = (hs_unit){.fit = HS_NO_UNIT, .length = strlen(text)};
    // "Degrees" with no scale means the config's temperature scale, not an angle.
    if (unit.length < MAX_TEXT && !is_label(text) && !hs_words_contain("° deg degree degrees grad", text, unit.length))
        convert(converter, text, quantity, &unit);
    return unit;
}

bool hs_unit_keep_better(hs_unit *best, hs_unit other) {
    const bool both_fit = best->fit == HS_RIGHT_UNIT && other.fit == HS_RIGHT_UNIT;
    if (other.fit > best->fit) *best = other;
    if (other.fit != HS_AMBIGUOUS_UNIT && (!both_fit || hs_conversion_equals(best->conversion, other.conversion)))
        return true;
    best->fit = HS_AMBIGUOUS_UNIT;
    return false;
}

hs_status hs_converter_check(const hs_converter *converter, hs_error *error) {
    if (!converter->has_failed) return HS_OK;
    return HS_FAIL(error, "cannot load the database of UDUNITS-2, which converts the units in files; install "
                          "libudunits2-data, or set UDUNITS2_XML_PATH to its udunits2.xml");
}

void hs_converter_free(hs_converter *converter) {
    if (converter->database) ut_free_system(converter->database);
}

double hs_conversion_apply(hs_conversion conversion, double number) {
    const bool is_submultiple = 1 / rint(1 / conversion.factor) == conversion.factor;
    return (is_submultiple ? hs_units_to_si(number, conversion.factor) : number * conversion.factor) +
           conversion.offset;
}

bool hs_conversion_equals(hs_conversion a, hs_conversion b) {
    return a.factor == b.factor && a.offset == b.offset;
}

hs_conversion hs_conversion_default(const hs_units *units, hs_quantity_kind quantity) {
    return (hs_conversion){quantity == HS_TIME ? units->time : quantity == HS_LENGTH ? units->length : 1, 0};
}
