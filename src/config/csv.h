// Columns of numbers from a CSV file, as spreadsheets and loggers save them.
#pragma once

#include "config/csv_table.h"

// The columns that were read. The independent variable comes first.
typedef struct {
    int64_t rows;
    int count;
    double *numbers[4];           // as written, except that timestamps become seconds since the first row
    hs_conversion conversions[4]; // for each column
    int places[4];                // each column's number in the file, counted from one
    // False if the file is read at face value: the independent variable is in the first column, each column lies under
    // the heading with the same index, and every number is in the config's units.
    bool is_interpreted;
    int *lines; // each row's line number in the file
} hs_columns;

// Reads the requested columns, into arrays from `pool`. Messages give the file and the line.
hs_status hs_csv_read(const hs_csv_cells *cells, const hs_csv_request *request, hs_pool *pool, hs_columns *columns,
                      hs_error *error);
