// Tells the header of a CSV file from its titles, comments and rows of numbers.
#include "config/csv_table.h"

#include <ctype.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_HEADING_ROWS = 4 }; // names, units, and what else a logger says of each column

static bool has_any(const hs_csv_table *table, int64_t row, bool (*test)(const char *)) {
    for (int i = 0; i < hs_csv_width(table, row); i++)
        if (test(hs_csv_cell(table, row, i))) return true;
    return false;
}

// Whether a row is a comment, or may be a title that has been split at its spaces.
static bool may_be_remark(const hs_csv_table *table, int64_t row) {
    return hs_csv_is_comment_above(table, row) || table->csv.delimiter == ' ';
}

static bool states_units(const hs_csv_table *table, int64_t row) {
    return has_any(table, row, hs_heading_sets_off_unit) || hs_csv_is_row_of_units(table, row);
}

static bool is_statement(const hs_csv_table *table, int64_t row) {
    g_autofree char *units = strpbrk(hs_csv_cell(table, row, 0), ":= ") ? hs_csv_read_statement(table, row) : NULL;
    return units != NULL;
}

bool hs_csv_is_heading_row(const hs_csv_table *table, int64_t row) {
    if (row == table->header || row == table->top) return true;
    if (is_statement(table, row)) return false;
    if (!may_be_remark(table, row)) return true;
    return hs_csv_width(table, row) == hs_csv_width(table, table->first) && states_units(table, row);
}

static bool is_time_word(const char *text) {
    return *text && hs_heading_has_only(text, HS_TIME_WORDS);
}

bool hs_csv_row_names_variable(const hs_csv_table *table, int64_t row) {
    for (int i = 0; i < hs_csv_width(table, row); i++) {
        const char *text = hs_csv_cell(table, row, i);
        if (i > 0 && hs_csv_is_comment_above(table, row) && is_time_word(text)) continue; // # first day
        if (hs_heading_names(text, hs_csv_variable(table)) == HS_WHOLLY_NAMED) return true;
    }
    return false;
}

// Whether the file starts with the headings that pandas gives to unnamed columns: 0, 1, 2 and so on, after an empty
// one if it saves its index.
static bool starts_with_column_numbers(const hs_csv_table *table) {
    const int skipped = !*hs_csv_cell(table, 0, 0), width = hs_csv_width(table, 0);
    if (table->first > 1 || table->csv.rows.count < 2 || width != hs_csv_width(table, 1)) return false;
    for (int i = skipped; i < width; i++) {
        char number[16];
        snprintf(number, sizeof number, "%d", i - skipped);
        if (strcmp(hs_csv_cell(table, 0, i), number) != 0) return false;
    }
    return true;
}

// Whether a row could be the header. A remark needs one cell for each column, and none that is a number. A comment must
// also name the variable, state units, or hold only plain names.
static bool may_be_header(const hs_csv_table *table, int64_t row) {
    if (is_statement(table, row)) return false;
    if (!may_be_remark(table, row) || (row == 0 && starts_with_column_numbers(table))) return true;
    if (hs_csv_width(table, row) != hs_csv_width(table, table->first)) return false;
    const bool has_numbers = has_any(table, row, hs_cell_is_value);
    if (!hs_csv_is_comment_above(table, row)) return !has_numbers || !is_time_word(hs_csv_cell(table, row, 0));
    const bool is_prose = has_any(table, row, hs_heading_is_phrase) || has_any(table, row, is_time_word);
    return !has_numbers && (!is_prose || hs_csv_row_names_variable(table, row) || states_units(table, row));
}

// Matches a heading against a name. A suffix is ignored only if it is the column's unit, so "T" matches T_C, but not
// T_in.
static hs_match match_column(const hs_csv_table *table, int64_t row, int column, const char *name,
                             hs_quantity_kind quantity) {
    const hs_match match = hs_heading_match(hs_csv_cell(table, row, column), name);
    if (match != HS_MATCH_EXCEPT_SUFFIX) return match;
    const hs_heading heading = hs_csv_heading_at(table, row, column);
    const hs_unit unit = hs_heading_worded_unit(table->request->converter, &heading, quantity);
    return unit.fit == HS_NO_UNIT ? HS_NO_MATCH : HS_MATCH_EXCEPT_UNIT;
}

int hs_csv_find_heading(const hs_csv_table *table, int64_t row, const char *name, hs_quantity_kind quantity,
                        int *column) {
    int best = HS_MATCH_EXCEPT_REMARK, count = 0;
    for (int i = 0; row >= 0 && i < hs_csv_width(table, row); i++) {
        const char *heading = hs_csv_cell(table, row, i);
        int score = (int)match_column(table, row, i, name, quantity);
        if (score && strlen(name) == 1 && heading[strspn(heading, "# ")] == *name) score += HS_EXACT_MATCH;
        if (score < best) continue;
        count = score > best || count == 0 || *column == 0 ? 1 : count + 1;
        best = score;
        *column = i;
    }
    return count;
}

// Searches upwards from `row` for a row of headings that has one for each column and names the independent variable.
// A comment or a title such as "first hour" serves only if no other row does. Returns -1 if there is none.
static int64_t find_row_naming_variable(const hs_csv_table *table, int64_t row) {
    int64_t remark = -1;
    for (int tried = 0; row >= 0 && tried < MOST_HEADING_ROWS; row--) {
        if (row != table->header && !may_be_header(table, row)) continue;
        tried++;
        if (has_any(table, row, hs_cell_is_value)) break;
        if (!hs_csv_row_names_variable(table, row) || hs_csv_width(table, row) < hs_csv_width(table, table->first))
            continue;
        const bool may_be_prose = table->csv.delimiter == ' ' && has_any(table, row, is_time_word);
        if (!hs_csv_is_comment_above(table, row) && !may_be_prose) return row;
        if (remark < 0) remark = row;
    }
    return remark;
}

// When there is no name to search for, the header is the row above the numbers, unless that is a title. Returns -1 if
// there is none.
static int64_t find_row_above(const hs_csv_table *table) {
    int64_t row = table->first - 1;
    while (row >= 0 && hs_csv_is_comment(table, row) && !may_be_header(table, row)) row--;
    if (row < 0 || !may_be_header(table, row) || hs_csv_width(table, row) < 2) return -1;
    return row == table->first - 1 || hs_csv_width(table, row) == hs_csv_width(table, table->first) ? row : -1;
}

// Searches upwards for the row that has a heading `name`. A comment serves only if no other row of its width does.
// Returns -1 if there is none.
static int64_t find_row_naming(const hs_csv_table *table, const char *name, hs_quantity_kind quantity) {
    int64_t comment = -1;
    int column = 0;
    for (int64_t row = table->first - 1; row >= 0; row--) {
        if (comment >= 0 && hs_csv_width(table, row) != hs_csv_width(table, table->first)) continue;
        if (!hs_csv_find_heading(table, row, name, quantity, &column)) continue;
        if (!hs_csv_is_comment_above(table, row)) return row;
        if (comment < 0) comment = row;
    }
    return comment;
}

// A first row of 0, 1 may be pandas' headings or data. It is the header if the time starts again below it. It is
// rejected if it is unlike the other rows: they write whole numbers as 60.0, or their values are on a far larger scale.
static hs_status settle_column_numbers(hs_csv_table *table) {
    const double far_larger = 20;
    double number = 0;
    if (!table->request->of_temperature && hs_csv_read_number(table, 1, 0, &number) && number <= 0) table->first = 1;
    for (int64_t row = 1; table->first == 0 && row < table->csv.rows.count; row++) {
        const bool is_larger = table->csv.rows.count > 2 && hs_csv_read_number(table, row, 1, &number) &&
                               fabs(number) >= far_larger && !table->request->path_dimensions;
        if (is_larger || g_str_has_suffix(hs_csv_cell(table, row, 0), ".0") ||
            g_str_has_suffix(hs_csv_cell(table, row, 1), ".0"))
            return HS_REJECT_ROW(table, 0,
                                 "this row counts up from 0, so it may only number the columns, as pandas does. If so, "
                                 "remove it; if it holds data, write its first as 0.0");
    }
    return HS_OK;
}

// R's write.table and pandas' to_string give no heading to the row numbers. Such a header must not pass for a title.
static hs_status check_short_header(const hs_csv_table *table) {
    int64_t row = table->first - 1;
    while (row >= 0 && (hs_csv_is_comment(table, row) || hs_csv_is_row_of_units(table, row))) row--;
    double number = 0;
    if (row < 0 || hs_csv_width(table, row) < 2 || hs_csv_width(table, row) != hs_csv_width(table, table->first) - 1 ||
        !hs_csv_row_names_variable(table, row) || has_any(table, row, hs_cell_is_value) ||
        !hs_csv_read_number(table, table->first, 0, &number) ||
        (table->csv.delimiter != ' ' && !hs_csv_counts_rows(table, 0)))
        return HS_OK;
    return HS_REJECT_ROW(table, row,
                         "this header has %d headings, but the numbers have %d columns. If the first column holds row "
                         "numbers, head it \"row\" or save the table without it; if this is a title, start it with #",
                         hs_csv_width(table, row), hs_csv_width(table, table->first));
}

// The remark "# day one" cannot be told from the header "# day load".
static hs_status check_is_no_remark(const hs_csv_table *table) {
    const int64_t row = table->header;
    const bool has_spaces = row >= 0 && (table->csv.delimiter == ' ' || has_any(table, row, hs_heading_is_phrase));
    if (!has_spaces || !hs_csv_is_comment_above(table, row) || states_units(table, row) ||
        !hs_heading_has_only(hs_csv_cell(table, row, 0), "second minute hour day week month year"))
        return HS_OK;
    return HS_REJECT_ROW(table, row,
                         "this comment may be a remark, or a header that gives the unit of time. Add a header without "
                         "#, that names the time with its unit");
}

// Quotes the first row that has a digit at its start, since that is the likeliest to be meant as data.
static hs_status reject_without_numbers(const hs_csv_table *table) {
    hs_error example = {0};
    int64_t row = 0;
    while (row < table->csv.rows.count && !isdigit((unsigned char)*hs_csv_cell(table, row, 0))) row++;
    if (row < table->csv.rows.count)
        hs_error_set(&example, NULL, "; line %d starts with \"%.100s\"", table->csv.rows.items[row].line,
                     hs_csv_cell(table, row, 0));
    return HS_REJECT(table->error, &(hs_origin){.file = table->csv.path},
                     "found no row of numbers%s. Each row has a %s and values, without units, separated by commas, "
                     "semicolons or tabs",
                     example.message,
                     table->request->of_temperature ? "temperature"
                                                    : "time (a number, or as in 2024-03-01 10:00:00+01:00)");
}

hs_status hs_csv_find_header(hs_csv_table *table) {
    const hs_csv_request *request = table->request;
    table->first = hs_csv_cells_first_data_row(&table->csv);
    if (table->first == table->csv.rows.count) return reject_without_numbers(table);
    if (table->first == 0 && starts_with_column_numbers(table)) HS_TRY(settle_column_numbers(table));
    HS_TRY(hs_csv_drop_comments(table, hs_csv_is_comment));
    const char *name = request->path_dimensions  ? "x"
                       : request->values.heading ? request->values.heading
                                                 : request->variable.heading;
    const hs_quantity_kind quantity = name == request->variable.heading ? hs_csv_variable(table) : request->quantity;
    table->header = table->top = -1;
    if (name) table->header = find_row_naming(table, name, quantity);
    table->top = find_row_naming_variable(table, table->header >= 0 ? table->header : table->first - 1);
    if (table->top < 0 && !request->variable.place) HS_TRY(check_short_header(table));
    if (table->header < 0) {
        table->header = table->top >= 0 ? table->top : find_row_above(table);
        HS_TRY(check_is_no_remark(table));
    }
    if (table->top < 0) table->top = table->header;
    table->width = hs_csv_width(table, table->header >= 0 ? table->header : table->first);
    if (table->csv.delimiter != ' ' || table->width == hs_csv_width(table, table->first)) return HS_OK;
    return HS_REJECT_ROW(table, table->header,
                         "this header has %d words, but the numbers have %d columns; separate the columns with commas "
                         "or tabs, or put each heading in quotes",
                         table->width, hs_csv_width(table, table->first));
}

hs_status hs_csv_check_row_above(const hs_csv_table *table) {
    int64_t above = table->first - 1;
    while (above > table->header && hs_csv_is_comment(table, above)) above--;
    if (above < 0 || (above == table->header && table->request->values.heading) || starts_with_column_numbers(table))
        return HS_OK;
    const char *time = hs_csv_cell(table, above, table->wanted[0]);
    const int width = hs_csv_width(table, above);
    const bool is_dated_title = table->header < 0 && width < 2 && !table->has_timestamps;
    double number = 0;
    if (is_dated_title ? hs_csv_read_number(table, above, table->wanted[0], &number) : hs_cell_is_value(time))
        return HS_REJECT_ROW(table, above, "this row has a %s but no value, or is otherwise unlike those below it",
                             hs_csv_variable_name(table));
    const bool is_title = width < 2 || hs_csv_is_comment(table, above) || is_time_word(hs_csv_cell(table, above, 0)) ||
                          (table->csv.delimiter == ' ' && width != table->width);
    const bool is_damaged = isdigit((unsigned char)*time) || hs_csv_starts_with_error_value(table, above) ||
                            hs_csv_read_number(table, above, table->wanted[1], &number);
    if (is_title || !is_damaged) return HS_OK;
    if (!*time) return HS_REJECT_ROW(table, above, "this row has a value but no %s", hs_csv_variable_name(table));
    return HS_REJECT_ROW(table, above, "\"%.100s\" is not a number, and column %d must hold the %s", time,
                         table->wanted[0] + 1, hs_csv_variable_name(table));
}
