// Finds the wanted columns of a CSV file. If the file could be read in two ways, it is rejected with a
// message that names both.
#include "config/csv_table.h"
#include "config/stamps.h"
#include "problem/names.h"

#include <ctype.h>
#include <glib.h>
#include <string.h>

static hs_phrase advise_headings(const hs_csv_table *table, const char *unknown) {
    const char *headings[HS_MAX_CSV_COLUMNS + 1] = {NULL};
    for (int i = 0, count = 0; i < table->width; i++)
        if (i != table->wanted[0] && *hs_csv_heading(table, i)) headings[count++] = hs_csv_heading(table, i);
    return hs_names_suggest(headings, unknown);
}

// Finds the column that `time_column` or `column` asks for, or gives -1 if that setting is absent.
static hs_status find_requested(const hs_csv_table *table, bool is_variable, int *column) {
    const hs_csv_request *request = table->request;
    const char *setting = is_variable ? "time_column" : "column";
    const hs_column_choice choice = is_variable ? request->variable : request->values;
    const char *name = choice.heading;
    const hs_quantity_kind quantity = is_variable ? hs_csv_variable(table) : request->quantity;
    if (choice.place > table->width)
        return HS_REJECT_ROW(table, table->first, "there is no column %d; there are %d", choice.place, table->width);
    *column = choice.place - 1;
    if (!name) return HS_OK;
    if (table->header < 0)
        return HS_REJECT_ROW(table, table->first,
                             "there is no header above this row, so no column is named \"%.100s\"; add one, or give "
                             "`%s` as a number",
                             name, setting);
    int found = hs_csv_find_heading(table, table->header, name, quantity, column);
    if (!found) found = hs_csv_find_heading(table, table->top, name, quantity, column);
    if (found > 1)
        return HS_REJECT_ROW(table, table->header, "%d columns are named \"%.100s\"; give `%s` in full or as a number",
                             found, name, setting);
    if (found) return HS_OK;
    return HS_REJECT_ROW(table, table->header, "unknown column \"%.100s\"%s", name, advise_headings(table, name).text);
}

// Whether the column's numbers never fall, and end higher than they start.
static bool rises(const hs_csv_table *table, int column) {
    double before = 0, number = 0;
    bool has_risen = false;
    for (int64_t row = table->first; row < table->csv.rows.count; row++) {
        if (!hs_csv_read_number(table, row, column, &number) || (row > table->first && number < before)) return false;
        has_risen |= row > table->first && number > before;
        before = number;
    }
    return has_risen;
}

// Whether a column's heading shows that it only numbers the rows. A heading such as "No." always does. "Step", or an
// empty heading, does so only if the file has more than two columns.
static bool has_index_heading(const hs_csv_table *table, int column) {
    const char *heading = hs_csv_heading(table, column);
    if (table->header < 0) return false;
    if (*heading && hs_heading_has_only(heading, "no nr num number row line index idx id record sample")) return true;
    // pandas' heading for an index that it has read and saved again
    if (strncmp(heading, "Unnamed:", strlen("Unnamed:")) == 0) return true;
    if (table->width == 2) return false;
    return hs_heading_has_only(heading, "n i step scan point count frame no number") ||
           (hs_heading_has_word(heading, "no nr n index id sample reading measurement item entry seq obs point step") &&
            hs_csv_counts_rows(table, column));
}

static bool is_taken(const hs_csv_table *table, int column) {
    for (int i = 0; i < 4; i++)
        if (table->wanted[i] == column) return true;
    return column == table->second_time_column || column == table->milliseconds;
}

static bool ends_higher(const hs_csv_table *table, int column) {
    const int64_t last = table->csv.rows.count - 1;
    double first_number = 0, last_number = 0;
    return !hs_csv_read_number(table, table->first, column, &first_number) ||
           !hs_csv_read_number(table, last, column, &last_number) || last_number > first_number;
}

static hs_quantity_kind other_variable(const hs_csv_table *table) {
    return table->request->of_temperature ? HS_TIME : HS_TEMPERATURE;
}

// Rates how likely a column is to hold the independent variable. `may_look_up` lets its unit count as evidence, which
// is slower.
static hs_naming rank_column(const hs_csv_table *table, int column, bool may_look_up) {
    const hs_quantity_kind variable = hs_csv_variable(table);
    hs_timestamp stamp;
    if (is_taken(table, column)) return HS_NOT_NAMED;
    const char *first_cell = hs_csv_cell(table, table->first, column);
    const char *name = table->top < 0 ? "" : hs_csv_cell(table, table->top, column);
    hs_naming rank = hs_heading_names(name, variable);
    if (!rank && variable == HS_TIME && hs_timestamp_read(first_cell, &stamp)) rank = HS_PARTLY_NAMED;
    for (int64_t row = table->top; row >= 0 && row < table->first; row++) {
        if (!rank && (!may_look_up || hs_heading_has_word(name, HS_INTERVAL_WORDS))) break;
        if (!rank && hs_heading_names(name, other_variable(table)) && strcspn(name, " ([") > 1) break; // Temp (min)
        if (!hs_csv_is_heading_row(table, row)) continue;
        const hs_heading heading = {hs_csv_cell(table, row, column), .is_unit_row = row > table->top};
        const hs_unit_fit fit = hs_heading_bracketed_unit(table->request->converter, &heading, variable).fit;
        if (fit == HS_WRONG_UNIT && row == table->top) return HS_NOT_NAMED; // t (°C)
        if (fit == HS_RIGHT_UNIT && !rank) rank = HS_NAMED_BY_UNIT;
    }
    if (rank == HS_WHOLLY_NAMED || column == 0) return rank;
    return rank && hs_cell_is_value(first_cell) && ends_higher(table, column) ? rank : HS_NOT_NAMED;
}

// Lists the columns of the highest rank, and returns how many there are.
static int list_candidates(const hs_csv_table *table, bool may_look_up, int *candidates) {
    hs_naming best = HS_NAMED_BY_UNIT;
    int count = 0;
    for (int i = 0; i < table->width; i++) {
        const hs_naming rank = rank_column(table, i, may_look_up);
        if (rank > best) count = 0;
        if (rank >= best) candidates[count++] = i;
        if (rank > best) best = rank;
    }
    return count;
}

// Whether a column holds the milliseconds of the timestamps before it, as in "Date,Time,ms".
static bool holds_milliseconds(const hs_csv_table *table, int column) {
    const char *heading = hs_csv_heading(table, column);
    if (is_taken(table, column) || !hs_heading_has_word(heading, "ms msec millis millisec millisecond milliseconds") ||
        !hs_heading_has_only(heading, "time ms msec millis millisec millisecond milliseconds"))
        return false;
    double number = 0;
    for (int64_t row = table->first; row < table->csv.rows.count; row++)
        if (hs_csv_read_number(table, row, column, &number) && number >= 1000) return false;
    return true;
}

// Finds whether the time column holds timestamps. If it holds only dates or only clock times, this also looks for a
// second column with the other half.
static void find_stamps(hs_csv_table *table) {
    hs_timestamp own, other;
    table->has_timestamps = hs_timestamp_read(hs_csv_cell(table, table->first, table->wanted[0]), &own);
    for (int i = 0; table->has_timestamps && i < table->width && table->second_time_column < 0; i++)
        if (hs_timestamp_read(hs_csv_cell(table, table->first, i), &other) && own.has_date != other.has_date &&
            own.has_clock != other.has_clock)
            table->second_time_column = i;
    const int next = MAX(table->wanted[0], table->second_time_column) + 1;
    if (table->has_timestamps && holds_milliseconds(table, next)) table->milliseconds = next;
}

static hs_status reject_two_candidates(const hs_csv_table *table, int first, int second) {
    return HS_REJECT_ROW(table, table->header >= 0 ? table->header : table->first,
                         "columns %d and %d may each hold the %s, so `time_column` must say which", first + 1,
                         second + 1, hs_csv_variable_name(table));
}

// Whether the first column could hold the independent variable, though a later one is headed somewhat like it, as in
// "x,Dwell (s),P".
static bool first_column_is_rival(const hs_csv_table *table) {
    const hs_heading first = {.text = hs_csv_heading(table, 0)};
    if (is_taken(table, 0) || table->has_timestamps) return false;
    if (!rises(table, 0) || hs_csv_counts_rows(table, 0) || (*first.text && has_index_heading(table, 0))) return false;
    return hs_heading_bracketed_unit(table->request->converter, &first, hs_csv_variable(table)).fit != HS_WRONG_UNIT;
}

// Chooses the first of several columns that are headed like the time. The file is rejected if that column may be only
// part of the time, as a day is beside an hour, or if the values have a time column of their own.
static hs_status choose_among(hs_csv_table *table, const int *candidates, int count) {
    const bool skips_counter = count > 1 && hs_csv_counts_rows(table, candidates[0]) &&
                               !hs_csv_counts_rows(table, candidates[1]) &&
                               strlen(hs_csv_heading(table, candidates[0])) == 1;
    const int chosen = candidates[skips_counter];
    const bool is_wholly_named = rank_column(table, chosen, true) == HS_WHOLLY_NAMED;
    table->wanted[0] = chosen;
    find_stamps(table);
    if (!is_wholly_named && first_column_is_rival(table)) return reject_two_candidates(table, 0, chosen);
    const bool repeats =
        table->second_time_column < 0 && table->milliseconds < 0 && table->first + 1 < table->csv.rows.count &&
        strcmp(hs_csv_cell(table, table->first, chosen), hs_csv_cell(table, table->first + 1, chosen)) == 0;
    for (int i = skips_counter + 1; i < count; i++) {
        hs_timestamp stamp;
        const bool is_alike =
            hs_timestamp_read(hs_csv_cell(table, table->first, candidates[i]), &stamp) == table->has_timestamps;
        const bool starts_pair = is_alike && candidates[i] > candidates[i - 1] + 1 && candidates[i] < table->wanted[1];
        if (!is_taken(table, candidates[i]) && (repeats || starts_pair))
            return reject_two_candidates(table, chosen, candidates[i]);
    }
    return HS_OK;
}

// If no heading names the independent variable, the first column is taken, unless it plainly holds something else.
static hs_status take_first_column(hs_csv_table *table) {
    const int64_t row = table->header >= 0 ? table->header : table->first;
    const char *heading = hs_csv_heading(table, 0);
    if (is_taken(table, 0))
        return HS_REJECT_ROW(table, row,
                             "column 1 is to give the values, and no other is headed like the %s; say which holds it "
                             "with `time_column`",
                             hs_csv_variable_name(table));
    if (has_index_heading(table, 0))
        return HS_REJECT_ROW(table, row,
                             "the first column, headed \"%.100s\", looks like row numbers, and no other is headed like "
                             "the %s; say which holds it with `time_column`",
                             heading, hs_csv_variable_name(table));
    if (strlen(heading) > 1 && hs_heading_names(heading, other_variable(table)) == HS_WHOLLY_NAMED &&
        isalpha((unsigned char)heading[1]))
        return HS_REJECT_ROW(table, row,
                             "this is read as a table of %s, but its first column is \"%.100s\"; see `of` and "
                             "`time_column`",
                             hs_csv_variable_name(table), heading);
    table->wanted[0] = 0;
    find_stamps(table);
    return HS_OK;
}

static hs_status choose_variable(hs_csv_table *table) {
    int column = -1;
    HS_TRY(find_requested(table, true, &column));
    if (column >= 0) {
        if (is_taken(table, column))
            return HS_REJECT_ROW(table, table->first, "column %d cannot hold both the %s and the values", column + 1,
                                 hs_csv_variable_name(table));
        table->wanted[0] = column;
        find_stamps(table);
        return HS_OK;
    }
    int candidates[HS_MAX_CSV_COLUMNS];
    int count = list_candidates(table, false, candidates);
    if (count == 0) count = list_candidates(table, true, candidates);
    return count ? choose_among(table, candidates, count) : take_first_column(table);
}

// Takes the remaining columns in order, and returns how many there are. Row numbers and empty columns are skipped.
static int take_remaining(hs_csv_table *table) {
    int remaining[3] = {-1, -1, -1}, count = 0;
    for (int i = 0; i < table->width; i++) {
        const bool is_empty = !*hs_csv_heading(table, i) && !*hs_csv_cell(table, table->first, i) && table->header >= 0;
        const bool is_counter = i < table->wanted[0] && table->width > 2 && has_index_heading(table, i);
        if (is_taken(table, i) || is_empty || is_counter || hs_csv_is_column_of_units(table, i)) continue;
        if (count < 3) remaining[count] = i;
        count++;
    }
    memcpy(table->wanted + 1, remaining, sizeof remaining);
    return count;
}

static hs_status choose_values(hs_csv_table *table) {
    table->count = 2;
    HS_TRY(find_requested(table, false, &table->wanted[1]));
    HS_TRY(choose_variable(table));
    if (table->wanted[1] >= 0 || take_remaining(table) == 1) return HS_OK;
    if (table->header >= 0)
        return HS_REJECT_ROW(table, table->header, "there are %d columns, so `column` must say which%s", table->width,
                             advise_headings(table, "").text);
    return HS_REJECT_ROW(table, table->first,
                         "there are %d columns and no header, so `column` must give the number of one. If the commas "
                         "here mark decimals, separate the columns with semicolons",
                         table->width);
}

// Columns that are taken in order must not be headed with another axis, as in "Position Y, Position X".
static hs_status check_axis_order(const hs_csv_table *table) {
    for (int axis = 0; axis + 1 < table->count; axis++) {
        const char *heading = hs_csv_heading(table, table->wanted[axis + 1]);
        if (hs_heading_has_word(heading, "x y z") && !hs_heading_has_word(heading, HS_NAMES("x", "y", "z")[axis]))
            return HS_REJECT_ROW(table, table->header,
                                 "\"%.100s\" stands in the place of %c; head the columns x, y and z", heading,
                                 "xyz"[axis]);
    }
    return HS_OK;
}

// Chooses the coordinate columns of a path by their headings, if those include x and y. Otherwise it takes all the
// remaining columns, in order.
static hs_status choose_path(hs_csv_table *table) {
    int found[3], columns[3] = {-1, -1, -1};
    for (int axis = 0; axis < 3; axis++) {
        found[axis] =
            hs_csv_find_heading(table, table->header, HS_NAMES("x", "y", "z")[axis], HS_LENGTH, &columns[axis]);
        if (found[axis] > 1)
            return HS_REJECT_ROW(table, table->header, "%d columns are named %c", found[axis], "xyz"[axis]);
    }
    const bool is_named = found[0] && found[1];
    if (is_named) memcpy(table->wanted + 1, columns, sizeof columns);
    HS_TRY(choose_variable(table));
    table->count = 1 + (is_named ? 2 + found[2] : take_remaining(table));
    if (table->count >= 3 && table->count <= table->request->path_dimensions + 1) return check_axis_order(table);
    return HS_REJECT_ROW(table, table->header >= 0 ? table->header : table->first,
                         "a path in this model has the columns t, x, y%s, but there are %d",
                         table->request->path_dimensions == 3 ? " and perhaps z" : "", table->count);
}

hs_status hs_csv_find_columns(hs_csv_table *table) {
    table->second_time_column = table->milliseconds = -1;
    for (int i = 0; i < 4; i++) table->wanted[i] = -1;
    HS_TRY(hs_csv_find_header(table));
    HS_TRY(table->request->path_dimensions ? choose_path(table) : choose_values(table));
    if (table->has_timestamps && table->request->of_temperature)
        return HS_REJECT_ROW(table, table->first, "this is read as a table of temperature, but column %d holds times",
                             table->wanted[0] + 1);
    return hs_csv_check_row_above(table);
}
