// Reads the numbers in the wanted columns of a CSV file. A number that could be read in two ways is rejected.
#include "config/csv.h"

#include <string.h>

// Rejects a final row of totals. If the time is not in the first column, such a row has its label there, and its sum in
// the time column would pass for a time.
static hs_status check_last_row(const hs_csv_table *table) {
    const int64_t row = table->csv.rows.count - 1;
    const char *label = hs_csv_cell(table, row, 0);
    if (table->wanted[0] == 0 || !*label || *label == '#' || hs_cell_is_value(label)) return HS_OK;
    const bool is_among_numbers = hs_cell_is_value(hs_csv_cell(table, table->first, 0));
    if (!is_among_numbers && !hs_heading_has_word(label, "total totals sum summe gesamt average mean")) return HS_OK;
    return HS_REJECT_ROW(table, row, "this last row, \"%.100s\", looks like a summary of the others; remove it", label);
}

// Checks every wanted cell, and infers the file's decimal and thousands separators from them.
static hs_status infer_separators(hs_csv_table *table) {
    for (int64_t row = table->first; row < table->csv.rows.count; row++) {
        if (hs_csv_width(table, row) > table->width)
            return HS_REJECT_ROW(table, row, "this row has %d columns, but the table has %d%s",
                                 hs_csv_width(table, row), table->width,
                                 table->csv.delimiter == ',' ? "; a comma inside a number splits it in two" : "");
        for (int i = table->has_timestamps; i < table->count; i++)
            if (!hs_csv_learn_separators(table, row, table->wanted[i]))
                return hs_csv_reject_cell(table, row, table->wanted[i]);
    }
    return HS_OK;
}

// A spreadsheet counts days from 1900, and saves that count for a date whose cell has lost its format.
static hs_status check_day_numbers(const hs_csv_table *table, const hs_columns *columns) {
    enum { YEAR_1955 = 20000, YEAR_2119 = 80000 };
    const char *heading = hs_csv_heading(table, table->wanted[0]);
    const double first = columns->numbers[0][0];
    if (first < YEAR_1955 || first > YEAR_2119 || !*heading ||
        !hs_heading_has_only(heading, "date datum datetime timestamp time stamp") ||
        hs_heading_has_only(heading, "time"))
        return HS_OK;
    return HS_REJECT_ROW(table, table->first,
                         "%.15g under \"%.100s\" looks like a spreadsheet's number for a date. Save the column "
                         "formatted as dates; or, if it is a time, add its unit to the heading",
                         first, heading);
}

// Two rows with the same time make a jump, but a longer column that never changes is something else, such as the year.
static hs_status check_variable_changes(const hs_csv_table *table, const hs_columns *columns) {
    if (columns->rows < 3) return HS_OK;
    for (int64_t row = 1; row < columns->rows; row++)
        if (columns->numbers[0][row] != columns->numbers[0][0]) return HS_OK;
    return HS_REJECT_ROW(table, table->first,
                         "column %d is %.15g in every row, so it cannot be the table's %s; say which is with "
                         "`time_column`",
                         table->wanted[0] + 1, columns->numbers[0][0], hs_csv_variable_name(table));
}

static hs_status find_conversions(const hs_csv_table *table, hs_columns *columns) {
    const hs_csv_request *request = table->request;
    for (int i = 0; i < table->count; i++) {
        const hs_quantity_kind quantity = i == 0 ? hs_csv_variable(table) : request->quantity;
        const hs_conversion plain = hs_conversion_default(request->converter->units, quantity);
        columns->conversions[i] = plain;
        if (i == 0 && table->has_timestamps)
            columns->conversions[i] = (hs_conversion){1, 0};
        else
            HS_TRY(hs_csv_find_unit(table, table->wanted[i], quantity, &columns->conversions[i]));
        columns->is_interpreted |= !hs_conversion_equals(columns->conversions[i], plain);
    }
    return HS_OK;
}

static hs_status read_table(hs_csv_table *table, hs_columns *columns) {
    HS_TRY(hs_csv_find_columns(table));
    HS_TRY(infer_separators(table));
    HS_TRY(check_last_row(table));

    const int64_t most = table->csv.rows.count - table->first;
    const bool is_shifted = table->request->values.heading && table->csv.delimiter == ' ' &&
                            // a leading # or % is not a column's heading
                            strspn(hs_csv_heading(table, 0), "#% ") == 2;
    *columns = (hs_columns){.count = table->count,
                            .is_interpreted = table->wanted[0] != 0 || table->has_timestamps || is_shifted};
    for (int i = 0; i < table->count; i++) columns->places[i] = table->wanted[i] + 1;
    HS_TRY(find_conversions(table, columns));
    HS_POOL_NEW(table->pool, columns->lines, most, table->error);
    for (int i = 0; i < table->count; i++) HS_POOL_NEW(table->pool, columns->numbers[i], most, table->error);
    for (int64_t row = table->first; row < table->csv.rows.count; row++) {
        for (int i = table->has_timestamps; i < table->count; i++)
            HS_TRY(hs_csv_resolve_number(table, row, table->wanted[i], &columns->numbers[i][columns->rows]));
        columns->lines[columns->rows++] = table->csv.rows.items[row].line;
    }
    if (table->has_timestamps) return hs_csv_read_timestamps(table, columns->numbers[0]);
    HS_TRY(check_day_numbers(table, columns));
    return check_variable_changes(table, columns);
}

hs_status hs_csv_read(const hs_csv_cells *cells, const hs_csv_request *request, hs_pool *pool, hs_columns *columns,
                      hs_error *error) {
    hs_csv_table table = {.request = request, .pool = pool, .error = error, .csv = *cells};
    const hs_status status = read_table(&table, columns);
    hs_pool_free(&table.scratch);
    return status;
}
