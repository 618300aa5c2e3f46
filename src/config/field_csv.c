// Reads the rows, cells and axes of a field in a CSV file, in either layout.
#include "config/field_csv.h"

#include "base/grid.h"
#include "config/numerals.h"
#include "problem/names.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool says_missing(const char *cell) {
    return hs_names_find_any_case(HS_NAMES("nan", "-nan", "na", "n/a", "#n/a"), cell) >= 0;
}

bool hs_field_cell_is_value(const char *cell) {
    hs_numeral numeral;
    return hs_numeral_read(cell, &numeral) || says_missing(cell);
}

static bool is_mostly_values(const hs_csv_table *table, int64_t row) {
    int surplus = 0;
    for (int column = 0; column < hs_csv_width(table, row); column++) {
        const char *cell = hs_csv_cell(table, row, column);
        if (*cell) surplus += hs_field_cell_is_value(cell) ? 1 : -1;
    }
    return surplus > 0;
}

// Whether a cell holds one of a spreadsheet's error values, such as #REF! or ####.
static bool is_error_value(const char *cell) {
    return *cell == '#' && cell[1] && strchr("!?#", cell[strlen(cell) - 1]);
}

// Unlike in a table, % starts a comment too, and #N/A is a missing value. An error value starts a comment only if no
// value and no other error value follows it.
bool hs_field_row_is_comment(const hs_csv_table *table, int64_t row) {
    const char *cell = hs_csv_cell(table, row, 0), *next = hs_csv_cell(table, row, 1);
    if ((*cell != '#' && *cell != '%') || says_missing(cell)) return false;
    return !is_error_value(cell) || !(hs_field_cell_is_value(next) || is_error_value(next));
}

hs_status hs_field_cell_read(const hs_csv_table *table, int64_t row, int column, double *number) {
    const char *cell = hs_csv_cell(table, row, column);
    *number = NAN;
    return !*cell || says_missing(cell) ? HS_OK : hs_csv_resolve_number(table, row, column, number);
}

hs_status hs_field_coordinate_read(const hs_csv_table *table, int64_t row, int column, double *number) {
    HS_TRY(hs_field_cell_read(table, row, column, number));
    return isnan(*number) ? HS_REJECT_ROW(table, row, "column %d must hold a coordinate, but has none", column + 1)
                          : HS_OK;
}

hs_status hs_field_axis_set(const hs_csv_table *table, hs_coordinate coordinate, const char *unit, hs_field_axis axis,
                            hs_input_field *field) {
    char what[HS_MESSAGE_SIZE];
    snprintf(what, sizeof what, "%c in %s", "xyzr"[coordinate], table -> csv.path);
    HS_TRY(hs_coordinates_to_si(axis.points, axis.count, unit, table->request->converter, what, table->error));
    if (!hs_coordinates_make_ascending(axis.points, axis.count, &axis.descending))
        return HS_REJECT(table->error, NULL,
                         "%s must rise or fall from each coordinate to the next. If the first row and column hold "
                         "values, fill in the first cell, with nan if it has none",
                         what);
    axis.placement = HS_PLACED_BY_COORDINATES;
    axis.has_unit = *unit;
    field->axes[hs_coordinate_axis(coordinate)] = axis;
    field->x_is_radius |= coordinate == HS_COORDINATE_RADIUS;
    return HS_OK;
}

hs_status hs_field_find_rows(hs_csv_table *table) {
    while (table->first < table->csv.rows.count &&
           (hs_field_row_is_comment(table, table->first) || !is_mostly_values(table, table->first)))
        table->first++;
    if (table->first == table->csv.rows.count)
        return HS_REJECT(table->error, &(hs_origin){.file = table->csv.path},
                         "found no row of numbers. A field is a grid of plain numbers, or columns headed x, y and the "
                         "value, separated by commas, semicolons, tabs or spaces");
    HS_TRY(hs_csv_drop_comments(table, hs_field_row_is_comment));
    for (int64_t row = table->first; row < table->csv.rows.count; row++) {
        table->width = (int)hs_max(table->width, hs_csv_width(table, row));
        for (int column = 0; column < hs_csv_width(table, row); column++) hs_csv_learn_separators(table, row, column);
    }
    return HS_OK;
}
