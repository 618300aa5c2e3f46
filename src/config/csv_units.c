// The unit of a column of a CSV file, from its heading, or else from a row, a column or a statement of units.
#include "config/csv_table.h"

#include <glib.h>
#include <string.h>

typedef struct {
    hs_unit unit;
    int64_t row;
} found_unit;

typedef hs_unit unit_reader(hs_converter *, const hs_heading *, hs_quantity_kind);

// Some loggers write the row of units above the names.
static bool has_units_above(const hs_csv_table *table) {
    const int64_t row = table->top - 1;
    if (row < 0 || table->count == 0 || hs_csv_width(table, row) != table->width) return false;
    for (int i = 0; i < table->count; i++) {
        const hs_heading heading = hs_csv_heading_at(table, row, table->wanted[i]);
        const hs_quantity_kind quantity = i == 0 ? hs_csv_variable(table) : table->request->quantity;
        if (!hs_heading_has_usual_unit(heading.text)) return false;
        hs_converter *converter = table->request->converter;
        if (hs_heading_bracketed_unit(converter, &heading, quantity).fit != HS_NO_UNIT) continue;
        if (!hs_heading_sets_off_unit(heading.text) ||
            hs_heading_worded_unit(converter, &heading, quantity).fit != HS_RIGHT_UNIT)
            return false;
    }
    return true;
}

// A row that does not split into one heading for each column is taken for a title. This rejects one that names a unit
// other than the default, which would otherwise be silently ignored.
static hs_status check_title(const hs_csv_table *table, hs_quantity_kind quantity, hs_conversion plain) {
    const int64_t row = table->first - 1;
    for (int i = 0; row >= 0 && i < hs_csv_width(table, row); i++) {
        const hs_heading heading = {.text = hs_csv_cell(table, row, i)};
        if (hs_heading_has_word(heading.text, HS_INTERVAL_WORDS)) continue;
        const hs_unit unit = hs_heading_bracketed_unit(table->request->converter, &heading, quantity);
        if (unit.fit == HS_RIGHT_UNIT && !hs_conversion_equals(unit.conversion, plain))
            return HS_REJECT_ROW(table, row,
                                 "\"%.100s\" names a unit, but this row does not have one heading for each of the %d "
                                 "columns. Separate the headings like the numbers, and quote any that hold spaces",
                                 heading.text, table->width);
    }
    return HS_OK;
}

// Whether the words of a cell may be searched for a unit. A phrase is searched only in the header, or in a row that
// holds other units. In a comment, that row must also name the variable or the phrase must set its unit off.
static bool may_search_words(const hs_csv_table *table, int64_t row, int column) {
    const char *text = hs_csv_cell(table, row, column);
    if (!hs_heading_is_phrase(text) || hs_heading_sets_off_unit(text)) return true;
    if (hs_csv_is_comment_above(table, row)) return row == table->top && hs_csv_row_names_variable(table, row);
    if (row == table->top || row == table->header) return true;
    for (int i = 0; i < table->width; i++)
        if (hs_csv_is_lone_unit(table, hs_csv_cell(table, row, i))) return true;
    return false;
}

static found_unit search_rows(const hs_csv_table *table, int column, hs_quantity_kind quantity, unit_reader *read) {
    found_unit best = {{.fit = HS_NO_UNIT}, table->top};
    for (int64_t row = table->top - has_units_above(table); row < table->first; row++) {
        if (!hs_csv_is_heading_row(table, row)) continue;
        if (read == hs_heading_worded_unit && !may_search_words(table, row, column)) continue;
        const hs_heading heading = hs_csv_heading_at(table, row, column);
        const hs_unit_fit before = best.unit.fit;
        const bool is_clear = hs_unit_keep_better(&best.unit, read(table->request->converter, &heading, quantity));
        if (best.unit.fit != before) best.row = row;
        if (!is_clear) break;
    }
    return best;
}

// Finds a column's unit in a column of units. That is the next column, or else any whose unit is of the right kind.
static hs_status search_columns(const hs_csv_table *table, int column, hs_quantity_kind quantity, hs_unit *unit) {
    const bool is_next = hs_csv_is_column_of_units(table, column + 1);
    for (int i = 0; i < table->width; i++) {
        if (is_next ? i != column + 1 : !hs_csv_is_column_of_units(table, i)) continue;
        const char *text = hs_csv_cell(table, table->first, i);
        const hs_unit own = hs_csv_lone_unit(table, text, quantity);
        if (own.fit != HS_RIGHT_UNIT && (!is_next || column == table->wanted[0])) continue;
        if (own.fit != HS_RIGHT_UNIT || !hs_unit_keep_better(unit, own))
            return HS_REJECT_ROW(table, table->first,
                                 "column %d gives the unit \"%.100s\", but column %d must be %s. Write its one unit in "
                                 "brackets in its heading",
                                 i + 1, text, column + 1, hs_quantity_description(quantity));
        for (int64_t row = table->first; row < table->csv.rows.count; row++) {
            const char *other = hs_csv_cell(table, row, i);
            if (*other && strcmp(other, text) != 0)
                return HS_REJECT_ROW(
                    table, row, "the unit changes from \"%.100s\" to \"%.100s\"; a column has one unit", text, other);
        }
    }
    return HS_OK;
}

// Finds a unit of the right kind in any statement of units above the numbers.
static hs_status search_statements(const hs_csv_table *table, hs_quantity_kind quantity, hs_unit *unit) {
    // A unit ends at a space, unless that comes after a slash or before a negative power. A rating has no unit.
    static const char pattern[] = "(?<![^\\s,;])\\d[\\d.]*\\s+\\S+|[^\\s,;]*/[^,;]*|[^\\s,;]+(?: \\w+\\^?-\\d)*";
    for (int64_t row = 0; row < table->first; row++) {
        g_autofree char *list = row == table->header ? NULL : hs_csv_read_statement(table, row);
        if (!list) continue;
        g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        bool is_clear = true, has_other_kind = false;
        for (g_regex_match(regex, list, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_autofree char *text = g_strstrip(g_match_info_fetch(match, 0));
            const hs_unit own = hs_csv_lone_unit(table, text, quantity);
            const bool is_of_variable = hs_csv_lone_unit(table, text, hs_csv_variable(table)).fit == HS_RIGHT_UNIT;
            if (g_ascii_isupper(*text) && !text[1] && !own.is_thermal) continue; // Unit: A
            if (own.fit == HS_RIGHT_UNIT) is_clear &= hs_unit_keep_better(unit, own);
            has_other_kind |= own.is_thermal && !is_of_variable && quantity != hs_csv_variable(table);
        }
        if (!is_clear || (has_other_kind && unit->fit != HS_RIGHT_UNIT && table->width == 2))
            return HS_REJECT_ROW(table, row,
                                 "this row states units, but not exactly one for %s. Write each column's unit in "
                                 "brackets in its heading",
                                 hs_quantity_description(quantity));
    }
    return HS_OK;
}

hs_status hs_csv_find_unit(const hs_csv_table *table, int column, hs_quantity_kind quantity,
                           hs_conversion *conversion) {
    if (quantity == HS_ANY_QUANTITY || quantity == HS_COEFFICIENT) return HS_OK;
    found_unit found = {{.fit = HS_NO_UNIT}, table->top};
    if (table->header >= 0) {
        found = search_rows(table, column, quantity, hs_heading_bracketed_unit);
        if (found.unit.fit == HS_NO_UNIT) found = search_rows(table, column, quantity, hs_heading_worded_unit);
    }
    if (found.unit.fit == HS_NO_UNIT) HS_TRY(search_columns(table, column, quantity, &found.unit));
    if (found.unit.fit == HS_NO_UNIT) HS_TRY(search_statements(table, quantity, &found.unit));
    HS_TRY(hs_converter_check(table->request->converter, table->error));
    if (table->header < 0) {
        if (found.unit.fit == HS_RIGHT_UNIT) *conversion = found.unit.conversion;
        return check_title(table, quantity, *conversion);
    }
    const char *heading = hs_csv_cell(table, found.row, column);
    const char *wanted = hs_quantity_description(quantity);
    if (found.unit.fit == HS_NO_UNIT) return HS_OK;
    if (found.unit.fit == HS_AMBIGUOUS_UNIT)
        return HS_REJECT_ROW(table, found.row,
                             "the unit of \"%.100s\" in column %d is ambiguous. It must be %s: write that one unit "
                             "alone in brackets. A multiplier goes in `scale`",
                             heading, column + 1, wanted);
    if (found.unit.fit == HS_WRONG_UNIT)
        return HS_REJECT_ROW(table, found.row,
                             "\"%.100s\" in column %d has the wrong kind of unit: it must be %s. If that is only its "
                             "name, add the unit in brackets%s",
                             heading, column + 1, wanted,
                             column == table->wanted[0] ? "; otherwise see `time_column` and `of`" : "");
    const char *name = hs_csv_cell(table, table->top, column);
    if (found.unit.conversion.offset != 0 &&
        hs_heading_has_word(name, "Δ Δt delta deltat dt rise difference diff increase excess"))
        return HS_REJECT_ROW(table, table->top,
                             "\"%.100s\" in column %d names a difference of temperature, but the setting takes a "
                             "temperature",
                             name, column + 1);
    *conversion = found.unit.conversion;
    return HS_OK;
}
