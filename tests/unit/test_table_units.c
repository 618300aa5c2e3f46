// Units in the headings of CSV files. The factors follow from the units' definitions: the International Table Btu is
// 1055.05585262 J, a foot 0.3048 m, a pound 0.45359237 kg, and a degree Fahrenheit 5/9 K.
#include "loading.h"

#define BTU 1055.05585262
#define FOOT 0.3048

// Each gives a setting the file as its table.
static const char *const POWER = "sources = ({ name = \"s\"; power = %s; });";
static const char *const DENSITY = "sources = ({ name = \"s\"; power_density = %s; });";
static const char *const FLUX = "boundaries = ({ name = \"b\"; on = \"all\"; flux = %s; });";
static const char *const HELD = "boundaries = ({ name = \"b\"; on = \"all\"; temperature = %s; });";
static const char *const HELD_K = "units = { temperature = \"K\"; };"
                                  "boundaries = ({ name = \"b\"; on = \"all\"; temperature = %s; });";
static const char *const FILM = "boundaries = ({ name = \"b\"; on = \"all\"; ambient = 0; convection = %s; });";
static const char *const GREY = "boundaries = ({ name = \"b\"; on = \"all\"; ambient = 0; emissivity = %s; });";
static const char *const K = "materials = { copper = { conductivity = %s; density = 1; specific_heat = 1; }; };";
static const char *const CP = "materials = { copper = { specific_heat = %s; density = 1; conductivity = 1; }; };";

// The file has the given header, and then the rows 1, 5 and 2, 50.
static hs_status load_header(bench *test, const char *setting, const char *header) {
    char csv[512], config[512];
    snprintf(csv, sizeof csv, "%s\n1;5\n2;50\n", header);
    save(test, "load.csv", csv);
    const char *gap = strstr(setting, "%s");
    snprintf(config, sizeof config, BLOCK "time = { end = 1; }; %.*s{ file = \"load.csv\"; }%s", (int)(gap - setting),
             setting, gap + 2);
    return load(test, config, NULL, 0);
}

static const hs_table *read_header(bench *test, const char *setting, const char *header) {
    if (load_header(test, setting, header) != HS_OK) fail_msg("%s: %s", header, test->error.message);
    const hs_problem *problem = test->problem;
    if (setting == K) return &problem->materials[0].varying[0].table;
    if (setting == CP) return &problem->materials[0].specific_heat.table;
    if (problem->source_count) return &problem->sources[0].power.table;
    const hs_boundary *boundary = &problem->boundaries[0];
    return setting == FLUX   ? &boundary->values[HS_LAW_flux].table
           : setting == FILM ? &boundary->values[HS_LAW_convection].table
           : setting == GREY ? &boundary->values[HS_LAW_radiation].table
                             : &boundary->values[HS_FAR_TEMPERATURE].table;
}

// `headings` are separated by |. Under each, 50 must come out as `expected`.
static void expect_values(bench *test, const char *setting, const char *headings, double expected) {
    for (const char *heading = headings; *heading; heading += *heading == '|') {
        char header[256];
        const int length = (int)strcspn(heading, "|");
        snprintf(header, sizeof header, "%s;%.*s", setting == K || setting == CP ? "T" : "t", length, heading);
        expect_near(header, read_header(test, setting, header)->values[1], expected, 1e-13);
        heading += length;
    }
}

static void values_are_converted_to_the_unit_of_their_setting(void **state) {
    expect_values(*state, POWER,
                  "Power (kW)|Power [kW]|Power（kW）|POWER (KW)|Power_kW|power_kw|PowerkW|powerKW|P/kW|Power in kW|kW|"
                  "Power, kW|Power (in kW)|Power (measured) [kW]|Power [kW] (min)|Power (kW, measured)|P (kJ/s)|"
                  "P_kW_avg|kilowatts|P (kW_th)|power_in_kW|P (kVA)|Power\n;kW|Power\n[s];[kW]",
                  5e4);
    expect_values(*state, POWER, "P (mW)|P_mW|milliwatts", 0.05);
    expect_values(*state, POWER, "P (MW)", 5e7);
    expect_values(*state, POWER, "Q (Btu/h)|Q (BTU/hr)|Q_btu_per_hr", 50 * BTU / 3600);
    expect_values(*state, FLUX, "q (kW/m²)|q (kW/m^2)|q [kW m-2]|q (kWm⁻²)|q_kW_m2|q kW/m2|q (mW/mm2)|q (kW per sqm)",
                  5e4);
    expect_values(*state, FLUX, "q (W/cm2)|q (W/cm\xb2)", 5e5);
    expect_values(*state, DENSITY, "q (W/cm³)|q (MW/m3)", 5e7);
    expect_values(*state, GREY, "e (%)|emissivity_pct", 0.5);
    expect_values(*state, CP, "cp (kJ/kgK)|cp (J/g°C)|c (kJ/(kg·K))|cp_kJ_kgK|cp (kJ kg-1 K-1)", 5e4);
}

static void a_degree_is_a_difference_only_within_another_unit(void **state) {
    expect_values(*state, HELD,
                  "T (°F)|T (F)|T [degF]|T (deg F)|T (ºF)|T (℉)|T (\xb0"
                  "F)|T_F|temp_f|TempF|T/°F|T °F",
                  10);
    expect_values(*state, HELD, "T (K)|T_K|T_in_K|oven_K|Temperature in K|kelvin|temp_K_min", 50 - 273.15);
    expect_values(*state, HELD_K,
                  "T (°C)|T (C)|T_C|T (degrees Celsius)|Temp \xb0"
                  "C",
                  323.15);
    expect_values(*state, HELD_K, "T (°F)", 283.15);
    expect_values(*state, K, "k (W/mK)|k (W/m K)|k (W/m-K)|k (W/m·K)|k (W/m/K)|k (W/(m °C))|k (W/m°C)|k W/(m K)|K|k_s",
                  50);
    expect_values(*state, K, "k (W/cmK)|k (W cm-1 K-1)|k / (W/(cm K))|k_W_cmK", 5000);
    expect_values(*state, K, "k (Btu/(h ft °F))|k (BTU/hr-ft-F)", 50 * BTU / 3600 / FOOT * 1.8);
    expect_values(*state, FILM, "h (W/m2K)|h (W/m²°C)|h_W_m2K|h|h_c", 50);
    expect_values(*state, FILM, "h (Btu/hr·ft²·°F)|h (Btu/hft2F)", 50 * BTU / 3600 / FOOT / FOOT * 1.8);
    expect_values(*state, CP, "cp (Btu/lb°F)", 50 * BTU / 0.45359237 * 1.8);
    expect_near("T (K)", read_header(*state, K, "T (K);k")->times[1], 2 - 273.15, 1e-15);
    expect_near("T_F", read_header(*state, K, "T_F;k")->times[1], -30 / 1.8, 1e-14);
}

static void other_text_is_part_of_the_name(void **state) {
    expect_values(
        *state, POWER,
        "Power (measured)|Power (run 2)|Power (1)|Power (2 kW heater)|Power (ch1)|Power (PV)|Power (on/off)|"
        "Power (rod)|Power (-)|power_min|power_in|power_cal|Power (gesch\xe4tzt)|watts|W|Power (1 min average)",
        50);
    expect_values(*state, HELD, "T (type K)|T (TC1)|T (T2)|T (sensor F)|T (2 m)|T_s|T_min|T_in|T_c|T (deg)|T (max)",
                  50);
    expect_values(
        *state, POWER,
        "Heater (100 W)|Heater (0.5 kW)|Heater 2 kW|heater_2_kW|Laser 500 mW|Heater 1.5 kW|P(t)|Q(t)|P (water)|P (in)",
        50);
    expect_values(*state, HELD,
                  "T(t)|T_amb(t)|T (water)|Temp (in)|Temp (min)|Sensor (A)|Wall (N)|Wall (S)|T (bar)|"
                  "Oven 450 F|Oven 450°F|Cryostat 77 K",
                  50);
    expect_values(*state, K, "k(T)|k (Cu)", 50);
    expect_values(*state, POWER, "Heater 2 (kW)|Heater 2, kW|Heater2_kW|Heater 2 in kW", 5e4);
    save(*state, "load.csv", "t,zone_A,zone_B,zone_C\n0,1,2,300\n");
    const hs_problem *problem = must_load(*state, BLOCK "time = { end = 1; }; units = { temperature = \"K\"; };"
                                                        "boundaries = ({ name = \"b\"; on = \"all\";"
                                                        "temperature = { file = \"load.csv\"; column = 4; }; });");
    assert_true(problem->boundaries[0].values[HS_FAR_TEMPERATURE].table.values[0] == 300);
}

static void times_are_converted(void **state) {
    static const struct {
        const char *header;
        double seconds;
    } cases[] = {
        {"Time (min);P", 60},
        {"t/min;P", 60},
        {"TIME (MIN);P", 60},
        {"time_min;P", 60},
        {"Time (mins);P", 60},
        {"minutes;P", 60},
        {"Time in hours;P", 3600},
        {"hours;P", 3600},
        {"Zeit [h];P", 3600},
        {"Zeit (Std);P", 3600},
        {"Zeit_std;P", 3600},
        {"Zeit;P\nStd.;W", 3600},
        {"# hour;P", 3600},
        {"Test 5 min;P", 1},
        {"t (d);P", 86400},
        {"timeMs;P", 1e-3},
        {"t (µs);P", 1e-6},
        {"t (μs);P", 1e-6},
        {"t (\xb5s);P", 1e-6},
        {"t_ns;P", 1e-9},
        {"time;P\nms;W", 1e-3},
        {"a;b\nmin;W", 60},
        {"min;W\nTime;P", 60},
        {"time_of_day;P", 1},
        {"temps;P", 1},
        {"# t (min);P\n# on", 60},
        {"t (h since start);P", 3600},
        {"t (min);P\n# heater on; door shut", 60},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_near(cases[i].header, read_header(*state, POWER, cases[i].header)->times[1], 2 * cases[i].seconds, 0);
}

static void a_wrong_or_ambiguous_unit_is_refused(void **state) {
    const char *const cases[][3] = {
        {POWER, "t;Power (kg)",
         "load.csv:1: \"Power (kg)\" in column 2 has the wrong kind of unit: it must be a power"},
        {POWER, "t;Power\ns;kWh", "load.csv:2: \"kWh\" in column 2 has the wrong kind"},
        {POWER, "t;Current (A)", "wrong kind"},
        {POWER, "t;Power (V)", "wrong kind"},
        {POWER, "t;Power (°C)", "wrong kind"},
        {HELD, "t;Temp (kW)", "wrong kind"},
        {HELD, "t;Pressure (bar)", "wrong kind"},
        {HELD, "t;Sensor 2 °F", "is ambiguous"},
        {POWER, "t;P_1_kW", "is ambiguous"},
        {POWER, "t;Load (%)", "wrong kind"},
        {POWER, "t;P (dBm)", "wrong kind"},
        {POWER, "t;flux_W_m2", "wrong kind"},
        {POWER, "t;energy_kWh", "wrong kind"},
        {POWER, "t;T_C", "wrong kind"},
        {FLUX, "t;Power (W)", "it must be a heat flux"},
        {FLUX, "t;Power_kW", "it must be a heat flux"},
        {FLUX, "t;q (kW/qm)", "wrong kind"},
        {HELD, "t;T (K/min)", "it must be a temperature"},
        {HELD, "t;ΔT (K)", "names a difference"},
        {K, "T;k (W/m2K)", "it must be a conductivity"},
        {K, "Time (s);k", "table of temperature"},
        {POWER, "T (K);P", "see `time_column` and `of`"},
        {POWER, "Temperature;P", "see `of`"},
        {POWER, "f (Hz);P", "it must be a time"},
        {POWER, "time_m;P", "it must be a time"},
        {POWER, "t;power (mw)", "is ambiguous"},
        {POWER, "t;Power (x1000)", "A multiplier goes in `scale`"},
        {POWER, "t;Power (10³ W)", "A multiplier goes in `scale`"},
        {POWER, "t;Power (kW)\ns;W", "is ambiguous"},
        {POWER, "t;Power K W", "is ambiguous"},
        {HELD, "t;T_f", "is ambiguous"},
        {HELD_K, "t;Sensor C", "is ambiguous"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_refusal(*state, load_header(*state, cases[i][0], cases[i][1]), cases[i][1], cases[i][2]);
}

static void the_database_is_loaded_only_for_a_unit_that_needs_it(void **state) {
    bench *test = *state;
    assert_int_equal(setenv("UDUNITS2_XML_PATH", "/absent.xml", 1), 0);
    const hs_status plain = load_header(test, POWER, "t;power"), in_si = load_header(test, POWER, "Time (s);watts");
    const hs_status converted = load_header(test, POWER, "t;Power (kW)");
    assert_int_equal(unsetenv("UDUNITS2_XML_PATH"), 0);
    assert_true(plain == HS_OK && in_si == HS_OK && converted == HS_FAILED);
    assert_non_null(strstr(test->error.message, "UDUNITS-2"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_converted_to_the_unit_of_their_setting),
        cmocka_unit_test(a_degree_is_a_difference_only_within_another_unit),
        cmocka_unit_test(other_text_is_part_of_the_name),
        cmocka_unit_test(times_are_converted),
        cmocka_unit_test(a_wrong_or_ambiguous_unit_is_refused),
        cmocka_unit_test(the_database_is_loaded_only_for_a_unit_that_needs_it),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
