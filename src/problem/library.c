#include "problem/library.h"

#include <stddef.h>
#include <strings.h>

#define INCROPERA "Incropera et al., Fundamentals of Heat and Mass Transfer, Appendix A, as quoted by secondary sources"
#define EN_12524 "EN 12524:2000 design values, as quoted by the ht library (ht/insulation.py)"
#define ASHRAE "ASHRAE Handbook, as quoted by the ht library (ht/insulation.py)"
#define ISO_10077 "ISO 10077-2:2012, as quoted by secondary sources; the heat capacity is that of air in EN 12524"
#define FR4                                                                                                            \
    "Conductivity: Sarvar, Poole and Witting, J. Electronic Materials 19 (1990) 1345, abstract. Density and specific " \
    "heat: typical values from trade pages (oem-pcb.com, rogers4350b.com)"
#define KIM "Kim, Thermophysical Properties of Stainless Steels, ANL-75-55 (1975), as quoted by secondary sources"
#define INCONEL                                                                                                        \
    "Solid and melting range: Special Metals, INCONEL alloy 625, as quoted by secondary sources. Liquid and latent "   \
    "heat: AdditiveFOAM's tutorial AMB2018-02-B"
#define TI6AL4V                                                                                                        \
    "Linear fits as public melt-pool models use them (in part github.com/zomorodiyan/microgravity_keyhole); not "      \
    "checked against the measurements behind them"
#define EN_1993 "EN 1993-1-2:2005, 3.4.1, as quoted by secondary sources"
#define EN_1992                                                                                                        \
    "EN 1992-1-2:2004, 3.3, as quoted by secondary sources: the lower limit of conductivity, and 1.5% of moisture. "   \
    "The specific heat includes the loss of density"

// The temperatures, in °C, at which the values hold. ROOM is assumed where a source says only "room temperature".
#define AT_300_K 26.85
#define ROOM 20

const hs_library_material hs_library[] = {
    {"aluminium", "Pure aluminium", {237, 237, 237}, 2702, 903, AT_300_K, .source = INCROPERA},
    {"brass", "Cartridge brass, 70% Cu and 30% Zn", {110, 110, 110}, 8530, 380, AT_300_K, .source = INCROPERA},
    {"copper", "Pure copper", {401, 401, 401}, 8933, 385, AT_300_K, .source = INCROPERA},
    {"gold", "Pure gold", {317, 317, 317}, 19300, 129, AT_300_K, .source = INCROPERA},
    {"iron", "Pure iron", {80.2, 80.2, 80.2}, 7870, 447, AT_300_K, .source = INCROPERA},
    {"silver", "Pure silver", {429, 429, 429}, 10500, 235, AT_300_K, .source = INCROPERA},
    {"stainless_steel", "AISI 304 stainless steel", {14.9, 14.9, 14.9}, 7900, 477, AT_300_K, .source = INCROPERA},
    {"steel", "Plain carbon steel", {60.5, 60.5, 60.5}, 7854, 434, AT_300_K, .source = INCROPERA},
    {"titanium", "Pure titanium", {21.9, 21.9, 21.9}, 4500, 522, AT_300_K, .source = INCROPERA},
    {"silicon", "Pure silicon", {148, 148, 148}, 2330, 712, AT_300_K, .source = INCROPERA},
    {"alumina", "Polycrystalline aluminium oxide", {36, 36, 36}, 3970, 765, AT_300_K, .source = INCROPERA},
    {"fr4", "Bare FR-4 laminate, lying in the x-y plane", {1.059, 1.059, 0.343}, 1850, 1100, ROOM, .source = FR4},
    {"brick", "Common brick", {0.72, 0.72, 0.72}, 1920, 835, AT_300_K, .source = INCROPERA},
    {"concrete", "Stone-mix concrete", {1.4, 1.4, 1.4}, 2300, 880, AT_300_K, .source = INCROPERA},
    {"glass", "Soda-lime glass", {1, 1, 1}, 2500, 750, ROOM, .source = EN_12524},
    {"gypsum", "Gypsum plasterboard", {0.25, 0.25, 0.25}, 900, 1000, ROOM, .source = EN_12524},
    {"mineral_wool", "Felted mineral wool", {0.04, 0.04, 0.04}, 32, 840, ROOM, .source = ASHRAE},
    {"wood", "Softwood, such as fir or pine", {0.12, 0.12, 0.12}, 510, 1380, AT_300_K, .source = INCROPERA},
    {"soil", "Typical soil", {0.52, 0.52, 0.52}, 2050, 1840, AT_300_K, .source = INCROPERA},
    {"water", "Still water, without convection", {0.6, 0.6, 0.6}, 1000, 4190, 10, .source = EN_12524},
    {"air",
     "Still air at one atmosphere, without convection",
     {0.0263, 0.0263, 0.0263},
     1.1614,
     1007,
     AT_300_K,
     .source = INCROPERA},
    {"reinforced_concrete", "Concrete with 1% of steel", {2.3, 2.3, 2.3}, 2300, 1000, ROOM, .source = EN_12524},
    {"plain_concrete",
     "Concrete of medium density, or a screed",
     {1.35, 1.35, 1.35},
     2000,
     1000,
     ROOM,
     .source = EN_12524},
    {"gypsum_plaster", "Dense gypsum plaster", {0.57, 0.57, 0.57}, 1300, 1000, ROOM, .source = EN_12524},
    {"lime_render", "Plaster or render of lime and sand", {0.8, 0.8, 0.8}, 1600, 1000, ROOM, .source = EN_12524},
    {"softwood", "Structural timber or a window frame", {0.13, 0.13, 0.13}, 500, 1600, ROOM, .source = EN_12524},
    {"hardwood", "Dense timber", {0.18, 0.18, 0.18}, 700, 1600, ROOM, .source = EN_12524},
    {"plywood", "Plywood", {0.17, 0.17, 0.17}, 700, 1600, ROOM, .source = EN_12524},
    {"osb", "Oriented strand board", {0.13, 0.13, 0.13}, 650, 1700, ROOM, .source = EN_12524},
    {"wood_fibreboard", "Light wood fibreboard", {0.07, 0.07, 0.07}, 250, 1700, ROOM, .source = EN_12524},
    {"bitumen_sheet", "Bitumen felt or sheet", {0.23, 0.23, 0.23}, 1100, 1000, ROOM, .source = EN_12524},
    {"ceramic_tile", "Ceramic or porcelain tiles", {1.3, 1.3, 1.3}, 2300, 840, ROOM, .source = EN_12524},
    {"granite", "Granite", {2.8, 2.8, 2.8}, 2600, 1000, ROOM, .source = EN_12524},
    {"sandstone", "Siliceous sandstone", {2.3, 2.3, 2.3}, 2600, 1000, ROOM, .source = EN_12524},
    {"clay_soil", "Ground of clay or silt", {1.5, 1.5, 1.5}, 1500, 2085, ROOM, .source = EN_12524},
    {"sandy_soil", "Ground of sand and gravel", {2, 2, 2}, 1950, 1045, ROOM, .source = EN_12524},
    {"aluminium_alloy", "Aluminium alloy, as in window frames", {160, 160, 160}, 2800, 880, ROOM, .source = EN_12524},
    {"structural_steel", "Steel in buildings", {50, 50, 50}, 7800, 450, ROOM, .source = EN_12524},
    {"pvc", "Rigid PVC", {0.17, 0.17, 0.17}, 1390, 900, ROOM, .source = EN_12524},
    {"polyamide",
     "Polyamide 6.6 with 25% of glass fibre, for thermal breaks",
     {0.3, 0.3, 0.3},
     1450,
     1600,
     ROOM,
     .source = EN_12524},
    {"epdm", "EPDM rubber, for gaskets", {0.25, 0.25, 0.25}, 1150, 1000, ROOM, .source = EN_12524},
    {"silicone", "Pure silicone sealant", {0.35, 0.35, 0.35}, 1200, 1000, ROOM, .source = EN_12524},
    {"butyl", "Butyl sealant", {0.24, 0.24, 0.24}, 1200, 1400, ROOM, .source = EN_12524},
    {"pu_sealing_foam", "Polyurethane foam, for joints", {0.05, 0.05, 0.05}, 70, 1500, ROOM, .source = EN_12524},
    {"eps",
     "Expanded polystyrene; typical, so prefer the maker's value",
     {0.0355, 0.0355, 0.0355},
     20,
     1470,
     ROOM,
     .source = ASHRAE},
    {"cellular_glass",
     "Cellular glass; typical, so prefer the maker's value",
     {0.048, 0.048, 0.048},
     130,
     750,
     ROOM,
     .source = ASHRAE},
    {"cellulose",
     "Loose cellulose fibre; typical, so prefer the maker's value",
     {0.042, 0.042, 0.042},
     42.5,
     1380,
     ROOM,
     .source = ASHRAE},
    {"cavity",
     "Closed air space; `check` gives each one's own, higher conductivity",
     {0.025, 0.025, 0.025},
     1.23,
     1008,
     10,
     .source = ISO_10077,
     .cavity = HS_CAVITY},
    {"ventilated_cavity",
     "Slightly ventilated air space, with twice a closed one's conductivity",
     {0.05, 0.05, 0.05},
     1.23,
     1008,
     10,
     .source = ISO_10077,
     .cavity = HS_VENTILATED_CAVITY},
    {"stainless_316l", "AISI 316L stainless steel", .density = 7955, .temperature = ROOM, KIM, &hs_stainless_316l},
    {"inconel_625", "Nickel alloy 625", .density = 8440, .temperature = ROOM, INCONEL, &hs_inconel_625},
    {"ti6al4v", "Titanium alloy Ti-6Al-4V", .density = 4420, .temperature = ROOM, TI6AL4V, &hs_ti6al4v},
    {"eurocode_steel", "Carbon steel in fire", .density = 7850, .temperature = ROOM, EN_1993, &hs_eurocode_steel},
    {"eurocode_concrete", "Normal-weight concrete in fire", .density = 2300, .temperature = ROOM, EN_1992,
     &hs_eurocode_concrete},
};
const int hs_library_count = sizeof hs_library / sizeof *hs_library;

const hs_library_material *hs_library_find(const char *name) {
    static const char *const spellings[][2] = {{"aluminum", "aluminium"},  {"aluminum_alloy", "aluminium_alloy"},
                                               {"316l", "stainless_316l"}, {"ss316l", "stainless_316l"},
                                               {"in625", "inconel_625"},   {"ti-6al-4v", "ti6al4v"}};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (strcasecmp(name, spellings[i][0]) == 0) name = spellings[i][1];
    for (int i = 0; i < hs_library_count; i++)
        if (strcasecmp(name, hs_library[i].name) == 0) return &hs_library[i];
    return NULL;
}
