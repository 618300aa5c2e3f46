#include "io/settings.h"

#include "mesh/remap.h"
#include "problem/names.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

#define PLACEMENT_KEY ".placement"
#define BY_COORDINATES "by coordinates"

// Earlier releases placed every field by its indices, so their records have no such line. They read only HDF5 fields.
static hs_status record_placement(const hs_model *model, const hs_value *value, int region, GString *record,
                                  hs_error *error) {
    if (value->kind != HS_VALUE_DATASET || value->field->format != HS_FILE_HDF5) return HS_OK;
    bool by_index = false;
    HS_TRY(hs_remap_is_by_index(model->mesh, value, region, &by_index, error));
    if (!by_index) g_string_append_printf(record, "%s" PLACEMENT_KEY " = " BY_COORDINATES "\n", value->origin.setting);
    return HS_OK;
}

hs_status hs_settings_record(const hs_model *model, char **record, hs_error *error) {
    const hs_problem *problem = model->problem;
    g_autoptr(GString) text = g_string_new(problem->physics);
    HS_TRY(record_placement(model, &problem->initial, HS_UNSET, text, error));
    for (int i = 0; i < problem->region_count; i++)
        HS_TRY(record_placement(model, &problem->regions[i].initial, i, text, error));
    for (int i = 0; i < problem->source_count; i++) {
        const hs_value *profile = model->terms[i].profile.value; // null if the source has no cells to heat
        if (profile) HS_TRY(record_placement(model, profile, problem->sources[i].region, text, error));
    }
    *record = g_utf8_make_valid(text->str, -1);
    return HS_OK;
}

// ---- Comparing records. A record holds many settings just as the config spelt them, and an existing result keeps the
// record that it was written with. Defaults are therefore removed when two records are compared, and not when one is
// written.

typedef struct {
    const char *name, *value;
} record_line;

typedef struct {
    GArray *lines;      // of record_line
    GHashTable *values; // by name
} parsed_record;

static bool has_key(const char *name, const char *const *keys) {
    const char *dot = strrchr(name, '.');
    return dot && g_strv_contains(keys, dot + 1);
}

// Replaces a list of identical items with the one item. Also drops the third conductivity or diffusivity of a list if
// it has its default value, the smaller of the other two.
static char *shorten_list(const char *name, const char *value) {
    static const char *const properties[] = {"conductivity", "diffusivity", NULL};
    static const char *const others[] = {"melting", "min",      "max",      "cell_size", "sigma",
                                         "on",      "periodic", "symmetry", "fields",    NULL};
    const bool is_property = has_key(name, properties);
    if (*value != '[' || !g_str_has_suffix(value, "]") || strpbrk(value + 1, "[{") ||
        (!is_property && !has_key(name, others)))
        return g_strdup(value);
    g_autofree char *inside = g_strndup(value + 1, strlen(value) - 2);
    g_auto(GStrv) items = g_strsplit(inside, ", ", 0);
    const size_t count = g_strv_length(items);
    size_t alike = 1;
    while (alike < count && strcmp(items[alike], items[0]) == 0) alike++;
    if (alike == count) return g_strdup(items[0]);
    if (!is_property || count != 3) return g_strdup(value);
    char *ends[2];
    const double along_x = g_ascii_strtod(items[0], &ends[0]), along_y = g_ascii_strtod(items[1], &ends[1]);
    const bool is_default = !*ends[0] && !*ends[1] && strcmp(items[2], items[along_y < along_x]) == 0;
    return is_default ? g_strdup_printf("[%s, %s]", items[0], items[1]) : g_strdup(value);
}

// A name's ".table" suffix is dropped, since the rows of a table mean the same with or without a group around them. The
// names and values are stored in `texts`.
static parsed_record parse(const char *text, GStringChunk *texts) {
    const parsed_record record = {g_array_new(false, false, sizeof(record_line)),
                                  g_hash_table_new(g_str_hash, g_str_equal)};
    for (const char *line = text; *line; line += *line == '\n') {
        char *name = g_string_chunk_insert_len(texts, line, (gssize)strcspn(line, "\n"));
        line += strlen(name);
        char *equals = strstr(name, " = ");
        g_autoptr(GString) value = g_string_new(equals ? equals + 3 : "");
        if (equals) *equals = '\0';
        if (g_str_has_suffix(name, ".table")) *strrchr(name, '.') = '\0';
        // These defaults can appear inside a value, in a list that has one conductivity for each axis.
        g_string_replace(value, " hold = false;", "", 0);
        g_string_replace(value, " of = \"T\";", "", 0);
        g_autofree char *shortened = shorten_list(name, value->str);
        char *kept = g_string_chunk_insert(texts, shortened);
        g_array_append_vals(record.lines, &(record_line){name, kept}, 1);
        g_hash_table_insert(record.values, name, kept);
    }
    return record;
}

// Lines that state a default, as glob patterns.
#define ABSENT_LAW(name, setting, quantity, ambient) "boundaries.*." setting " = 0",
static const char *const default_lines[] = {"domain.origin = [0, 0]",        "domain.origin = [0, 0, 0]",
                                            "domain.cell_size.growth = 1.2", "*.dataset = \"temperature\"",
                                            "sources.*.profile = 1",         HS_BOUNDARY_LAW_TABLE(ABSENT_LAW)};

static bool is_default(const parsed_record *record, record_line line, const parsed_record *other) {
    if (strcmp(line.name, "domain.thickness") == 0) { // one metre, whatever the unit of length
        const char *unit = g_hash_table_lookup(record->values, "units.length");
        const int index = unit ? hs_names_find(hs_length_names, unit) : 0;
        return index >= 0 && g_ascii_strtod(line.value, NULL) == hs_units_to_user(1, hs_length_sizes[index]);
    }
    if (strcmp(line.name, "domain.cell_size.max") == 0)
        return g_strcmp0(line.value, g_hash_table_lookup(record->values, "domain.cell_size.min")) == 0;
    // A config may omit `column` only if its file leaves no choice of column. So a column that only one record names is
    // no difference, given that the lines for the file itself are still compared.
    if (g_str_has_suffix(line.name, ".column")) return !g_hash_table_contains(other->values, line.name);
    g_autofree char *text = g_strconcat(line.name, " = ", line.value, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(default_lines); i++)
        if (g_pattern_match_simple(default_lines[i], text)) return true;
    return false;
}

// Returns the first line from `*index` on that does not state a default, and moves the index past it. After the last
// line, the name and the value are empty.
static record_line next_line(const parsed_record *record, const parsed_record *other, unsigned *index) {
    while (*index < record->lines->len) {
        const record_line line = g_array_index(record->lines, record_line, (*index)++);
        if (*line.name && !is_default(record, line, other)) return line;
    }
    return (record_line){"", ""};
}

static bool is_set(const parsed_record *record, const char *name, const parsed_record *other) {
    const char *value = g_hash_table_lookup(record->values, name);
    return value && !is_default(record, (record_line){name, value}, other);
}

static hs_status compare(const char *path, const parsed_record *before, const parsed_record *now, hs_error *error) {
    record_line old, new;
    unsigned old_index = 0, new_index = 0;
    do {
        old = next_line(before, now, &old_index);
        new = next_line(now, before, &new_index);
        if (!*old.name && !*new.name) return HS_OK;
    } while (strcmp(old.name, new.name) == 0 && strcmp(old.value, new.value) == 0);

    const bool is_added = *new.name && !is_set(before, new.name, now);
    if (is_added && g_str_has_suffix(new.name, PLACEMENT_KEY) && strcmp(new.value, BY_COORDINATES) == 0)
        return HS_REJECT(error, &(hs_origin){.file = path},
                         "cannot resume: %.*s is now placed by the coordinates in its file, but the version of heatsim "
                         "that began this run ignored them, and gave the cells other values. Start a new run with "
                         "--set-aside or under another name with -o",
                         (int)(strlen(new.name) - strlen(PLACEMENT_KEY)), new.name);
    hs_error change;
    if (strcmp(old.name, new.name) == 0)
        hs_error_set(&change, NULL, "%.200s was %.200s and is now %.200s", new.name, old.value, new.value);
    else if (is_added)
        hs_error_set(&change, NULL, "%.200s was not set before", new.name);
    else
        hs_error_set(&change, NULL, "%.200s %s", old.name,
                     is_set(now, old.name, before) ? "has changed its place in the order" : "is no longer set");
    return HS_REJECT(error, &(hs_origin){.file = path},
                     "cannot resume with other physics or outputs: %s. Restore the setting, or start a new run with "
                     "--force or under another name with -o",
                     change.message);
}

hs_status hs_settings_compare(const char *path, const char *before, const char *now, hs_error *error) {
    if (strcmp(before, now) == 0) return HS_OK;
    g_autoptr(GStringChunk) texts = g_string_chunk_new(BUFSIZ);
    const parsed_record records[] = {parse(before, texts), parse(now, texts)};
    const hs_status status = compare(path, &records[0], &records[1], error);
    for (int i = 0; i < 2; i++) {
        g_array_unref(records[i].lines);
        g_hash_table_unref(records[i].values);
    }
    return status;
}
