// Units as engineers write them, and their conversion to the unit of a setting.
#pragma once

#include "base/error.h"
#include "problem/units.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    HS_ANY_QUANTITY, // is never converted
    HS_COEFFICIENT,  // is never converted, and never negative
    HS_TIME,
    HS_LENGTH,
    HS_TEMPERATURE,
    HS_TOTAL_POWER,
    HS_POWER_DENSITY,
    HS_HEAT_FLUX,
    HS_CONVECTION,
    HS_CONDUCTIVITY,
    HS_SPECIFIC_HEAT,
    HS_FRACTION,
    HS_MASS_FLOW,
} hs_quantity_kind;

// Describes a quantity for a message, as in "a power, in a unit such as W or kW".
const char *hs_quantity_description(hs_quantity_kind quantity);

// Set `units` and zero the rest. The UDUNITS database is loaded when a unit first needs it.
typedef struct {
    const hs_units *units; // the config's
    struct ut_system *database;
    bool has_failed; // the database could not be loaded
} hs_converter;

// Fails if the database was needed and could not be loaded.
hs_status hs_converter_check(const hs_converter *converter, hs_error *error);
void hs_converter_free(hs_converter *converter);

// factor * number + offset is in SI, or for a temperature on the config's scale.
typedef struct {
    double factor, offset;
} hs_conversion;

double hs_conversion_apply(hs_conversion conversion, double number);
bool hs_conversion_equals(hs_conversion a, hs_conversion b);
// The conversion of a number that is given without a unit.
hs_conversion hs_conversion_default(const hs_units *units, hs_quantity_kind quantity);

typedef enum { HS_NO_UNIT, HS_AMBIGUOUS_UNIT, HS_WRONG_UNIT, HS_RIGHT_UNIT } hs_unit_fit;

typedef struct {
    hs_unit_fit fit;
    hs_conversion conversion; // valid if `fit` is HS_RIGHT_UNIT
    size_t length;            // the bytes of text that the unit takes up
    size_t first_length;      // the bytes of its first factor, such as kW in kW/m2
    bool is_thermal;          // its first factor is a power, an energy or a temperature
} hs_unit;

// Leaves in `best` whichever of the two units fits better. If `other` is ambiguous, or both fit but convert
// differently, it marks `best` as ambiguous and returns false.
bool hs_unit_keep_better(hs_unit *best, hs_unit other);

// The functions below take text that hs_heading_normalise has normalised.

// Reads the longest prefix of `text` that consists of the units that are usual in heat transfer.
hs_unit hs_unit_read_start(hs_converter *converter, const char *text, hs_quantity_kind quantity);
// Reads the whole of `text` as any unit that UDUNITS knows.
hs_unit hs_unit_read(hs_converter *converter, const char *text, hs_quantity_kind quantity);
// Whether a word is one of the usual units. This needs no database.
bool hs_unit_is_usual(const char *word, size_t length);
bool hs_unit_is_usual_length(const char *word);
