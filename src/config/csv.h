// Columns of numbers from a CSV file, as spreadsheets and loggers save them.
#pragma once

#include "base/memory.h"

enum { HS_MAX_CSV_BYTES = 64 << 20, HS_MAX_CSV_ROWS = 2000000, HS_MAX_CSV_COLUMNS = 1000 };

// The first column is always wanted. The others are one column of values, or the coordinates of a path.
typedef struct {
    const char *heading; // of the values, or null
    int place;           // of the values, from one, or zero; with neither, the file must have two columns
    int path_dimensions; // of the model, for a path; otherwise zero
} hs_csv_request;

typedef struct {
    int64_t rows;
    int count;
    double *numbers[4];
    int *lines; // of each row
} hs_columns;

typedef struct hs_sheet hs_sheet;

// `origin` is that of the setting that names the file. Messages start with it, then give the file and its line.
// `latest` starts zeroed and keeps the file's cells, since many settings may each take a column. The caller frees it.
hs_status hs_csv_read(const char *path, const hs_csv_request *request, const hs_origin *origin, hs_sheet *latest,
                      hs_pool *pool, hs_columns *columns, hs_error *error);
