#include "problem/library.h"

#include <stddef.h>
#include <strings.h>

#define INCROPERA "Incropera et al., Fundamentals of Heat and Mass Transfer, Appendix A, as quoted by secondary sources"
#define EN_12524 "EN 12524:2000 design values, as quoted by the ht library (ht/insulation.py)"
#define ASHRAE "ASHRAE Handbook, as quoted by the ht library (ht/insulation.py)"
#define FR4                                                                                                            \
    "Conductivity: Sarvar, Poole and Witting, J. Electronic Materials 19 (1990) 1345, abstract. Density and specific " \
    "heat: typical values from trade pages (oem-pcb.com, rogers4350b.com)"

// The temperatures, in °C, at which the values hold. ROOM is assumed where a source says only "room temperature".
#define AT_300_K 26.85
#define ROOM 20

const hs_library_material hs_library[] = {
    {"aluminium", "Pure aluminium", {237, 237, 237}, 2702, 903, AT_300_K, INCROPERA},
    {"brass", "Cartridge brass, 70% Cu and 30% Zn", {110, 110, 110}, 8530, 380, AT_300_K, INCROPERA},
    {"copper", "Pure copper", {401, 401, 401}, 8933, 385, AT_300_K, INCROPERA},
    {"gold", "Pure gold", {317, 317, 317}, 19300, 129, AT_300_K, INCROPERA},
    {"iron", "Pure iron", {80.2, 80.2, 80.2}, 7870, 447, AT_300_K, INCROPERA},
    {"silver", "Pure silver", {429, 429, 429}, 10500, 235, AT_300_K, INCROPERA},
    {"stainless_steel", "AISI 304 stainless steel", {14.9, 14.9, 14.9}, 7900, 477, AT_300_K, INCROPERA},
    {"steel", "Plain carbon steel", {60.5, 60.5, 60.5}, 7854, 434, AT_300_K, INCROPERA},
    {"titanium", "Pure titanium", {21.9, 21.9, 21.9}, 4500, 522, AT_300_K, INCROPERA},
    {"silicon", "Pure silicon", {148, 148, 148}, 2330, 712, AT_300_K, INCROPERA},
    {"alumina", "Polycrystalline aluminium oxide", {36, 36, 36}, 3970, 765, AT_300_K, INCROPERA},
    {"fr4", "Bare FR-4 laminate, lying in the x-y plane", {1.059, 1.059, 0.343}, 1850, 1100, ROOM, FR4},
    {"brick", "Common brick", {0.72, 0.72, 0.72}, 1920, 835, AT_300_K, INCROPERA},
    {"concrete", "Stone-mix concrete", {1.4, 1.4, 1.4}, 2300, 880, AT_300_K, INCROPERA},
    {"glass", "Soda-lime glass", {1, 1, 1}, 2500, 750, ROOM, EN_12524},
    {"gypsum", "Gypsum plasterboard", {0.25, 0.25, 0.25}, 900, 1000, ROOM, EN_12524},
    {"mineral_wool", "Felted mineral wool", {0.04, 0.04, 0.04}, 32, 840, ROOM, ASHRAE},
    {"wood", "Softwood, such as fir or pine", {0.12, 0.12, 0.12}, 510, 1380, AT_300_K, INCROPERA},
    {"soil", "Typical soil", {0.52, 0.52, 0.52}, 2050, 1840, AT_300_K, INCROPERA},
    {"water", "Still water, without convection", {0.6, 0.6, 0.6}, 1000, 4190, 10, EN_12524},
    {"air",
     "Still air at one atmosphere, without convection",
     {0.0263, 0.0263, 0.0263},
     1.1614,
     1007,
     AT_300_K,
     INCROPERA},
};
const int hs_library_count = sizeof hs_library / sizeof *hs_library;

const hs_library_material *hs_library_find(const char *name) {
    if (strcasecmp(name, "aluminum") == 0) name = "aluminium";
    for (int i = 0; i < hs_library_count; i++)
        if (strcasecmp(name, hs_library[i].name) == 0) return &hs_library[i];
    return NULL;
}
