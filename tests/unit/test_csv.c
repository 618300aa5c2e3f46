#include "loading.h"
#include "problem/names.h"

#define WATTS "column = \"watts\";"

static hs_status load_table(bench *test, const char *csv, const char *settings) {
    return load_flux_table(test, csv, settings, 1);
}

static void expect_rows(bench *test, const char *csv, const char *settings, double first, double second) {
    if (load_table(test, csv, settings) != HS_OK) fail_msg("%s\n%s", csv, test->error.message);
    const hs_table *table = &test->problem->boundaries[0].values[HS_LAW_flux].table;
    if (table->rows != 2 || table->times[0] != 0 || table->times[1] != 60 || table->values[0] != first ||
        table->values[1] != second)
        fail_msg("misread:\n%s", csv);
}

static void every_way_of_saving_a_table_reads_the_same(void **state) {
    static const char *const cases[][2] = {
        {"t,watts\n0,-2.5\n60,1800\n", WATTS},
        {"t,watts\n0,-2.5\n60,1800", ""},
        {"0,-2.5\n60,1800\n", ""},
        {"\xef\xbb\xbf"
         "0,-2.5\r\n60,1800\r\n",
         ""},
        {"t,watts\r0,-2.5\r60,1800\r", WATTS},
        {"Zeit;Watts\n0;-2,5\n60;1800\n", WATTS},
        {"sep=;\nt;watts\n0;-2,5\n60;1,8E+03\n", WATTS},
        {"t\twatts\n0\t-2,5\n60\t1800\n", WATTS},
        {"t|watts\n0|-2.5\n60|1800\n", WATTS},
        {"# t watts\n  0   -2.5\n 60   1800\n", ""},
        {"# t,watts\n0,-2.5\n# the heater is on\n60,1800\n", WATTS},
        {"\"t\",\"watts\"\n\"0\",\"-2,5\"\n\"60\",\"1800\"\n", WATTS},
        {" Time , WATTS \n 0 , -2.5 \n 60 , +1800 \n", WATTS},
        {"Time (s),Watts (W/m2)\n0,-2.5\n60,1800\n", WATTS},
        {"time,heat load\n0,-2.5\n60,1800\n", "column = \"Heat_Load\";"},
        {"\n\nt,watts\n\n0,-2.5\n,\n60,1800\n,\n\n", WATTS},
        {"Oven; run 3, 5\" tray\nRate,100\n\nt,watts\n0,-2.5\n60,1800\n", WATTS},
        {"Oven log,,\n,,\nt,watts,\n0,-2.5,\n60,1800,\n", ""},
        {"t,watts\ns,W/m2\n0,-2.5\n60,1800\n", WATTS},
        {",t,watts\n,0,-2.5\n,60,1800\n", WATTS},
        {"t,note,watts\n0,\"off; cold,\nreally\",-2.5\n60,,1800\n", WATTS},
        {"# t watts amps\n0 -2.5 9\n60 1800 9\n", WATTS},
        {"Time (min)  Watts (kW / m2)\n0 -0.0025\n1 1.8\n", ""},
        {"t watts\n[min] [W/m2]\n0 -2.5\n1 1800\n", ""},
        {"0,9,-2.5\n60,9,1800\n", "column = 3;"},
        {"t;watts\n0;\xe2\x88\x92"
         "2,5\n60;1\xc2\xa0"
         "800\n",
         WATTS},
        {"t;watts\n0;-2.5\n60;1'800\n", WATTS},
        {"t;watts\n0;-2,50\n60;1.800,00\n", WATTS},
        {"t,watts\n0,-2.50\n60,\"1,800.00\"\n", WATTS},
    };
    for (size_t i = 0; i < COUNT(cases); i++) expect_rows(*state, cases[i][0], cases[i][1], -2.5, 1800);
}

static void prose_is_not_searched_for_units(void **state) {
    static const char *const titles[] = {
        "time,flux\n# first hour, low power",
        "time_s,flux\n# day 1, heater A",
        "time,flux\n# rig 3, 2 kW heater",
        "time,flux\n# hour, as planned",
        "time,flux\n# warm-up, kW scale",
        "time,flux\nwarm hour,low power",
        "# 24 h test, rig 3",
        "# heater, 2 kW",
        "# one day, measured",
        "# summer day, late hour",
        "Day 1,heater A",
        "Interval,1 min",
        "Unit: 2 kW heater\nt,flux",
        "Unit,Oven A\nt,flux",
        "Sampling unit: ms\nt,flux",
    };
    char csv[128];
    for (size_t i = 0; i < COUNT(titles); i++) {
        snprintf(csv, sizeof csv, "%s\n0,7\n60,8\n", titles[i]);
        expect_rows(*state, csv, "", 7, 8);
    }
    for (const char *const *title = HS_NAMES("# day 1", "Day 1", "# first day", "# sunny day", "t q\n# day one",
                                             "t q\nfirst hour", "# time series data");
         *title; title++) {
        snprintf(csv, sizeof csv, "%s\n0 7\n60 8\n", *title);
        expect_rows(*state, csv, "", 7, 8);
    }
    expect_rows(*state, "t (min),watts\n# heater on, watts\n0,7\n1,8\n", WATTS, 7, 8);
}

static void units_may_be_stated_apart_from_the_headings(void **state) {
    static const char *const files[] = {
        "# units: min, kW/m2\nt,q\n0,7\n1,8\n",
        "# units: min, kW/m2\n0,7\n1,8\n",
        "# units: min kW m-2\n0 7\n1 8\n",
        "t,q\n# Units: time in min, flux in kW/m2\n0,7\n1,8\n",
        "Time unit,min\nUnit,kW/m2\nt,q\n0,7\n1,8\n",
        "Units: h, kW/m2\nt (min),q\n0,7\n1,8\n",
        "t,q\n# min,kW/m2\n0,7\n1,8\n",
        "t,q\n# t [min],q [kW/m2]\n0,7\n1,8\n",
        "# run time in min, heat flux (kW/m2)\n0,7\n1,8\n",
        "t_min,Value,Unit\n0,7,kW/m2\n1,8,kW/m2\n",
        "# run time min, heat flux kW/m2\n0,7\n1,8\n",
        "#,Run time (min),Flux kW/m2 at the wall\n1,0,7\n2,1,8\n",
        "# time in min, flux in kW/m2\nt,q\n0,7\n1,8\n",
        "# units min kW/m2\nt,q\n0,7\n1,8\n",
        "t,Unit,Value,Unit\n0,min,7,kW/m2\n1,min,8,kW/m2\n",
    };
    for (size_t i = 0; i < COUNT(files); i++) expect_rows(*state, files[i], "", 7000, 8000);
}

static void numbered_columns_are_told_from_data(void **state) {
    expect_rows(*state, ",0\n0,7\n60,8\n", "", 7, 8);
    expect_rows(*state, ",0\n2024-03-01 10:00,7\n2024-03-01 10:01,8\n", "", 7, 8);
    expect_rows(*state, "0,1\n0,7\n60,8\n", "", 7, 8);
    expect_rows(*state, ",0,1\n0,0,7\n1,60,8\n", "time_column = 2;", 7, 8);
    expect_rows(*state, "0,1\n60,0.5\n", "", 1, 0.5);
}

static void other_cells_settle_a_doubtful_mark(void **state) {
    expect_rows(*state, "0,7\n60,1.234\n", "", 7, 1.234);
    expect_rows(*state, "0;0,5\n60;1,234\n", "", 0.5, 1.234);
    expect_rows(*state, "0;0.5\n60;1.234\n", "", 0.5, 1.234);
    expect_rows(*state, "0;2.000.000\n60;1.234\n", "", 2e6, 1234);
    expect_rows(*state, "0,\"2,000.5\"\n60,\"1,234\"\n", "", 2000.5, 1234);
}

static void doubts_and_damage_are_refused_with_their_line(void **state) {
    static const char *const cases[][3] = {
        {"t;watts\n0;7\n60;1,234\n", "", "load.csv:3: \"1,234\" is ambiguous"},
        {"t;watts\n0;7\n60;1.234\n", "", "load.csv:3: \"1.234\" is ambiguous"},
        {"t;watts\n0;0,5\n60;1.234\n", "", "load.csv:3: \"1.234\" is ambiguous"},
        {"t,watts\n0,7\n60,\"1,234\"\n", "", "load.csv:3: \"1,234\" is ambiguous"},
        {"t,watts\n0,7\n60,1,234\n", "", "load.csv:3: this row has 3 columns"},
        {"0,5,7\n1,5,8\n", "", "load.csv:1: there are 3 columns"},
        {"t,watts\r\n\r\n0,7\r\n60,\r\n", "", "load.csv:4: column 2 is empty"},
        {"t,watts\n0,\n60,8\n", "", "load.csv:2: this row has a time but no value"},
        {"t,watts\nO,7\n60,8\n", WATTS, "load.csv:2: \"O\" is not a number"},
        {"t,watts\n0 s,7 W\n60,8\n", "", "load.csv:2: \"0 s\""},
        {"t,watts\n0,7\n60,8 W\n", "", "load.csv:3: \"8 W\""},
        {"t,watts\n0,7\n60,nan\n", "", "load.csv:3: \"nan\""},
        {"t,watts\n0,7\n60,1e999\n", "", "load.csv:3: \"1e999\""},
        {"t,watts\n#DIV/0!,7\n60,8\n", WATTS, "load.csv:2: \"#DIV/0!\""},
        {"t,watts\n#N/A,#N/A\n60,8\n", "", "load.csv:2: \"#N/A\""},
        {"t,watts\nO,7\n# on\n60,8\n", "", "load.csv:2: \"O\""},
        {"t,watts\n0,7\n####,8\n", "", "load.csv:3: \"####\""},
        {"t,watts\n0,7\n#REF!,8\n", "", "load.csv:3: \"#REF!\""},
        {"t,watts\n0,7\n60,8\nTotal,15\n", "", "load.csv:4: \"Total\""},
        {"t,watts\n0,7\n60,8\n30,9\n", "", "load.csv:4: the time goes back"},
        {"t,watts,note\n0,7\n60,8,\"on\n70,9\n", WATTS, "load.csv:3: a quote"},
        {"t,wats,amps\n0,7,1\n", WATTS, "load.csv:1: unknown column \"watts\"; did you mean \"wats\""},
        {"t,watts,amps\n0,7,1\n", "", "`column` must say which. Allowed: watts, amps"},
        {"t,Watts,WATTS\n0,7,1\n", WATTS, "2 columns are named"},
        {"0,7\n", WATTS, "no header"},
        {"0,7\n", "column = 3;", "no column 3"},
        {"t,watts\nnoon,7\n", "", "no row of numbers"},
        {"t heat load watts\n0 7 1\n", WATTS, "this header has 4 words, but the numbers have 3 columns"},
        {"0,1\n10,100\n60,100\n", "", "load.csv:1: this row counts up from 0"},
        {"0,1\n10.0,2.0\n", "", "load.csv:1: this row counts up from 0"},
        {"# day one\n0 7\n60 8\n", "", "may be a remark, or a header"},
        {"Units: kW\nt,q\n0,7\n", "", "load.csv:1: this row states units"},
        {"Units: s, min\nt,q\n0,7\n", "", "load.csv:1: this row states units"},
        {"t,q,Unit\n0,7,V\n", "", "column 3 gives the unit \"V\""},
        {"t,q,Unit\n0,7,W/m2\n60,8,kW/m2\n", "", "load.csv:3: the unit changes"},
        {"", "", "no row of numbers"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const hs_status status = load_table(*state, cases[i][0], cases[i][1]);
        expect_refusal(*state, status, cases[i][0], cases[i][2]);
        expect_refusal(*state, status, cases[i][0], "model.cfg:1: boundaries.b.flux.file: ");
    }
}

static void a_path_takes_its_columns_by_name_or_in_order(void **state) {
    static const struct {
        const char *csv;
        int axes;
    } cases[] = {
        {"2,3,4\n", 2},
        {"2,3,4,5\n", 3},
        {"t,Y (mm),X (mm),power\n2,4,3,900\n", 2},
        {"x (cm),y_um,Z / m,Time [s]\n0.3,4000,0.005,0.002\n", 3},
        {"No.,t,u,v\n,us,µm,cm\n1,2000,3000,0.4\n", 2},
        {"time_ms,z_mm,x_mm,y_mm\n2,5,3,4\n", 3},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        save(*state, "path.csv", cases[i].csv);
        const hs_problem *problem = must_load(
            *state,
            "units = { length = \"mm\"; time = \"ms\"; }; initial = 0; time = { end = 1; };"
            "domain = { size = [9, 9, 9]; cells = [2, 2, 2]; material = \"steel\"; };"
            "sources = ({ name = \"s\"; power = 1; gaussian = { sigma = 1; path = { file = \"path.csv\"; }; }; });");
        const hs_gaussian *gaussian = &problem->sources[0].gaussian;
        assert_int_equal(gaussian->axes, cases[i].axes);
        for (int axis = 0; axis < gaussian->axes; axis++)
            assert_true(gaussian->path[axis].times[0] == 0.002 &&
                        gaussian->path[axis].values[0] == (3 + axis) / 1000.0);
    }
}

static void a_path_with_its_axes_out_of_order_is_refused(void **state) {
    save(*state, "path.csv", "t,Position Y,Position X\n0,1,2\n");
    const hs_status status = load(*state,
                                  BLOCK "time = { end = 1; }; sources = ({ name = \"s\"; power = 1;"
                                        "gaussian = { sigma = 1; path = { file = \"path.csv\"; }; }; });",
                                  NULL, 0);
    expect_refusal(*state, status, "", "\"Position Y\" stands in the place of x");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_a_table_reads_the_same),
        cmocka_unit_test(prose_is_not_searched_for_units),
        cmocka_unit_test(units_may_be_stated_apart_from_the_headings),
        cmocka_unit_test(numbered_columns_are_told_from_data),
        cmocka_unit_test(other_cells_settle_a_doubtful_mark),
        cmocka_unit_test(doubts_and_damage_are_refused_with_their_line),
        cmocka_unit_test(a_path_takes_its_columns_by_name_or_in_order),
        cmocka_unit_test(a_path_with_its_axes_out_of_order_is_refused),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
