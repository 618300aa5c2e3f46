// One reading of a CSV file, as a table of time or temperature, a path, or a spatial field.
#pragma once

#include "config/csv_cells.h"
#include "problem/heading.h"

// A column as a config chooses it: by its heading, or by its number counted from one. If the config leaves the choice
// to the file, these are null and zero.
typedef struct {
    const char *heading;
    int place;
} hs_column_choice;

// Which columns to read from a file. A table's independent variable, time or temperature, is always read. With it comes
// either one column of values, or the coordinates of a path.
typedef struct {
    hs_column_choice values, variable;
    int path_dimensions; // the model's dimensions if this is a path; otherwise zero
    bool of_temperature;
    hs_quantity_kind quantity; // of the values or coordinates
    hs_converter *converter;
} hs_csv_request;

typedef struct {
    const hs_csv_request *request;
    hs_pool *pool, scratch; // for the results, and for what lasts only as long as this reading
    hs_error *error;
    hs_csv_cells csv;
    int64_t header; // the row that names the columns, or -1
    int64_t top;    // the first row of headings, which lies above `header` if that is a row of units
    int64_t first;  // the first row of numbers
    int width;
    int wanted[4], count; // the columns to read, with the independent variable first
    bool has_timestamps;
    int second_time_column; // the column that holds the other half of a date and time, or -1
    int milliseconds;       // the column that holds the milliseconds of each timestamp, or -1
    // Whether the point (index 0) and the comma (index 1) are known to separate decimals, and thousands.
    bool marks_decimals[2], marks_thousands[2];
} hs_csv_table;

#define HS_REJECT_ROW(table, row, ...)                                                                                 \
    HS_REJECT((table)->error, (&(hs_origin){(table)->csv.path, (table)->csv.rows.items[row].line, NULL}), __VA_ARGS__)

static inline const char *hs_csv_cell(const hs_csv_table *table, int64_t row, int column) {
    return hs_csv_cells_at(&table->csv, row, column);
}

static inline int hs_csv_width(const hs_csv_table *table, int64_t row) {
    return table->csv.rows.items[row].width;
}

// The independent variable: HS_TIME or HS_TEMPERATURE.
static inline hs_quantity_kind hs_csv_variable(const hs_csv_table *table) {
    return table->request->of_temperature ? HS_TEMPERATURE : HS_TIME;
}

static inline const char *hs_csv_variable_name(const hs_csv_table *table) {
    return table->request->of_temperature ? "temperature" : "time";
}

// A column's heading, or an empty string if there is no header.
static inline const char *hs_csv_heading(const hs_csv_table *table, int column) {
    return table->header < 0 ? "" : hs_csv_cell(table, table->header, column);
}

// ---- csv_table.c. Each of the files from here on calls only those before it.

// Whether a row starts with what a spreadsheet shows in place of a number, such as #N/A, #REF! or ####.
bool hs_csv_starts_with_error_value(const hs_csv_table *table, int64_t row);
bool hs_csv_is_comment(const hs_csv_table *table, int64_t row);
// Whether a row above the numbers is a comment. A first cell of # alone is instead the heading of row numbers.
bool hs_csv_is_comment_above(const hs_csv_table *table, int64_t row);
// Removes the comments below `first`, so that every row from there on holds data.
hs_status hs_csv_drop_comments(hs_csv_table *table, bool (*is_comment)(const hs_csv_table *, int64_t));

// Reads a number such as 1,234 as a decimal, which is good enough for telling what a column holds.
bool hs_csv_read_number(const hs_csv_table *table, int64_t row, int column, double *number);
// Whether the column goes up by one from each row to the next.
bool hs_csv_counts_rows(const hs_csv_table *table, int column);
// Notes what a cell shows of the file's separators. Returns false if it is not a number.
bool hs_csv_learn_separators(hs_csv_table *table, int64_t row, int column);
hs_status hs_csv_reject_cell(const hs_csv_table *table, int64_t row, int column); // for not being a number
// Reads a number for use. One such as 1,234 is rejected unless the separators that were learnt show what it means.
hs_status hs_csv_resolve_number(const hs_csv_table *table, int64_t row, int column, double *number);

hs_heading hs_csv_heading_at(const hs_csv_table *table, int64_t row, int column);
// These two take a text that may be nothing but a unit, with or without brackets.
hs_unit hs_csv_lone_unit(const hs_csv_table *table, const char *text, hs_quantity_kind quantity);
bool hs_csv_is_lone_unit(const hs_csv_table *table, const char *text);
// Whether most of the cells of a row that are not blank are nothing but a unit, and none is a number or a phrase.
bool hs_csv_is_row_of_units(const hs_csv_table *table, int64_t row);
// Whether a column lists the unit of another in every row, as in "t,Value,Unit".
bool hs_csv_is_column_of_units(const hs_csv_table *table, int column);
// Returns what follows the label in a statement of units, such as "Units: min, kW" or "Time unit,min", or null for any
// other row. The names in "time in min", "time = min" and "time (min)" are removed. The caller frees it with g_free.
char *hs_csv_read_statement(const hs_csv_table *table, int64_t row);

// ---- csv_header.c

// Whether a cell of the row is headed like the independent variable, and like nothing else.
bool hs_csv_row_names_variable(const hs_csv_table *table, int64_t row);
// Whether a row between `top` and the numbers holds headings or units, as opposed to a remark.
bool hs_csv_is_heading_row(const hs_csv_table *table, int64_t row);
// Returns how many columns tie for the best match with `name`, and sets `column` to the last of them. For a name of one
// letter, such as t or T, matching case outranks everything else. The first column usually holds the time, so it loses
// any tie.
int hs_csv_find_heading(const hs_csv_table *table, int64_t row, const char *name, hs_quantity_kind quantity,
                        int *column);
// Titles may come before the header, and a row of units after it.
hs_status hs_csv_find_header(hs_csv_table *table);
// A damaged first row of numbers must not pass for a title or a header.
hs_status hs_csv_check_row_above(const hs_csv_table *table);

// ---- csv_columns.c, csv_units.c and csv_stamps.c

// Fills in the rows and columns of the table.
hs_status hs_csv_find_columns(hs_csv_table *table);
// Finds the conversion for a column's unit. It leaves `conversion` unchanged if the column gives no unit.
hs_status hs_csv_find_unit(const hs_csv_table *table, int column, hs_quantity_kind quantity, hs_conversion *conversion);
// Gives the seconds from the first row to each row of numbers.
hs_status hs_csv_read_timestamps(const hs_csv_table *table, double *seconds);
