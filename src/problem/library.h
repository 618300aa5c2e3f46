// The built-in materials. Configs rely on these values, so they never change.
#pragma once

#include "base/memory.h"
#include "problem/building.h"
#include "problem/table.h"

// A property is linear from one row to the next, unless a formula gives it. It is level beyond the first and last rows.
typedef struct {
    double at, value;          // the temperature in °C, and the value there unless there is a formula
    double (*formula)(double); // of °C; it holds from this row up to the next
} hs_library_row;

typedef struct {
    const hs_library_row *rows;
    int count;
} hs_library_curve;

// The properties of a material that depend on temperature.
typedef struct {
    hs_library_curve conductivity, specific_heat;
    double latent_heat;       // J/kg; zero if it does not melt
    double solidus, liquidus; // °C
} hs_library_curves;

extern const hs_library_curves hs_stainless_316l, hs_inconel_625, hs_ti6al4v, hs_eurocode_steel, hs_eurocode_concrete;

// Returns a property at a temperature in °C.
double hs_library_curve_at(hs_library_curve curve, double celsius);
// Tabulates a property, to 1e-4 of its value, from absolute zero up. `absolute_zero` gives the table's scale.
hs_status hs_library_curve_tabulate(hs_library_curve curve, double absolute_zero, hs_pool *pool, hs_table *table,
                                    hs_error *error);

typedef struct {
    const char *name, *description;
    double conductivity[3]; // W/(m K) along x, y and z
    double density;         // kg/m³
    double specific_heat;   // J/(kg K)
    double temperature;     // at which the values hold, °C
    const char *source;
    const hs_library_curves *curves; // if not null, these give the conductivity and the specific heat instead
    hs_cavity_kind cavity;           // if it is one, each air space has a conductivity of its own, above the one here
} hs_library_material;

extern const hs_library_material hs_library[];
extern const int hs_library_count;
// Finds a material by its name or an alternative spelling, in any letter case. Returns null if there is none.
const hs_library_material *hs_library_find(const char *name);
