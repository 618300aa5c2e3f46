// Converts a column of dates or clock times to seconds since its first row.
#include "config/csv_table.h"
#include "config/stamps.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { HOUR = 3600, DAY = 86400 };

static const char *time_cell(const hs_csv_table *table, int64_t row) {
    return hs_csv_cell(table, row, table->wanted[0]);
}

// Whether the time column's headings, including any row of units, match a regular expression for a format such as
// dd/mm.
static bool headings_match(const hs_csv_table *table, const char *pattern) {
    for (int64_t row = table->top; row >= 0 && row < table->first; row++) {
        const char *other_half =
            table->second_time_column < 0 ? "" : hs_csv_cell(table, row, table->second_time_column);
        g_autofree char *both = g_strdup_printf("%.200s;%.200s", time_cell(table, row), other_half);
        if (g_regex_match_simple(pattern, both, G_REGEX_CASELESS | G_REGEX_RAW, 0)) return true;
    }
    return false;
}

static hs_status read_stamp(const hs_csv_table *table, int64_t row, hs_timestamp *stamp) {
    const int columns[] = {table->wanted[0], table->second_time_column};
    hs_timestamp parts[2];
    for (int i = 0; i < 2 && (i == 0 || columns[i] >= 0); i++) {
        const char *text = hs_csv_cell(table, row, columns[i]);
        if (!hs_timestamp_read(text, &parts[i]))
            return HS_REJECT_ROW(table, row, "\"%.100s\" in column %d is not a date or a clock time like those above",
                                 text, columns[i] + 1);
    }
    if (table->milliseconds >= 0) {
        double milliseconds = 0;
        if (!hs_csv_read_number(table, row, table->milliseconds, &milliseconds))
            return HS_REJECT_ROW(table, row, "column %d must hold the milliseconds of the time",
                                 table->milliseconds + 1);
        // They replace any fraction of a second that the clock shows too.
        hs_timestamp *clock = &parts[table->second_time_column >= 0 && parts[0].has_date];
        clock->clock = floor(clock->clock) + milliseconds / 1000;
    }
    *stamp = parts[0];
    if (table->second_time_column < 0) return HS_OK;
    const hs_timestamp *clock = &parts[parts[0].has_date];
    *stamp = parts[!parts[0].has_date];
    stamp->clock = clock->clock;
    stamp->has_zone = clock->has_zone;
    stamp->zone_seconds = clock->zone_seconds;
    return HS_OK;
}

// What the dates give when they are read in one order of day, month and year.
typedef struct {
    int first_day;
    double latest;       // seconds since the first stamp
    int64_t invalid_row; // the first row whose date does not exist in this order, or -1
    bool goes_back;
} date_order_trial;

static double elapsed(const hs_timestamp *first, const hs_timestamp *stamp, int days) {
    return (double)days * DAY + (stamp->clock - first->clock) - (stamp->zone_seconds - first->zone_seconds);
}

// Tries every order on every row. differences[a][b], for a < b, receives the first row at which those two orders give
// different times, or stays zero.
static hs_status try_orders(const hs_csv_table *table, const hs_timestamp *first,
                            date_order_trial trials[HS_DATE_ORDERS],
                            int64_t differences[HS_DATE_ORDERS][HS_DATE_ORDERS]) {
    for (int order = 0; order < HS_DATE_ORDERS; order++)
        trials[order] = (date_order_trial){hs_timestamp_day(first, (hs_date_order)order), .invalid_row = -1};
    for (int64_t row = table->first; row < table->csv.rows.count; row++) {
        hs_timestamp stamp;
        HS_TRY(read_stamp(table, row, &stamp));
        for (int order = 0; order < HS_DATE_ORDERS; order++) {
            date_order_trial *each = &trials[order];
            const int day = hs_timestamp_day(&stamp, (hs_date_order)order);
            const double time = elapsed(first, &stamp, day - each->first_day);
            if (!day && each->invalid_row < 0) each->invalid_row = row;
            each->goes_back |= time < each->latest - HOUR; // more than the end of summer time explains
            each->latest = time;
            for (int other = 0; other < order; other++)
                if (trials[other].latest != time && !differences[other][order]) differences[other][order] = row;
        }
    }
    return HS_OK;
}

// Chooses the order of day, month and year. An order in which some date does not exist is ruled out. The rest are
// ranked by a format in the heading, then by whether time runs forwards, then by the custom that 01.03.2024 starts with
// the day. A tie is harmless if the tied orders give the same times, as they do within one day.
static hs_status choose_order(const hs_csv_table *table, const hs_timestamp *first, hs_date_order *chosen) {
    static const char *const patterns[] = {"\\b(dd?|tt)[-/.]mm?[-/.][yj]", "\\bmm?[-/.]dd?[-/.]y", "yy[-/.]mm?[-/.]d"};
    date_order_trial trials[HS_DATE_ORDERS];
    int64_t differences[HS_DATE_ORDERS][HS_DATE_ORDERS] = {{0}}, invalid_row = table->first;
    HS_TRY(try_orders(table, first, trials, differences));
    int scores[HS_DATE_ORDERS], best = 0;
    for (int order = 0; order < HS_DATE_ORDERS; order++) {
        const date_order_trial *each = &trials[order];
        const bool is_customary = first->has_points && order == HS_DAY_FIRST;
        scores[order] = each->invalid_row >= 0
                            ? 0
                            : 1 + 4 * headings_match(table, patterns[order]) + 2 * !each->goes_back + is_customary;
        if (scores[order] > scores[best]) best = order;
        invalid_row = MAX(invalid_row, each->invalid_row);
    }
    const bool is_in_partner = table->second_time_column >= 0 && strchr(time_cell(table, table->first), ':');
    const int column = is_in_partner ? table->second_time_column : table->wanted[0];
    if (scores[best] == 0)
        return HS_REJECT_ROW(table, invalid_row, "\"%.100s\" is not a date of the calendar, written like those above",
                             hs_csv_cell(table, invalid_row, column));
    for (int other = best + 1; other < HS_DATE_ORDERS; other++) {
        const int64_t row = differences[best][other];
        if (scores[other] == scores[best] && row)
            return HS_REJECT_ROW(table, row,
                                 "the date \"%.100s\" is ambiguous: the file does not settle the order of day, month "
                                 "and year. Write dates as in 2024-03-01, or add (dd/mm/yyyy) or (mm/dd/yyyy) to the "
                                 "heading",
                                 hs_csv_cell(table, row, column));
    }
    *chosen = (hs_date_order)best;
    return HS_OK;
}

// Whether some timestamp of the form 12:30 lies beyond 24:00, and so cannot be a time of day.
static bool exceeds_24_hours(const hs_csv_table *table) {
    hs_timestamp stamp;
    for (int64_t row = table->first; row < table->csv.rows.count; row++)
        if (hs_timestamp_read(time_cell(table, row), &stamp) && stamp.is_short && stamp.clock > DAY) return true;
    return false;
}

// A time such as 12:30 is hours and minutes, unless the heading says mm:ss. It is rejected as ambiguous if there are
// signs that it comes from a stopwatch.
static hs_status find_short_clock(const hs_csv_table *table, const hs_timestamp *first, bool *shows_minutes) {
    if (first->has_date || !first->is_short || headings_match(table, "h:m")) return HS_OK;
    *shows_minutes = headings_match(table, "m(in)?:s");
    const bool has_small_unit = headings_match(table, "(\\b|_)(s|secs?|seconds|mins?|minutes)\\b");
    if (*shows_minutes || (!has_small_unit && !exceeds_24_hours(table))) return HS_OK;
    return HS_REJECT_ROW(table, table->first,
                         "\"%.100s\" is ambiguous here; give (hh:mm) or (mm:ss) as the unit in its heading",
                         time_cell(table, table->first));
}

// Checks that time advances. Two rows with the same time make a jump, but three show that the timestamps have lost
// their seconds or their time of day.
static hs_status check_progress(const hs_csv_table *table, int64_t row, const double *seconds, int64_t index) {
    if (index >= 1 && seconds[index] < seconds[index - 1])
        return HS_REJECT_ROW(table, row,
                             "the time goes back at \"%.100s\"; rows must be in order, and a change from summer time "
                             "needs offsets such as +01:00",
                             time_cell(table, row));
    if (index < 2 || seconds[index] != seconds[index - 2]) return HS_OK;
    return HS_REJECT_ROW(table, row,
                         "three rows have the time \"%.100s\"; save the stamps with enough digits to differ",
                         time_cell(table, row));
}

hs_status hs_csv_read_timestamps(const hs_csv_table *table, double *seconds) {
    hs_timestamp first;
    hs_date_order order = HS_YEAR_FIRST;
    bool shows_minutes = false;
    HS_TRY(read_stamp(table, table->first, &first));
    if (first.has_date) HS_TRY(choose_order(table, &first, &order));
    HS_TRY(find_short_clock(table, &first, &shows_minutes));
    if (shows_minutes) first.clock /= 60;
    hs_timestamp before = first;
    int days = 0;
    for (int64_t row = table->first, index = 0; row < table->csv.rows.count; row++) {
        hs_timestamp stamp;
        HS_TRY(read_stamp(table, row, &stamp));
        const bool changes_form = !first.has_date && stamp.is_short != first.is_short && !shows_minutes;
        if (stamp.has_date != first.has_date || stamp.has_zone != first.has_zone || changes_form)
            return HS_REJECT_ROW(table, row, "\"%.100s\" is not written like the first stamp, \"%.100s\"",
                                 time_cell(table, row), time_cell(table, table->first));
        if (shows_minutes && stamp.is_short) stamp.clock /= 60;
        if (first.has_date)
            days = hs_timestamp_day(&stamp, order) - hs_timestamp_day(&first, order);
        else if (before.clock <= DAY && before.clock - stamp.clock > DAY / 2.0) // the clock has passed midnight
            days++;
        // Rounding to a nanosecond removes the round-off from subtracting two large numbers.
        seconds[index] = round(1e9 * elapsed(&first, &stamp, days)) / 1e9;
        HS_TRY(check_progress(table, row, seconds, index++));
        before = stamp;
    }
    return HS_OK;
}
