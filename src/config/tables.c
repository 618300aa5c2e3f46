// Tables of time or temperature, written in the config or read from a CSV file.
#include "config/csv.h"
#include "config/reader.h"

#include <math.h>
#include <string.h>

typedef struct {
    hs_columns columns;
    hs_origin origin;
    const char *file; // null for rows in the config
    bool hold, of_temperature;
} table;

// Puts the place of a row before the message that is already set.
static hs_status locate_fault(hs_reader *reader, const table *source, int64_t row) {
    hs_error *error = reader->error;
    hs_origin origin = source->origin;
    if (source->file) {
        hs_error_set(error, &origin, "%s:%d: %s", source->file, source->columns.lines[row], error->message);
    } else {
        origin.line = source->columns.lines[row];
        hs_error_set(error, &origin, "row %lld: %s", (long long)row + 1, error->message);
    }
    return HS_BAD_INPUT;
}

static hs_status read_rows(hs_reader *reader, hs_node *rows, int path_dimensions, hs_columns *columns) {
    if (rows->kind != HS_NODE_LIST || !rows->first || rows->first->kind != HS_NODE_LIST)
        return HS_REFUSE(reader, rows, "a table is a list of one or more rows, such as %s",
                         path_dimensions ? "([0, 1, 5], [60, 9, 5]) for t, x and y" : "([0, 20], [60, 800])");
    columns->count = !path_dimensions ? 2 : path_dimensions == 3 && rows->first->count > 3 ? 4 : 3;
    HS_POOL_NEW(&reader->scratch, columns->lines, rows->count, reader->error);
    for (int i = 0; i < columns->count; i++)
        HS_POOL_NEW(&reader->problem->pool, columns->numbers[i], rows->count, reader->error);
    HS_EACH_CHILD(row, rows) {
        double numbers[4] = {0};
        HS_TRY(hs_read_numbers(reader, row, columns->count, HS_ANY_SIGN, 1, numbers));
        for (int i = 0; i < columns->count; i++) columns->numbers[i][columns->rows] = numbers[i];
        columns->lines[columns->rows++] = row->origin.line;
    }
    return HS_OK;
}

static hs_status read_file(hs_reader *reader, hs_node *group, int path_dimensions, table *result) {
    hs_node *file = hs_node_find(group, "file"), *column = hs_node_find(group, "column");
    hs_csv_request request = {.path_dimensions = path_dimensions};
    if (column && column->kind == HS_NODE_NUMBER) {
        int64_t place = 0;
        HS_TRY(hs_read_count(reader, column, HS_MAX_CSV_COLUMNS, &place));
        if (place == 1)
            return HS_REFUSE(reader, column, "column 1 holds the time; the values are in column 2 or later");
        request.place = (int)place;
    } else {
        HS_TRY(hs_read_text(reader, column, &request.heading));
    }
    HS_TRY(hs_read_input(reader, file, HS_MAX_CSV_BYTES, &result->file));
    return hs_csv_read(result->file, &request, &result->origin, &reader->sheet, &reader->problem->pool,
                       &result->columns, reader->error);
}

static hs_status read_variable(hs_reader *reader, hs_node *of, unsigned may_depend, table *result) {
    if (!of) return HS_OK;
    const char *name = "";
    HS_TRY(hs_read_text(reader, of, &name));
    const bool may_time = may_depend & HS_OF_TIME, may_temperature = may_depend & HS_OF_TEMPERATURE;
    const bool is_temperature = strcmp(name, "T") == 0;
    if (is_temperature == result->of_temperature) hs_read_omit(of);
    result->of_temperature = is_temperature;
    if (is_temperature ? may_temperature : strcmp(name, "t") == 0 && may_time) return HS_OK;
    return HS_REFUSE(reader, of, "is \"%.100s\", but this must be a table of %s", name,
                     !may_temperature ? "\"t\""
                     : may_time       ? "\"t\" or \"T\""
                                      : "\"T\"");
}

static hs_status convert_times(hs_reader *reader, const table *source) {
    double *times = source->columns.numbers[0], before = -INFINITY;
    const char *what = source->of_temperature ? "temperature" : "time";
    for (int64_t row = 0; row < source->columns.rows; row++) {
        const double time = times[row];
        times[row] = source->of_temperature ? time : hs_units_to_si(time, reader->problem->units.time);
        if (time < before)
            hs_error_set(reader->error, NULL, "the %s goes back, from %.15g to %.15g; rows must be in order", what,
                         before, time);
        else if (!isfinite(2 * times[row]))
            hs_error_set(reader->error, NULL, "the %s %g is too large", what, time);
        if (time < before || !isfinite(2 * times[row])) return locate_fault(reader, source, row);
        before = time;
    }
    return HS_OK;
}

// `path_dimensions` is zero for a table of values.
static hs_status read_any(hs_reader *reader, hs_node *node, unsigned may_depend, int path_dimensions, table *result) {
    *result = (table){.origin = node->origin, .of_temperature = !(may_depend & HS_OF_TIME)};
    hs_node *rows = node;
    if (node->kind == HS_NODE_GROUP) {
        const char *const *settings = HS_NAMES("column", "table", "file", "hold", "of");
        HS_TRY(hs_read_group(reader, node, path_dimensions ? settings + 1 : settings, NULL));
        HS_TRY(read_variable(reader, hs_node_find(node, "of"), may_depend, result));
        HS_TRY(hs_read_one_of(reader, node, HS_NAMES("table", "file"), &rows));
        HS_TRY(hs_read_exclusive(reader, node, "table", HS_NAMES("column")));
        HS_TRY(hs_read_boolean(reader, hs_node_find(node, "hold"), &result->hold));
        result->origin = rows->origin;
    }
    HS_TRY(hs_node_find(node, "file") ? read_file(reader, node, path_dimensions, result)
                                      : read_rows(reader, rows, path_dimensions, &result->columns));
    return convert_times(reader, result);
}

static hs_table column_of(const table *source, int column) {
    return (hs_table){source->columns.rows, source->columns.numbers[0], source->columns.numbers[column], source->hold};
}

hs_status hs_read_table(hs_reader *reader, hs_node *node, unsigned may_depend, hs_value *value) {
    table source;
    HS_TRY(read_any(reader, node, may_depend, 0, &source));
    value->table = column_of(&source, 1);
    hs_value limits = *value;
    value->of_temperature = source.of_temperature;
    value->of_time = !source.of_temperature;
    limits.origin = (hs_origin){.setting = "the value"};
    for (int64_t row = 0; row < value->table.rows; row++)
        if (hs_value_check(&limits, value->table.values[row], NULL, 0, reader->error) != HS_OK)
            return locate_fault(reader, &source, row);
    return HS_OK;
}

hs_status hs_read_path(hs_reader *reader, hs_node *node, hs_gaussian *gaussian) {
    table source;
    HS_TRY(read_any(reader, node, HS_OF_TIME, reader->problem->domain.dimensions, &source));
    if (reader->problem->time.steady)
        return HS_REFUSE(reader, node, "a steady run has no time in which to move; give a `center`");
    gaussian->axes = source.columns.count - 1;
    for (int axis = 0; axis < gaussian->axes; axis++) {
        double *positions = source.columns.numbers[axis + 1];
        for (int64_t row = 0; row < source.columns.rows; row++)
            positions[row] = hs_units_to_si(positions[row], reader->problem->units.length);
        gaussian->path[axis] = column_of(&source, axis + 1);
    }
    return HS_OK;
}
