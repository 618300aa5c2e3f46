// The built-in materials. Configs rely on these values, so they never change.
#pragma once

typedef struct {
    const char *name, *description;
    double conductivity[3]; // W/(m K) along x, y and z
    double density;         // kg/m³
    double specific_heat;   // J/(kg K)
    double temperature;     // at which the values hold, °C
    const char *source;
} hs_library_material;

extern const hs_library_material hs_library[];
extern const int hs_library_count;
// Finds a material by its name or an alternative spelling, in any letter case. Returns null if there is none.
const hs_library_material *hs_library_find(const char *name);
