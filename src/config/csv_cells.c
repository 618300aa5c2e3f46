// Splits a CSV file into cells. This is the only file that uses libcsv.
#include "config/csv_cells.h"

#include "base/grid.h"
#include "base/text_file.h"
#include "config/numerals.h"
#include "config/stamps.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_BYTES = 1 << 18 }; // enough to get past any title
enum { LONGEST_HEADING = 200 };

typedef struct {
    hs_csv_cells *csv;
    hs_error *error;
    hs_status status;
    hs_origin origin; // of the row being read
    int64_t first;    // the index of that row's first cell
    int width;
    int margin; // the fewest empty cells that any row starts with
} csv_splitter;

// In a file delimited by spaces, whether a cell continues the heading before it. A unit in brackets belongs to the
// preceding heading, and a leading # or % belongs to the following one.
static bool continues_heading(const csv_splitter *state, const char *cell) {
    const hs_csv_cells *csv = state->csv;
    if (csv->delimiter != ' ' || state->width == 0) return false;
    const char *before = csv->text.items + csv->cells.items[csv->cells.count - 1];
    const size_t length = (size_t)(csv->text.items + csv->text.count - 1 - before);
    if (length > LONGEST_HEADING) return false;
    int depth = 0;
    for (size_t i = 0; i < length; i++) depth += !!strchr("([", before[i]) - !!strchr(")]", before[i]);
    const bool is_unit_row = strchr("([", before[strspn(before, "#% ")]) != NULL;
    const bool is_comment_mark = state->width == 1 && length == 1 && strchr("#%", *before);
    return depth > 0 || is_comment_mark || (strchr("([", *cell) && !is_unit_row);
}

static hs_status add_cell(csv_splitter *state, const char *cell, size_t length) {
    hs_csv_cells *csv = state->csv;
    if (length == 0 && csv->delimiter == ' ') return HS_OK; // columns lined up with spaces
    const bool continues = length > 0 && continues_heading(state, cell);
    const int column = (int)(csv->cells.count - state->first) - continues;
    if (column == HS_MAX_CSV_COLUMNS)
        return length == 0 ? HS_OK
                           : HS_REJECT(state->error, &state->origin, "a table may have %d columns at most", column);
    if (continues)
        csv->text.items[csv->text.count - 1] = ' ';
    else
        HS_LIST_PUSH(csv->cells, (uint32_t)csv->text.count, state->error);
    HS_LIST_RESERVE(csv->text, csv->text.count + (int64_t)length + 1, state->error);
    if (length > 0) {
        memcpy(csv->text.items + csv->text.count, cell, length);
        state->width = column + 1;
        state->margin = (int)hs_min(state->margin, column);
    }
    csv->text.count += (int64_t)length;
    csv->text.items[csv->text.count++] = '\0';
    return HS_OK;
}

static hs_status add_row(csv_splitter *state) {
    hs_csv_cells *csv = state->csv;
    const hs_csv_row row = {state->first, state->width, state->origin.line};
    state->first = csv->cells.count = row.first + row.width;
    state->width = 0;
    if (row.width == 0) return HS_OK;
    if (csv->rows.count == HS_MAX_CSV_ROWS)
        return HS_REJECT(state->error, &state->origin, "a table may have %d rows at most", HS_MAX_CSV_ROWS);
    HS_LIST_PUSH(csv->rows, row, state->error);
    return HS_OK;
}

static void on_cell(void *cell, size_t length, void *context) {
    csv_splitter *state = context;
    if (state->status == HS_OK) state->status = add_cell(state, cell, length);
}

static void on_row(int terminator, void *context) {
    (void)terminator;
    csv_splitter *state = context;
    if (state->status == HS_OK) state->status = add_row(state);
}

// Splits the text into cells, a whole line at a time, until it has passed `most_bytes`.
static hs_status split_into_cells(const char *text, size_t most_bytes, const char *path, hs_csv_cells *csv,
                                  hs_error *error) {
    csv_splitter state = {.csv = csv, .error = error, .origin = {.file = path}, .margin = HS_MAX_CSV_COLUMNS};
    csv->text.count = csv->cells.count = csv->rows.count = 0;
    struct csv_parser parser;
    if (csv_init(&parser, 0) != 0) return HS_OUT_OF_MEMORY(error);
    csv_set_delim(&parser, (unsigned char)csv->delimiter);
    csv_set_blk_size(&parser, SAMPLE_BYTES);
    const char *line = text;
    while (*line && (size_t)(line - text) < most_bytes && state.status == HS_OK) {
        size_t length = strcspn(line, "\r\n");
        length += line[length] == '\r' && line[length + 1] == '\n' ? 2 : line[length] != '\0';
        state.origin.line++;
        if (csv_parse(&parser, line, length, on_cell, on_row, &state) != length) state.status = HS_OUT_OF_MEMORY(error);
        line += length;
    }
    state.origin.line = csv->rows.count ? csv->rows.items[csv->rows.count - 1].line + 1 : 1;
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI); // only now, since a title may hold a lone inch mark
    if (state.status == HS_OK && !*line && csv_fini(&parser, on_cell, on_row, &state) != 0)
        state.status = HS_REJECT(error, &state.origin, "a quote (\") is never closed");
    csv_free(&parser);
    for (int64_t row = 0; row < csv->rows.count; row++) {
        csv->rows.items[row].first += state.margin;
        csv->rows.items[row].width -= state.margin;
    }
    return state.status;
}

const char *hs_csv_cells_at(const hs_csv_cells *csv, int64_t row, int column) {
    const hs_csv_row *cells = &csv->rows.items[row];
    return column < cells->width ? csv->text.items + csv->cells.items[cells->first + column] : "";
}

static bool is_number(const char *text) {
    hs_numeral numeral;
    return hs_numeral_read(text, &numeral);
}

bool hs_cell_is_value(const char *text) {
    hs_timestamp stamp;
    return is_number(text) || hs_timestamp_read(text, &stamp);
}

// Whether a row has at least two values, of which one is a number. Unless `may_be_labelled`, its first cell must be a
// value.
static bool is_numeric_row(const hs_csv_cells *csv, int64_t row, bool may_be_labelled) {
    const bool starts_with_value = hs_cell_is_value(hs_csv_cells_at(csv, row, 0));
    if (!starts_with_value && !may_be_labelled) return false;
    int values = starts_with_value;
    bool has_number = is_number(hs_csv_cells_at(csv, row, 0));
    for (int column = 1; column < csv->rows.items[row].width && (values < 2 || !has_number); column++) {
        has_number |= is_number(hs_csv_cells_at(csv, row, column));
        values += hs_cell_is_value(hs_csv_cells_at(csv, row, column));
    }
    return values >= 2 && has_number && *hs_csv_cells_at(csv, row, 0) != '#';
}

int64_t hs_csv_cells_first_data_row(const hs_csv_cells *csv) {
    int64_t row = 0;
    for (; row < csv->rows.count; row++)
        if (csv->rows.items[row].width >= 2 && is_number(hs_csv_cells_at(csv, row, 0))) return row;
    for (row = 0; row < csv->rows.count && !is_numeric_row(csv, row, false);) row++;
    if (row < csv->rows.count) {
        // Rows just above it that start with a timestamp are data rows whose numbers are missing, and not titles.
        while (row > 0 && csv->rows.items[row - 1].width >= 2 && hs_cell_is_value(hs_csv_cells_at(csv, row - 1, 0)))
            row--;
        return row;
    }
    for (row = 0; row < csv->rows.count && !is_numeric_row(csv, row, true);) row++;
    return row;
}

// Scores a delimiter by the rows of numbers that it gives, so that a title with a semicolon in it does not decide. Rows
// that start with a label count for much less.
static int64_t score_delimiter(const hs_csv_cells *csv) {
    int64_t score = 0;
    for (int64_t row = 0; row < csv->rows.count; row++)
        score += is_numeric_row(csv, row, false) ? SAMPLE_BYTES : is_numeric_row(csv, row, true);
    return score;
}

static hs_status split_by_best_delimiter(const char *text, const char *path, hs_csv_cells *csv, hs_error *error) {
    // Semicolons and tabs come first: where they fit, any commas are inside the numbers.
    char best = ',';
    int64_t most = 0;
    for (const char *delimiter = ";\t|, "; *delimiter; delimiter++) {
        csv->delimiter = *delimiter;
        if (split_into_cells(text, SAMPLE_BYTES, path, csv, error) == HS_FAILED) return HS_FAILED;
        const int64_t score = score_delimiter(csv);
        if (score > most) best = *delimiter;
        most = hs_max(most, score);
    }
    csv->delimiter = best;
    return split_into_cells(text, SIZE_MAX, path, csv, error);
}

hs_status hs_csv_cells_read(const char *path, hs_csv_cells *csv, hs_error *error) {
    if (csv->path && strcmp(csv->path, path) == 0) return HS_OK;
    char *text = NULL;
    hs_status status = hs_file_read_text(path, HS_MAX_CSV_BYTES, &text, error);
    if (status == HS_OK) status = split_by_best_delimiter(text, path, csv, error);
    free(text);
    csv->path = status == HS_OK ? path : NULL;
    return status;
}

void hs_csv_cells_free(hs_csv_cells *csv) {
    free(csv->text.items);
    free(csv->cells.items);
    free(csv->rows.items);
}
