// Reads a field that is laid out as a grid of values, perhaps with labels in the first row and column. Labels are
// either coordinates, or just the numbers of the rows and columns.
#include "config/field_csv.h"

#include "base/grid.h"
#include "config/numerals.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    hs_csv_table *table;
    const hs_value *value;
    const hs_warnings *warnings;
    int64_t top, bottom;  // the rows of values run from `top` up to `bottom`; one row of labels may come before them
    int left;             // the first column of values, which is 1 after a column of labels
    bool has_coordinates; // the labels are coordinates
    bool counts_from_zero;
} value_grid;

// The number in a cell that holds only digits, or -1 for any other cell.
static int64_t whole_number(const char *cell) {
    const size_t digits = strspn(cell, "0123456789");
    return digits > 0 && digits < 10 && !cell[digits] ? strtoll(cell, NULL, 10) : -1;
}

// Some of the cells of one row, or of one column.
typedef struct {
    bool is_row;
    int64_t index, from, to;
} cell_run;

// If the cells hold consecutive whole numbers, returns the first of them. Otherwise returns -1.
static int64_t counts_from(const value_grid *grid, cell_run cells) {
    int64_t first = -1;
    for (int64_t i = cells.from; i < cells.to; i++) {
        const int64_t number = whole_number(cells.is_row ? hs_csv_cell(grid->table, cells.index, (int)i)
                                                         : hs_csv_cell(grid->table, i, (int)cells.index));
        if (i == cells.from) first = number;
        if (number < 0 || number != first + i - cells.from) return -1;
    }
    return first;
}

static cell_run first_row(const value_grid *grid) {
    return (cell_run){true, grid->top, grid->left, grid->table->width};
}

static cell_run first_column(const value_grid *grid) {
    return (cell_run){false, grid->left, grid->top, grid->bottom};
}

static bool is_count_start(int64_t number) {
    return number == 0 || number == 1;
}

// Whether none of the cells outside the given first row or column is written as a whole number.
static bool others_have_decimals(const value_grid *grid, cell_run first) {
    for (int64_t row = grid->top + first.is_row; row < grid->bottom; row++)
        for (int column = grid->left + !first.is_row; column < hs_csv_width(grid->table, row); column++) {
            const char *cell = hs_csv_cell(grid->table, row, column);
            if (whole_number(cell + (*cell == '-')) >= 0) return false;
        }
    return true;
}

// Decides whether a first row or column such as 0, 1, 2 is an index, as pandas writes by default, in a file that has no
// corner cell to show it. A doubtful case is rejected.
static hs_status find_index_line(const value_grid *grid, cell_run first, bool *is_index) {
    const int64_t start = counts_from(grid, first), length = first.to - first.from;
    cell_run second = first;
    second.index++;
    const bool has_second = second.index < (first.is_row ? grid->bottom : grid->table->width);
    if (!is_count_start(start) || length < 2 || !has_second) return HS_OK;
    const bool stands_out = others_have_decimals(grid, first);
    const char *kind = first.is_row ? "row" : "column", *others = first.is_row ? "columns" : "rows";
    *is_index = stands_out && length > 2;
    if (*is_index)
        hs_warn(grid->warnings, &grid->value->origin,
                "the first %s of %s counts up from %d, so it is taken to number the %s and is left out. If it holds "
                "values, write its first as %d.0",
                kind, grid->table->csv.path, (int)start, others, (int)start);
    const bool is_doubtful = stands_out ? length == 2 : start == 0 && length > 2 && counts_from(grid, second) < 0;
    if (!is_doubtful) return HS_OK;
    return HS_REJECT_ROW(grid->table, grid->top,
                         "the first %s counts up from %d, so it may only number the %s. If so, remove it; if it "
                         "holds values, write its first as %d.0",
                         kind, (int)start, others, (int)start);
}

// Checks the row above the numbers. It may be a title, or headings that number the columns, such as V1, V2, V3.
// Anything else is rejected, since it is either the header of a list of points or a damaged first row of values.
static hs_status check_row_above(value_grid *grid) {
    const hs_csv_table *table = grid->table;
    int64_t above = table->first - 1;
    while (above >= 0 && hs_field_row_is_comment(table, above)) above--;
    if (above < 0) return HS_OK;
    const int width = hs_csv_width(table, above);
    const char *first = hs_csv_cell(table, above, 0);
    const bool is_title = width != table->width || width == 1;
    if (is_title && !g_ascii_isdigit(*first)) return HS_OK;
    for (int column = !*first; column < width; column++) {
        const char *heading = hs_csv_cell(table, above, column);
        if (g_regex_match_simple("^[A-Za-z][A-Za-z_ ]*\\d+$", heading, G_REGEX_RAW, 0)) continue;
        return HS_REJECT_ROW(table, above,
                             "\"%.100s\" is not a number, and no heading here names a coordinate. Head a list of "
                             "points x, y and the value, or start this row with # if it is a title",
                             heading);
    }
    grid->left = !*first;
    return HS_OK;
}

static bool has_values_in_first_column(const value_grid *grid, int64_t from) {
    for (int64_t row = from; row < grid->bottom; row++)
        if (hs_field_cell_is_value(hs_csv_cell(grid->table, row, 0))) return true;
    return false;
}

// The corner cell names the coordinate of the rows, and perhaps after a slash that of the columns, as in y\x (mm).
static void read_corner(const hs_csv_table *table, hs_coordinate_name *rows, hs_coordinate_name *columns) {
    g_autofree char *corner = g_strdup(hs_csv_cell(table, table->first, 0));
    *columns = (hs_coordinate_name){.coordinate = HS_NO_COORDINATE};
    for (char *slash = strpbrk(corner, "\\/"); slash; slash = strpbrk(slash + 1, "\\/")) {
        *columns = hs_coordinate_name_read(slash + 1);
        if (columns->coordinate == HS_NO_COORDINATE) continue;
        *slash = '\0';
        break;
    }
    *rows = *corner ? hs_coordinate_name_read(corner) : (hs_coordinate_name){.coordinate = HS_COORDINATE_Y};
    if (columns->coordinate == HS_NO_COORDINATE)
        columns->coordinate = rows->coordinate == HS_COORDINATE_X        ? HS_COORDINATE_Y
                              : rows->coordinate == HS_COORDINATE_RADIUS ? HS_COORDINATE_Z
                                                                         : HS_COORDINATE_X;
    if (!*rows->unit) memcpy(rows->unit, columns->unit, sizeof rows->unit);
    if (!*columns->unit) memcpy(columns->unit, rows->unit, sizeof rows->unit);
}

static hs_status find_labels(value_grid *grid) {
    const hs_csv_table *table = grid->table;
    if (!hs_field_cell_is_value(hs_csv_cell(table, table->first, 0)) &&
        has_values_in_first_column(grid, table->first + 1)) {
        grid->top++;
        grid->left = 1;
        hs_coordinate_name rows, columns;
        read_corner(table, &rows, &columns);
        const int64_t row_start = counts_from(grid, (cell_run){false, 0, grid->top, grid->bottom});
        const int64_t column_start = counts_from(grid, (cell_run){true, table->first, 1, table->width});
        const bool names_axis = *hs_csv_cell(table, table->first, 0) && rows.coordinate != HS_NO_COORDINATE;
        grid->has_coordinates = names_axis || !is_count_start(row_start) || !is_count_start(column_start);
        grid->counts_from_zero = row_start == 0;
        return HS_OK;
    }
    HS_TRY(check_row_above(grid));
    // A first column with no values is a margin, or holds words such as a camera's "Frame 1".
    if (!has_values_in_first_column(grid, table->first)) grid->left = 1;
    bool numbers_columns = false, numbers_rows = false;
    HS_TRY(find_index_line(grid, first_row(grid), &numbers_columns));
    grid->top += numbers_columns;
    if (!grid->left) HS_TRY(find_index_line(grid, first_column(grid), &numbers_rows));
    grid->left |= numbers_rows;
    grid->counts_from_zero = grid->left && counts_from(grid, (cell_run){false, 0, grid->top, grid->bottom}) == 0;
    return HS_OK;
}

static hs_status read_coordinates(const value_grid *grid, hs_field_axis across, hs_field_axis down,
                                  hs_input_field *field) {
    hs_csv_table *table = grid->table;
    hs_coordinate_name rows, columns;
    read_corner(table, &rows, &columns);
    if (rows.coordinate >= HS_COORDINATE_TIME || columns.coordinate >= HS_COORDINATE_TIME ||
        hs_coordinate_axis(rows.coordinate) == hs_coordinate_axis(columns.coordinate))
        return HS_REJECT_ROW(table, table->first,
                             "\"%.100s\" in column 1 is not a number. If this row and that column hold "
                             "coordinates, the cell must be empty, or name them as y\\x (mm) does",
                             hs_csv_cell(table, table->first, 0));
    // A grid of values whose first value is missing looks the same, so later messages must say how the file was read.
    if (!*hs_csv_cell(table, table->first, 0))
        field->name = hs_pool_print(table->pool, "%s (whose empty first cell marks a row and a column of coordinates)",
                                    table->csv.path);
    if (!field->name) return HS_OUT_OF_MEMORY(table->error);
    HS_POOL_NEW(table->pool, across.points, across.count, table->error);
    HS_POOL_NEW(table->pool, down.points, down.count, table->error);
    for (int i = 0; i < across.count; i++)
        HS_TRY(hs_field_coordinate_read(table, table->first, i + 1, &across.points[i]));
    for (int64_t i = 0; i < down.count; i++) HS_TRY(hs_field_coordinate_read(table, grid->top + i, 0, &down.points[i]));
    HS_TRY(hs_field_axis_set(table, columns.coordinate, columns.unit, across, field));
    return hs_field_axis_set(table, rows.coordinate, rows.unit, down, field);
}

// Checks that a row is complete. Unless there are labels on both sides, an empty cell at the edge could not be told
// from a smaller grid, so no empty cell is allowed.
static hs_status check_filled(const value_grid *grid, int64_t row) {
    const hs_csv_table *table = grid->table;
    const int width = hs_csv_width(grid->table, row), first_width = hs_csv_width(table, table->first);
    if (grid->top > table->first && grid->left && width <= first_width) return HS_OK;
    if (width != first_width)
        return HS_REJECT_ROW(table, row,
                             "this row has %d columns, but line %d has %d. Every row needs the same number, "
                             "with nan for a missing value%s",
                             width, table->csv.rows.items[table->first].line, first_width,
                             table->csv.delimiter == ',' ? "; a comma inside a number splits it in two" : "");
    for (int column = grid->left; column < width; column++)
        if (!*hs_csv_cell(grid->table, row, column))
            return HS_REJECT_ROW(table, row, "column %d is empty; write nan for a missing value", column + 1);
    return HS_OK;
}

// A title or the corner cell may name the scale of temperature: as in "Temperature (K)", or after the word "unit".
static hs_status find_scale(const hs_csv_table *table, hs_conversion *conversion) {
    enum { MOST_TITLES = 100 };
    g_autoptr(GRegex) regex =
        g_regex_new("(?:\\bunits?[\\s:=]+|[(\\[])([^()\\[\\]]+?)[)\\]]?\\s*$", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (int64_t row = hs_max(table->first - MOST_TITLES, 0); row <= table->first; row++) {
        g_autoptr(GString) title = g_string_new(NULL);
        for (int column = 0; column < (row < table->first ? hs_csv_width(table, row) : 1); column++)
            g_string_append_printf(title, " %.100s", hs_csv_cell(table, row, column));
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(regex, title->str, 0, &match)) continue;
        g_autofree char *text = g_match_info_fetch(match, 1);
        hs_unit unit;
        HS_TRY(hs_field_unit_read(table->request->converter, text, HS_TEMPERATURE, &unit, table->error));
        if (unit.fit == HS_RIGHT_UNIT) *conversion = unit.conversion;
    }
    return HS_OK;
}

// A thermal camera may write 20,123 for about 20 degrees. No solid is at 20123 degrees, so such a separator is taken to
// be decimal.
static void learn_decimal_mark(const value_grid *grid) {
    if (!grid->value->is_temperature) return;
    for (int64_t row = grid->top; row < grid->bottom; row++)
        for (int column = grid->left; column < hs_csv_width(grid->table, row); column++) {
            hs_numeral numeral;
            if (!hs_numeral_read(hs_csv_cell(grid->table, row, column), &numeral)) continue;
            if (!numeral.ambiguous_mark || fabs(numeral.value) < 10) continue;
            grid->table->marks_decimals[numeral.ambiguous_mark == ','] = true;
            return;
        }
}

static hs_status read_values(const value_grid *grid, hs_input_field *field) {
    const hs_csv_table *table = grid->table;
    const double count = (double)(grid->bottom - grid->top) * (table->width - grid->left);
    for (int64_t row = grid->top; row < grid->bottom; row++) HS_TRY(check_filled(grid, row));
    // Each value takes at least one byte of the file, so only short rows could make the count exceed this.
    if (count > HS_MAX_CSV_BYTES)
        return HS_REJECT_ROW(table, table->first, "a grid may have %d values at most", HS_MAX_CSV_BYTES);
    double *values = NULL, number = 0;
    hs_conversion conversion = {1, 0};
    if (grid->value->is_temperature) HS_TRY(find_scale(table, &conversion));
    HS_POOL_NEW(table->pool, values, count, table->error);
    field->values = values;
    for (int64_t row = grid->top; row < grid->bottom; row++)
        for (int column = grid->left; column < table->width; column++) {
            HS_TRY(hs_field_cell_read(table, row, column, &number));
            *values++ = hs_conversion_apply(conversion, number);
        }
    return HS_OK;
}

// Whether two columns enumerate the points of a grid: `stepping` cycles through the same values, while `holding` stays
// constant during each cycle.
static bool enumerate_grid(const double *stepping, const double *holding, int64_t rows, int64_t stride) {
    int64_t period = 1;
    while (period < rows && holding[period * stride] == *holding) period++;
    if (period == 1 || period == rows || rows % period || stepping[stride] == *stepping) return false;
    for (int64_t row = 0; row < rows; row++)
        if (stepping[row * stride] != stepping[row % period * stride] ||
            holding[row * stride] != holding[(row - row % period) * stride])
            return false;
    return true;
}

// Whether the columns look like x, y, perhaps z, and a value.
static bool lists_points(const double *values, int64_t rows, int64_t columns) {
    for (int64_t i = 0; columns <= 4 && i + 2 < columns; i++)
        if (enumerate_grid(values + i, values + i + 1, rows, columns) ||
            enumerate_grid(values + i + 1, values + i, rows, columns))
            return true;
    return false;
}

// Refuses numbers that are laid out as something other than one grid.
static hs_status check_is_one_grid(const value_grid *grid, const hs_input_field *field) {
    const hs_csv_table *table = grid->table;
    const int64_t rows = field->axes[1].count, columns = field->axes[0].count;
    if (lists_points(field->values, rows, columns))
        return HS_REJECT_ROW(table, table->first,
                             "the first columns look like the coordinates of points; if they are, add a header "
                             "such as x,y,value. If they are values, save the grid as a .npy file");
    const hs_csv_row *lines = table->csv.rows.items;
    for (int64_t row = table->first + 2; grid->value->dimensions == 3 && row < grid->bottom; row++) {
        if (lines[row].line - lines[row - 1].line != lines[row - 1].line - lines[row - 2].line)
            return HS_REJECT_ROW(table, row,
                                 "the rows come in blocks, but a grid is one layer. Give a field that varies "
                                 "along z as columns x, y, z and value, or as a .npy file");
    }
    return HS_OK;
}

hs_status hs_field_grid_read(hs_csv_table *table, const hs_value *value, const hs_warnings *warnings,
                             hs_input_field *field) {
    value_grid grid = {table, value, warnings, .top = table->first, .bottom = table->csv.rows.count};
    HS_TRY(find_labels(&grid));
    const hs_field_axis across = {.count = table->width - grid.left, .dimension = 1};
    const hs_field_axis down = {.count = grid.bottom - grid.top, .dimension = 0, .descending = !grid.counts_from_zero};
    if (across.count < 1) return HS_REJECT_ROW(table, table->first, "there are labels, but no values beside them");
    learn_decimal_mark(&grid);
    HS_TRY(read_values(&grid, field));
    if (grid.has_coordinates) return read_coordinates(&grid, across, down, field);
    field->axes[0] = across;
    field->axes[1] = down;
    return check_is_one_grid(&grid, field);
}
