// Splits a CSV file into cells.
#pragma once

#include "base/memory.h"

enum { HS_MAX_CSV_BYTES = 64 << 20, HS_MAX_CSV_ROWS = 2000000, HS_MAX_CSV_COLUMNS = 4096 };

typedef struct {
    int64_t first; // the index of the row's first cell in `cells`
    int width;     // the number of cells, up to the last that is not empty
    int line;
} hs_csv_row;

// Rows with nothing in them are left out, and so are empty columns on the left.
typedef struct {
    const char *path; // null until a whole file has been read
    char delimiter;
    HS_LIST(char) text;
    HS_LIST(uint32_t) cells; // where each starts in `text`
    HS_LIST(hs_csv_row) rows;
} hs_csv_cells;

// Reads a file, detects its delimiter and splits it into cells. `csv` must be zeroed or hold an earlier file. If that
// is the same file it is not read again, since many settings may each take a column of it. The caller frees `csv`, even
// on failure.
hs_status hs_csv_cells_read(const char *path, hs_csv_cells *csv, hs_error *error);
void hs_csv_cells_free(hs_csv_cells *csv);
// Returns the text of a cell, which is empty beyond the row's width.
const char *hs_csv_cells_at(const hs_csv_cells *csv, int64_t row, int column);
// Returns the first row that starts with a number and has more than one cell. If there is none, it returns the first
// that has numbers after a timestamp, or else after a label. If there is none of those either, it returns the number of
// rows.
int64_t hs_csv_cells_first_data_row(const hs_csv_cells *csv);

// Whether a cell holds a number, a date or a clock time.
bool hs_cell_is_value(const char *text);
