// The time of a table: which column holds it, dates and clock times, and repetition.
#include "loading.h"
#include "problem/time_course.h"

#define LOAD "column = \"load\";"

enum { HOUR = 3600, DAY = 86400 };

static hs_status load_table(bench *test, const char *csv, const char *settings) {
    return load_flux_table(test, csv, settings, 100);
}

// The file must give 7 at time zero, and 8 at `seconds`.
static void expect_rows(bench *test, const char *csv, const char *settings, double seconds) {
    if (load_table(test, csv, settings) != HS_OK) fail_msg("%s\n%s", csv, test->error.message);
    const hs_table *table = &test->problem->boundaries[0].values[HS_LAW_flux].table;
    if (table->rows != 2 || table->times[0] != 0 || table->times[1] != seconds || table->values[0] != 7 ||
        table->values[1] != 8)
        fail_msg("misread, with a last time of %.17g:\n%s", table->times[table->rows - 1], csv);
}

static void the_time_is_found_in_any_column(void **state) {
    static const char *const cases[][2] = {
        {"No.,time_s,Load\n1,0,7\n2,60,8\n", LOAD},
        {"No.,time_s,Load\n1,0,7\n2,60,8\n", ""},
        {"Sr. No.,Clock,Load\n1,0,7\n2,60,8\n", ""},
        {"% Time (min)  load\n0 7\n1 8\n", LOAD},
        {"# Sampling interval (ms): 5\n0,7\n60,8\n", ""},
        {"Day,Monday\nt,load\n0,7\n60,8\n", ""},
        {",seconds,load\n0,0,7\n1,60,8\n", LOAD},
        {"#,Elapsed Time (min),load\n1,0,7\n2,1,8\n", LOAD},
        {"Step,Test time,load\n1,0,7\n2,60,8\n", LOAD},
        {"Zeile;Dauer [min];load\n1;0;7\n2;1;8\n", LOAD},
        {"n,a,load\n,min,\n1,0,7\n2,1,8\n", LOAD},
        {"t,time,load\n1,0,7\n2,60,8\n", LOAD},
        {"Time step,Time,load\n1,0,7\n2,60,8\n", LOAD},
        {"load,time\n7,0\n8,60\n", ""},
        {"x,Temp (min),load\n0,1,7\n60,2,8\n", LOAD},
        {"Date,Time,ms,load\n2024/03/01,10:00:00,0,7\n2024/03/01,10:01:00,60000,8\n", LOAD},
        {"load,time\n7,0\n8,60\n", "column = 1;"},
        {"note,t,load\noff,0,7\non,60,8\n", LOAD},
        {"a,min,load\n0,1,7\n60,2,8\n", LOAD},
        {"a,dt (s),load\n0,1,7\n60,2,8\n", LOAD},
        {"a,t (°C),load\n0,1,7\n60,2,8\n", LOAD},
        {"No.,t (s),T (W/m2)\n1,0,7\n2,60,8\n", "column = \"T\";"},
        {"t,load (measured),load (W/m2)\n0,1,7\n60,2,8\n", LOAD},
        {"t,load_min,load_W_m2\n0,1,7\n60,2,8\n", LOAD},
        {"time,clock,load\n5,0,7\n6,60,8\n", LOAD "time_column = \"Clock\";"},
        {"7,1,0\n8,2,60\n", "column = 1; time_column = 3;"},
        {"Date,Time,load\n2024-03-01,23:59:30,7\n2024-03-02,00:00:30,8\n", ""},
        {"No.,Time,Date,load\n1,23:59:30,2024-03-01,7\n2,00:00:30,2024-03-02,8\n", LOAD},
        {"No.,When,load\n1,10:00,7\n2,10:01,8\n", LOAD},
        {"2024-03-01 10:00:00 7\n2024-03-01 10:01:00 8\n", ""},
        {"2024-03-01,Oven log\nStart,10:00\nt,load\n0,7\n60,8\n", ""},
        {"Time (mm:ss),load\n10:30,7\n11:30,8\n", ""},
        {"TOA5,logger,1\nTIMESTAMP,RECORD,load\nTS,RN,W/m^2\n,,Avg\n2024-03-01 10:00,0,7\n2024-03-01 10:01,1,8\n",
         LOAD},
    };
    for (size_t i = 0; i < COUNT(cases); i++) expect_rows(*state, cases[i][0], cases[i][1], 60);
    expect_rows(*state, "Date,Time,ms,load\n2024/03/01,10:00:00,250,7\n2024/03/01,10:00:00,750,8\n", LOAD, 0.5);
    expect_rows(*state, "Time,msec,load\n10:00:00,750,7\n10:00:01,0,8\n", "", 0.25);
    expect_rows(*state, "0,5,7\n1,4,8\n", "column = 3;", 1);
    expect_rows(*state, "step,load\n0,7\n1,8\n", "", 1);
    expect_rows(*state, "No.,hour,load\n1,0,7\n2,1,8\n", LOAD, HOUR);
    expect_rows(*state, "No.,load\n0,7\n1,8\n", "time_column = 1;", 1);
    expect_rows(*state, "Date (mm/dd/yyyy),load\n01/02/2024,7\n02/02/2024,8\n", "", 31 * DAY);
    expect_rows(*state, "Date (dd/mm/yy),load\n01/02/24,7\n02/02/24,8\n", "", DAY);
}

static void time_counts_from_the_first_stamp(void **state) {
    static const struct {
        const char *first, *second;
        double seconds;
    } cases[] = {
        {"2024-02-28", "2024-03-01", 2 * DAY}, // a leap year
        {"2023/02/28", "2023/03/01", DAY},
        {"2023-12-31T23:59:59.9Z", "2024-01-01T00:00:00.2Z", 0.3},
        {"2024-10-27T02:30:00+02:00", "2024-10-27T02:30:00+0100", HOUR},
        {"2024-03-01", "2024-03-01 24:00", DAY},
        {"13/03/2024 10:00", "14/03/2024 10:00", DAY},
        {"3/12/2024 11:30 PM", "3/13/2024 12:30 AM", HOUR},
        {"01/02/2024 10:00", "01/02/2024 10:01", 60}, // the order cannot matter
        {"12/01/2024", "01/02/2024", 20 * DAY},       // the other order goes back
        {"01.02.2024 10:00:00,5", "02.02.2024 10:00:00,5", DAY},
        {"31 Jan 2024", "1 February 2024", DAY},
        {"Jan 31, 2024 12:00 pm", "Feb 1, 2024 1:00 pm", 25 * HOUR},
        {"31-Jan-24", "01-Feb-24", DAY},
        {"Fri, 01 Mar 2024 10:00:00 GMT", "Saturday 2 March 2024 10:00 GMT", DAY},
        {"0 days 23:00:00", "2 days 01:00:00", 26 * HOUR},
        {"9:59", "10:00", 60},
        {"23:59:50", "0:00:10", 20},
        {"0:00:00", "36:00:00", 36 * HOUR},
        {"00:59.5", "01:00.0", 0.5},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char csv[256];
        snprintf(csv, sizeof csv, "Time (UTC);load\n%s;7\n%s;8\n", cases[i].first, cases[i].second);
        expect_rows(*state, csv, "", cases[i].seconds);
    }
}

static void a_time_in_doubt_is_refused_with_its_cause(void **state) {
    static const char *const cases[][3] = {
        {"No.,load\n1,7\n2,8\n", "", "looks like row numbers"},
        {"\"time\" \"load\"\n\"1\" 0 7\n\"2\" 60 8\n", "column = 3;", "this header has 2 headings"},
        {"time,load\n1,0,7\n2,60,8\n", LOAD, "If the first column holds row numbers"},
        {"   time  load\n0     0  7\n5    60  8\n", "", "If the first column holds row numbers"},
        {"x,Dwell (s),load\n0,5,7\n60,6,8\n", LOAD, "columns 1 and 2 may each hold the time"},
        {"x,Dwell time,load\n0,5,7\n60,6,8\n", LOAD, "columns 1 and 2 may each hold the time"},
        {"Reading,a,load\n1,0,7\n2,60,8\n", LOAD, "looks like row numbers"},
        {"2024,1,7\n2024,2,8\n2024,3,9\n", "column = 3;", "column 1 is 2024 in every row"},
        {"time,load\n0:00,7\n45:30,8\n", "", "(hh:mm) or (mm:ss)"},
        {"time,load\n2024-03-01 10:00 CET,7\n", "", "line 2 starts with \"2024-03-01 10:00 CET\""},
        {"Elapsed time (min)  Heat load\n0 7\n1 8\n", "", "load.csv:1: \"time (min)\" names a unit"},
        {"Flux (kW/m2)\n0,7\n60,8\n", "", "names a unit"},
        {",a,load\n0,0,7\n1,60,8\n", LOAD, "looks like row numbers"},
        {"No.,t,load\n1,0,7\n2,60,8\nTotal,60,15\n", LOAD, "load.csv:4: this last row, \"Total\""},
        {"No.,t,load\n1,0,7\n2,60,8\nTotal,60,15\n# note\n", LOAD, "load.csv:4: this last row, \"Total\""},
        {"time,load\n10:00,n/a\n10:01,8\n", "", "load.csv:2: \"n/a\""},
        {"t,load_in,load_out\n0,1,2\n", LOAD, "unknown column \"load\""},
        {"load,a\n7,0\n8,60\n", LOAD, "`time_column`"},
        {"t,a,t,load\n0,1,0,7\n5,1,60,8\n", LOAD, "columns 1 and 3 may each hold the time"},
        {"Date,Hour,load\n2024-03-01,0,7\n2024-03-01,1,8\n", LOAD, "columns 1 and 2 may each hold the time"},
        {"t,load\n0,7\n", "time_column = \"tim\";", "unknown column \"tim\""},
        {"t,load\n0,7\n", LOAD "time_column = 2;", "cannot hold both"},
        {"date,load\n01/02/2024,7\n02/02/2024,8\n", "", "load.csv:3: the date \"02/02/2024\" is ambiguous"},
        {"date,load\n24/03/01,7\n24/03/02,8\n", "", "is ambiguous"},
        {"date,load\n2023-02-28,7\n2023-02-29,8\n", "", "load.csv:3: \"2023-02-29\" is not a date"},
        {"date,load\n13/01/2024,7\n01/14/2024,8\n", "", "load.csv:3: \"01/14/2024\" is not a date"},
        {"time,load\n10:00,7\n9:00,8\n", "", "load.csv:3: the time goes back at \"9:00\""},
        {"time,load\n10:00,7\n10:00,8\n10:00,9\n", "", "load.csv:4: three rows have the time"},
        {"time,load\n10:00,7\n10:61,8\n", "", "load.csv:3: \"10:61\""},
        {"time,load\n10:00,\n10:01,8\n", "", "load.csv:2: this row has a time but no value"},
        {"time,load\n19:59,7\n1:00:00,8\n", "", "not written like the first"},
        {"time,load\n2024-03-01 10:00Z,7\n2024-03-01 11:00,8\n", "", "not written like the first"},
        {"Time (min),load\n0:30,7\n1:00,8\n", "", "(hh:mm) or (mm:ss)"},
        {"Date,load\n45352.5,7\n45717.5,8\n", "", "a spreadsheet's number for a date"},
        {"time,load\n1709287200,7\n1709287260,8\n", "", "load.csv:2: the table starts at t = 1709287200 s"},
        {"time,load\n1704067200,7\n1735689600,8\n", "", "Unix times"}, // a whole year
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_refusal(*state, load_table(*state, cases[i][0], cases[i][1]), cases[i][0], cases[i][2]);
}

static void a_table_may_start_a_thousand_spans_after_the_end(void **state) {
    assert_int_equal(load_flux(*state, "([1100, 1], [1101, 2])", 100), HS_OK);
    expect_refusal(*state, load_flux(*state, "([1101, 1], [1102, 2])", 100), "", "the run ends at 100 s");
    assert_int_equal(load_flux(*state, "([1e12, 1])", 100), HS_OK);
    assert_int_equal(load_flux(*state, "([500, 1], [500, 2])", 100), HS_OK);
    must_load(*state, BLOCK "time = { end = 1; };"
                            "sources = ({ name = \"s\"; power = { table = ([1500, 1], [1501, 2]); of = \"T\"; }; });");
}

static void a_weather_file_is_not_read_as_csv(void **state) {
    save(*state, "site.EPW", "1986,1,1,1,0,-12.2\n1987,2,1,1,0,-11.7\n");
    expect_refusal(*state, load_flux(*state, "{ file = \"site.EPW\"; column = 6; }", 1), "", "the name of a `column`");
}

static void a_table_repeats_and_is_scaled(void **state) {
    const hs_value *saw = flux_of(*state, "{ table = ([0, 0], [0.1, 1]); repeat = true; scale = -4; }", 100);
    expect_near("value", hs_value_at(saw, NULL, 99.925), -1, 1e-10);
    expect_near("mean", hs_value_mean(saw, NULL, 0, 100), -2, 1e-12);
    assert_true(saw->lowest == -4 && saw->highest == 0);

    const hs_value *square = flux_of(*state, "{ table = ([0, 6], [1, 0], [3, 9]); repeat = true; hold = true; }", 30);
    assert_true(hs_value_at(square, NULL, 30) == 6 && hs_value_mean(square, NULL, 0, 30) == 2);

    const hs_value *late = flux_of(*state, "{ table = ([10, 1], [12, 3]); repeat = true; }", 100);
    assert_true(hs_value_at(late, NULL, 5) == 1 && hs_value_at(late, NULL, 99) == 2);
    const hs_value *early = flux_of(*state, "{ table = ([-1e9, 1], [-999999998, 3]); repeat = true; }", 100);
    assert_true(hs_value_at(early, NULL, 0.5) == 1.5 && hs_value_at(early, NULL, 99) == 2);

    expect_refusal(*state, load_flux(*state, "{ table = ([0, 0], [1e-9, 1]); repeat = true; }", 1), "", "the limit is");
    expect_refusal(*state, load_flux(*state, "{ table = ([1, 0], [1, 1]); repeat = true; }", 1), "", "no period");
    expect_refusal(*state, load_flux(*state, "{ table = ([0, 1e300]); scale = 1e300; }", 1), "", "too large");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_time_is_found_in_any_column),
        cmocka_unit_test(time_counts_from_the_first_stamp),
        cmocka_unit_test(a_time_in_doubt_is_refused_with_its_cause),
        cmocka_unit_test(a_table_may_start_a_thousand_spans_after_the_end),
        cmocka_unit_test(a_weather_file_is_not_read_as_csv),
        cmocka_unit_test(a_table_repeats_and_is_scaled),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
