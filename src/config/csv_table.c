// The comments, numbers and units in the cells of a CSV file.
#include "config/csv_table.h"

#include "config/numerals.h"

#include <ctype.h>
#include <glib.h>
#include <math.h>
#include <string.h>

// ---- Comments.

bool hs_csv_starts_with_error_value(const hs_csv_table *table, int64_t row) {
    const char *text = hs_csv_cell(table, row, 0);
    if (*text != '#' || hs_csv_width(table, row) < 2 || table->csv.delimiter == ' ') return false;
    return strlen(text) >= 3 && (!text[strspn(text, "#")] || (isupper((unsigned char)text[1]) && strpbrk(text, "/!?")));
}

bool hs_csv_is_comment(const hs_csv_table *table, int64_t row) {
    return *hs_csv_cell(table, row, 0) == '#' && !hs_csv_starts_with_error_value(table, row);
}

bool hs_csv_is_comment_above(const hs_csv_table *table, int64_t row) {
    return hs_csv_is_comment(table, row) && strcmp(hs_csv_cell(table, row, 0), "#") != 0;
}

// The list of rows is copied first, since other settings may read the same cells.
hs_status hs_csv_drop_comments(hs_csv_table *table, bool (*is_comment)(const hs_csv_table *, int64_t)) {
    hs_csv_row *kept = NULL;
    int64_t count = 0;
    HS_POOL_NEW(&table->scratch, kept, table->csv.rows.count, table->error);
    for (int64_t row = 0; row < table->csv.rows.count; row++)
        if (row <= table->first || !is_comment(table, row)) kept[count++] = table->csv.rows.items[row];
    table->csv.rows.items = kept;
    table->csv.rows.count = count;
    return HS_OK;
}

// ---- Numbers.

bool hs_csv_read_number(const hs_csv_table *table, int64_t row, int column, double *number) {
    hs_numeral numeral;
    const bool is_number = hs_numeral_read(hs_csv_cell(table, row, column), &numeral);
    *number = numeral.value;
    return is_number;
}

bool hs_csv_counts_rows(const hs_csv_table *table, int column) {
    double before = 0, number = 0;
    for (int64_t row = table->first; row < table->csv.rows.count; row++, before = number)
        if (!hs_csv_read_number(table, row, column, &number) || (row > table->first && number != before + 1))
            return false;
    return true;
}

bool hs_csv_learn_separators(hs_csv_table *table, int64_t row, int column) {
    hs_numeral numeral;
    if (!hs_numeral_read(hs_csv_cell(table, row, column), &numeral)) return false;
    if (numeral.decimal_mark) table->marks_decimals[numeral.decimal_mark == ','] = true;
    if (numeral.thousands_mark) table->marks_thousands[numeral.thousands_mark == ','] = true;
    return true;
}

hs_status hs_csv_reject_cell(const hs_csv_table *table, int64_t row, int column) {
    const char *cell = hs_csv_cell(table, row, column);
    if (!*cell) return HS_REJECT_ROW(table, row, "column %d is empty; fill it in, or remove the row", column + 1);
    const bool may_be_stamp = column == table->wanted[0] && row == table->first && !table->request->of_temperature;
    return HS_REJECT_ROW(table, row, "\"%.100s\" in column %d is not a plain number%s", cell, column + 1,
                         may_be_stamp ? ", or a date or clock time such as 2024-03-01 10:00:00+01:00" : "");
}

hs_status hs_csv_resolve_number(const hs_csv_table *table, int64_t row, int column, double *number) {
    const char *cell = hs_csv_cell(table, row, column);
    hs_numeral numeral;
    if (!hs_numeral_read(cell, &numeral)) return hs_csv_reject_cell(table, row, column);
    *number = numeral.value + 0.0;
    if (!numeral.ambiguous_mark) return HS_OK;
    const bool *decimals = table->marks_decimals, *thousands = table->marks_thousands;
    const bool is_comma = numeral.ambiguous_mark == ',';
    const bool by_custom = !is_comma && !strchr(";\t", table->csv.delimiter);
    if ((decimals[is_comma] || by_custom) && !decimals[!is_comma] && !thousands[is_comma]) return HS_OK;
    *number = round(1000 * numeral.value);
    if (thousands[is_comma] && !decimals[is_comma]) return HS_OK;
    return HS_REJECT_ROW(table, row, "\"%s\" is ambiguous: it may be %.3f or %.0f. Write it as %.4f or as %.0f", cell,
                         numeral.value, *number, numeral.value, *number);
}

// ---- Units.

// Whether a heading is one of a lettered series. That is so if another differs from it only in a last letter that is
// not a unit, as zone_A does from zone_C.
static bool is_lettered(const hs_csv_table *table, int64_t row, int column) {
    const char *own = hs_csv_cell(table, row, column);
    const size_t length = strlen(own);
    for (int i = 0; length > 0 && i < table->width; i++) {
        const char *other = hs_csv_cell(table, row, i);
        if (strlen(other) == length && strncmp(own, other, length - 1) == 0 && strchr("ABENabe", other[length - 1]))
            return true;
    }
    return false;
}

hs_heading hs_csv_heading_at(const hs_csv_table *table, int64_t row, int column) {
    return (hs_heading){hs_csv_cell(table, row, column), row != table->top, is_lettered(table, row, column)};
}

hs_unit hs_csv_lone_unit(const hs_csv_table *table, const char *text, hs_quantity_kind quantity) {
    return hs_heading_bracketed_unit(table->request->converter, &(hs_heading){text, .is_unit_row = true}, quantity);
}

bool hs_csv_is_lone_unit(const hs_csv_table *table, const char *text) {
    text += strspn(text, "#% ");
    if (*text && strchr("([", *text)) return true;
    return !strpbrk(text, "[") && !strstr(text, " (") && hs_csv_lone_unit(table, text, HS_TIME).fit != HS_NO_UNIT;
}

bool hs_csv_is_row_of_units(const hs_csv_table *table, int64_t row) {
    const int width = hs_csv_width(table, row);
    bool has_usual_unit = false;
    for (int i = 0; i < width; i++) has_usual_unit |= hs_heading_has_usual_unit(hs_csv_cell(table, row, i));
    int surplus = 0;
    for (int i = 0; has_usual_unit && i < width; i++) {
        const char *text = hs_csv_cell(table, row, i);
        if (!text[strspn(text, "#%- ")]) continue;
        const bool is_unit = hs_csv_is_lone_unit(table, text);
        if (!is_unit && (hs_cell_is_value(text) || hs_heading_is_phrase(text))) return false;
        surplus += is_unit ? 1 : -1;
    }
    return surplus > 0;
}

bool hs_csv_is_column_of_units(const hs_csv_table *table, int column) {
    return hs_heading_has_word(hs_csv_heading(table, column), HS_UNIT_WORDS) &&
           hs_csv_is_lone_unit(table, hs_csv_cell(table, table->first, column));
}

char *hs_csv_read_statement(const hs_csv_table *table, int64_t row) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (int i = 0; i < hs_csv_width(table, row); i++)
        g_string_append_printf(line, "%.200s%c", hs_csv_cell(table, row, i), table->csv.delimiter == ' ' ? ' ' : ',');
    if (!hs_heading_has_word(line->str, HS_UNIT_WORDS)) return NULL;
    g_autofree char *text = hs_heading_normalise(line->str);
    g_autoptr(GRegex) statement = g_regex_new(
        "^[#%\\s[]*(?:(?:time|temp|temperature|power|flux|length|data|values?|measurement|engineering)[ _])?"
        "(?:(?:units?|einheit(?:en)?|unités?)]?\\s*[:=,]|units]?\\s)(.*)",
        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(statement, text, 0, &match)) return NULL;
    g_autofree char *list = g_match_info_fetch(match, 1);
    g_autoptr(GRegex) names = g_regex_new("\\w+(\\s*[=:]|\\s+in\\s|\\s*(?=[(\\[]))| / ", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(names, list, -1, 0, ",", 0, NULL);
}
