// A field in a CSV file: a grid of values, or a list of points under headings such as x, y and value.
#pragma once

#include "config/csv_table.h"
#include "problem/input_field.h"
#include "problem/value.h"

// ---- What the two layouts share: field_csv.c

// Sets `first` and `width`, drops the comments among the numbers, and learns their separators.
hs_status hs_field_find_rows(hs_csv_table *table);
bool hs_field_row_is_comment(const hs_csv_table *table, int64_t row);
// Whether a cell holds a number, or a word for a missing one, such as nan.
bool hs_field_cell_is_value(const char *cell);
// Gives NaN for a cell that is empty or says that its value is missing.
hs_status hs_field_cell_read(const hs_csv_table *table, int64_t row, int column, double *number);
// The same, but a missing value is rejected.
hs_status hs_field_coordinate_read(const hs_csv_table *table, int64_t row, int column, double *number);
// Stores an axis in the field, with its points converted to metres and put in ascending order. They are given in
// `unit`, or in the config's length unit if that is empty.
hs_status hs_field_axis_set(const hs_csv_table *table, hs_coordinate coordinate, const char *unit, hs_field_axis axis,
                            hs_input_field *field);

// ---- The layouts: field_points.c and field_grid.c. Each reads the field's values, and those of its axes that the file
// has. The caller first sets every axis to HS_ABSENT_AXIS.

// Returns the row that names the coordinates of a list of points, or -1 if there is none.
int64_t hs_field_points_find_header(const hs_csv_table *table);
hs_status hs_field_points_read(hs_csv_table *table, hs_input_field *field);
// `value` is the setting that names the file.
hs_status hs_field_grid_read(hs_csv_table *table, const hs_value *value, const hs_warnings *warnings,
                             hs_input_field *field);
