// Finds the header, the wanted columns and their numbers in a sheet. Where two readings are possible, it asks.
#include "config/reader.h"
#include "config/sheet.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    const hs_csv_request *request;
    hs_error *error;
    hs_sheet sheet;
    int64_t header; // a row, or -1
    int64_t first;  // row of numbers
    int width;
    int wanted[4], count;
    // Whether some cell shows for certain that a point (first) or a comma marks decimals, or thousands.
    bool marks_decimals[2], marks_thousands[2];
} table;

#define REJECT_ROW(state, row, ...)                                                                                    \
    HS_REJECT((state)->error, (&(hs_origin){(state)->path, (state)->sheet.rows.items[row].line, NULL}), __VA_ARGS__)

static const char *skip_padding(const char *text) {
    while (isspace((unsigned char)*text) || *text == '_' || *text == '#' || strncmp(text, "\xc2\xa0", 2) == 0)
        text += *text == '\xc2' ? 2 : 1;
    return text;
}

typedef enum { NO_MATCH, BUT_FOR_UNIT, BUT_FOR_SPELLING, EXACT } match;

// "Power (W)" matches "power" but for its unit, and "power(w)" but for its spelling.
static match match_heading(const char *heading, const char *name) {
    if (strcmp(heading, name) == 0) return EXACT;
    heading = skip_padding(heading);
    for (name = skip_padding(name); *name; name = skip_padding(name + 1)) {
        if (tolower((unsigned char)*heading) != tolower((unsigned char)*name)) return NO_MATCH;
        heading = skip_padding(heading + 1);
    }
    if (!*heading) return BUT_FOR_SPELLING;
    const bool is_unit = strchr("([/", *heading) || hs_names_find(HS_NAMES("m", "cm", "mm", "um"), heading) >= 0;
    return is_unit && (strchr("([/", *heading) || !isalnum((unsigned char)heading[-1])) ? BUT_FOR_UNIT : NO_MATCH;
}

// Counts the columns after the first whose headings match best, and gives one of them.
static int find_heading(const table *state, int64_t row, const char *name, int *column) {
    match best = BUT_FOR_UNIT;
    int count = 0;
    for (int i = 1; row >= 0 && i < state->sheet.rows.items[row].width; i++) {
        const match found = match_heading(hs_sheet_cell(&state->sheet, row, i), name);
        if (found < best) continue;
        count = found > best ? 1 : count + 1;
        best = found;
        *column = i;
    }
    return count;
}

static bool is_number(const table *state, int64_t row, int column) {
    hs_numeral numeral;
    return hs_numeral_read(hs_sheet_cell(&state->sheet, row, column), &numeral);
}

// Whether a row starts with what a spreadsheet shows in place of a number, such as #N/A, #REF! or ####.
static bool starts_with_fault(const table *state, int64_t row) {
    const char *cell = hs_sheet_cell(&state->sheet, row, 0);
    if (*cell != '#' || state->sheet.rows.items[row].width < 2 || state->sheet.delimiter == ' ') return false;
    return strlen(cell) >= 3 && (!cell[strspn(cell, "#")] || (isupper((unsigned char)cell[1]) && strpbrk(cell, "/!?")));
}

static bool is_comment(const table *state, int64_t row) {
    return *hs_sheet_cell(&state->sheet, row, 0) == '#' && !starts_with_fault(state, row);
}

// Titles may come before the header, and a row of units after it.
static hs_status find_header(table *state) {
    const hs_sheet *sheet = &state->sheet;
    state->first = hs_sheet_first_data_row(sheet);
    if (state->first == sheet->rows.count)
        return HS_REJECT(state->error, &(hs_origin){.file = state->path},
                         "found no row of numbers. Each row is a time, as a plain number, then values, separated by "
                         "commas, semicolons or tabs");
    const char *name = state->request->path_dimensions ? "x" : state->request->heading;
    int column = 0;
    state->header = name ? state->first - 1 : -1;
    while (state->header >= 0 && !find_heading(state, state->header, name, &column)) state->header--;
    if (state->header >= 0 || state->first == 0) return HS_OK;
    const int64_t above = state->first - 1;
    const bool is_remark = is_comment(state, above) || sheet->delimiter == ' ';
    const int width = sheet->rows.items[above].width;
    if (width >= 2 && (!is_remark || width == sheet->rows.items[state->first].width)) state->header = above;
    return HS_OK;
}

static hs_status reject_heading(const table *state) {
    const char *name = state->request->heading;
    if (state->header < 0)
        return REJECT_ROW(state, state->first,
                          "there is no header above this row, so no column is named \"%.100s\"; add one, or give "
                          "`column` as a number",
                          name);
    const char *headings[HS_MAX_CSV_COLUMNS] = {NULL};
    for (int i = 1; i < state->width; i++) headings[i - 1] = hs_sheet_cell(&state->sheet, state->header, i);
    if (!name)
        return REJECT_ROW(state, state->header, "there are %d columns, so `column` must say which%s", state->width,
                          hs_names_advise(headings, "").text);
    if (match_heading(hs_sheet_cell(&state->sheet, state->header, 0), name) != NO_MATCH)
        return REJECT_ROW(state, state->header, "\"%.100s\" is the first column, which must hold the time", name);
    return REJECT_ROW(state, state->header, "unknown column \"%.100s\"%s", name, hs_names_advise(headings, name).text);
}

static hs_status choose_values(table *state) {
    const hs_csv_request *request = state->request;
    state->count = 2;
    state->wanted[1] = request->place ? request->place - 1 : 1;
    if (request->heading) {
        const int found = find_heading(state, state->header, request->heading, &state->wanted[1]);
        if (found > 1)
            return REJECT_ROW(state, state->header, "%d columns are named \"%.100s\"", found, request->heading);
        return found ? HS_OK : reject_heading(state);
    }
    if (request->place > state->width)
        return REJECT_ROW(state, state->first, "there is no column %d; there are %d", request->place, state->width);
    if (request->place || state->width == 2) return HS_OK;
    if (state->header >= 0) return reject_heading(state);
    return REJECT_ROW(state, state->first,
                      "there are %d columns and no header, so `column` must give the number of one. If the commas here "
                      "mark decimals, separate the columns with semicolons",
                      state->width);
}

// By their headings if those include x and y; otherwise every column, in order.
static hs_status choose_path(table *state) {
    int found[3];
    for (int axis = 0; axis < 3; axis++) {
        found[axis] = find_heading(state, state->header, HS_NAMES("x", "y", "z")[axis], &state->wanted[axis + 1]);
        if (found[axis] > 1)
            return REJECT_ROW(state, state->header, "%d columns are named %c", found[axis], "xyz"[axis]);
    }
    const bool is_named = found[0] && found[1];
    state->count = is_named ? 3 + found[2] : state->width;
    if (state->count < 3 || state->count > state->request->path_dimensions + 1)
        return REJECT_ROW(state, state->header >= 0 ? state->header : state->first,
                          "a path in this model has the columns t, x, y%s, but there are %d",
                          state->request->path_dimensions == 3 ? " and perhaps z" : "", state->count);
    for (int i = 1; !is_named && i < state->count; i++) state->wanted[i] = i;
    return HS_OK;
}

// A damaged first row of numbers must not pass for a title or a header.
static hs_status check_row_above(const table *state) {
    const hs_sheet *sheet = &state->sheet;
    int64_t above = state->first - 1;
    while (above > state->header && is_comment(state, above)) above--;
    if (above < 0 || (above == state->header && state->request->heading)) return HS_OK;
    const char *time = hs_sheet_cell(sheet, above, 0);
    if (is_number(state, above, 0)) return REJECT_ROW(state, above, "this row has a time but no value");
    const int width = sheet->rows.items[above].width;
    const bool is_title = width < 2 || is_comment(state, above) || (sheet->delimiter == ' ' && width != state->width);
    const bool is_damaged =
        isdigit((unsigned char)*time) || starts_with_fault(state, above) || is_number(state, above, state->wanted[1]);
    if (is_title || !is_damaged) return HS_OK;
    return REJECT_ROW(state, above, "\"%.100s\" is not a number, and the first column must hold the time", time);
}

// Refuses a first column that, by the headings, is not the time.
static hs_status check_first_column(const table *state) {
    const hs_sheet *sheet = &state->sheet;
    if (state->header < 0) return HS_OK;
    const char *first = hs_sheet_cell(sheet, state->header, 0);
    if (match_heading(first, "time") != NO_MATCH || match_heading(first, "t") != NO_MATCH) return HS_OK;
    for (int i = 1; i < state->width; i++) {
        const char *heading = hs_sheet_cell(sheet, state->header, i);
        if (match_heading(heading, "time") != NO_MATCH || (*heading == 't' && match_heading(heading, "t") != NO_MATCH))
            return REJECT_ROW(state, state->header, "the time must be the first column, but \"%.100s\" is column %d",
                              heading, i + 1);
    }
    if (!*first && state->width > 2)
        return REJECT_ROW(state, state->header,
                          "the first column has no heading; it must hold the time, not row numbers");
    return HS_OK;
}

static hs_status read_cell(const table *state, int64_t row, int column, hs_numeral *numeral) {
    const char *cell = hs_sheet_cell(&state->sheet, row, column);
    if (hs_numeral_read(cell, numeral)) return HS_OK;
    if (!*cell) return REJECT_ROW(state, row, "column %d is empty; fill it in, or remove the row", column + 1);
    return REJECT_ROW(state, row, "\"%.100s\" in column %d is not a plain number", cell, column + 1);
}

// Checks every wanted cell, and learns from them how the file writes its numbers.
static hs_status survey(table *state) {
    for (int64_t row = state->first; row < state->sheet.rows.count; row++) {
        if (is_comment(state, row)) continue;
        if (state->sheet.rows.items[row].width > state->width)
            return REJECT_ROW(state, row, "this row has %d columns, but the table has %d%s",
                              state->sheet.rows.items[row].width, state->width,
                              state->sheet.delimiter == ',' ? "; a comma inside a number splits it in two" : "");
        for (int i = 0; i < state->count; i++) {
            hs_numeral numeral;
            HS_TRY(read_cell(state, row, state->wanted[i], &numeral));
            if (numeral.decimal_mark) state->marks_decimals[numeral.decimal_mark == ','] = true;
            if (numeral.thousands_mark) state->marks_thousands[numeral.thousands_mark == ','] = true;
        }
    }
    return HS_OK;
}

static hs_status read_number(const table *state, int64_t row, int column, double *number) {
    hs_numeral numeral;
    HS_TRY(read_cell(state, row, column, &numeral));
    *number = numeral.value + 0.0;
    if (!numeral.doubtful_mark) return HS_OK;
    const bool is_comma = numeral.doubtful_mark == ',';
    const bool by_custom = !is_comma && !strchr(";\t", state->sheet.delimiter);
    if ((state->marks_decimals[is_comma] || by_custom) && !state->marks_decimals[!is_comma] &&
        !state->marks_thousands[is_comma])
        return HS_OK;
    *number = round(1000 * numeral.value);
    if (state->marks_thousands[is_comma] && !state->marks_decimals[is_comma]) return HS_OK;
    return REJECT_ROW(state, row, "\"%s\" is ambiguous: it may be %.3f or %.0f. Write it as %.4f or as %.0f",
                      hs_sheet_cell(&state->sheet, row, column), numeral.value, *number, numeral.value, *number);
}

static hs_status read_table(table *state, hs_pool *pool, hs_columns *columns) {
    HS_TRY(find_header(state));
    state->width = state->sheet.rows.items[state->header >= 0 ? state->header : state->first].width;
    HS_TRY(state->request->path_dimensions ? choose_path(state) : choose_values(state));
    HS_TRY(check_row_above(state));
    HS_TRY(check_first_column(state));
    HS_TRY(survey(state));

    const int64_t most = state->sheet.rows.count - state->first;
    *columns = (hs_columns){.count = state->count};
    HS_POOL_NEW(pool, columns->lines, most, state->error);
    for (int i = 0; i < state->count; i++) HS_POOL_NEW(pool, columns->numbers[i], most, state->error);
    for (int64_t row = state->first; row < state->sheet.rows.count; row++) {
        if (is_comment(state, row)) continue;
        for (int i = 0; i < state->count; i++)
            HS_TRY(read_number(state, row, state->wanted[i], &columns->numbers[i][columns->rows]));
        columns->lines[columns->rows++] = state->sheet.rows.items[row].line;
    }
    return HS_OK;
}

hs_status hs_csv_read(const char *path, const hs_csv_request *request, const hs_origin *origin, hs_sheet *latest,
                      hs_pool *pool, hs_columns *columns, hs_error *error) {
    hs_status status = HS_OK;
    if (!latest->path || strcmp(latest->path, path) != 0) {
        char *text = NULL;
        status = hs_file_read_text(path, HS_MAX_CSV_BYTES, &text, error);
        if (status == HS_OK) status = hs_sheet_read(text, path, latest, error);
        free(text);
    }
    table state = {.path = path, .request = request, .error = error, .sheet = *latest};
    if (status == HS_OK) status = read_table(&state, pool, columns);
    if (status != HS_OK) hs_error_set(error, origin, "%s", error->message);
    return status;
}
