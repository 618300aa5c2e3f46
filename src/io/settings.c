#include "io/settings.h"

#include "io/defaults.h"
#include "mesh/remap.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define PLACEMENT_KEY ".placement"
#define PLACEMENT_LINE_END PLACEMENT_KEY " = by coordinates\n"

// Earlier releases placed every field by its indices, so their records have no such line. They read only HDF5 fields.
static hs_status record_placement(const hs_model *model, const hs_value *value, int region, GString *record,
                                  hs_error *error) {
    if (value->kind != HS_VALUE_DATASET || value->field->format != HS_FILE_HDF5) return HS_OK;
    bool by_index = false;
    HS_TRY(hs_remap_is_by_index(model->mesh, value, region, &by_index, error));
    if (!by_index) g_string_append_printf(record, "%s" PLACEMENT_LINE_END, value->origin.setting);
    return HS_OK;
}

static hs_status record_placements(const hs_model *model, GString *record, hs_error *error) {
    const hs_problem *problem = model->problem;
    HS_TRY(record_placement(model, &problem->initial, HS_UNSET, record, error));
    for (int i = 0; i < problem->region_count; i++)
        HS_TRY(record_placement(model, &problem->regions[i].initial, i, record, error));
    for (int i = 0; i < problem->source_count; i++) {
        const hs_value *profile = model->terms[i].profile.value; // null if the source has no cells to heat
        if (profile) HS_TRY(record_placement(model, profile, problem->sources[i].region, record, error));
    }
    return HS_OK;
}

hs_status hs_settings_record(const hs_model *model, char **record, hs_error *error) {
    g_autoptr(GString) text = g_string_new(model->problem->physics);
    const hs_status status = record_placements(model, text, error);
    *record = g_utf8_make_valid(text->str, -1);
    return status;
}

typedef struct {
    const char *name, *value;
    int name_length, value_length;
} record_line;

static record_line read_setting(const char *line) {
    const int length = (int)strcspn(line, "\n");
    const char *equals = memmem(line, (size_t)length, " = ", 3), *value = equals ? equals + 3 : line + length;
    return (record_line){line, value, equals ? (int)(equals - line) : length, length - (int)(value - line)};
}

// Whether any line of `text` has the same setting name as `wanted`.
static bool is_set(const char *text, const record_line *wanted) {
    for (const char *line = text; *line; line += *line == '\n') {
        const record_line found = read_setting(line);
        if (found.name_length == wanted->name_length && !memcmp(line, wanted->name, (size_t)found.name_length))
            return true;
        line = found.value + found.value_length;
    }
    return false;
}

static hs_status compare(const char *path, const char *before, const char *now, hs_error *error) {
    if (strcmp(before, now) == 0) return HS_OK;
    size_t line = 0;
    for (size_t i = 0; before[i] == now[i]; i++)
        if (now[i] == '\n') line = i + 1;
    const record_line old = read_setting(before + line), new = read_setting(now + line);

    enum { SHOWN = 200 };
    const int field_length = new.name_length - (int)strlen(PLACEMENT_KEY);
    if (field_length > 0 && g_str_has_prefix(new.name + field_length, PLACEMENT_LINE_END) && !is_set(before, &new))
        return HS_REJECT(error, &(hs_origin){.file = path},
                         "cannot resume: %.*s is now placed by the coordinates in its file, but the version of heatsim "
                         "that began this run ignored them, and gave the cells other values. Start a new run with "
                         "--set-aside or under another name with -o",
                         MIN(field_length, SHOWN), new.name);
    hs_error change;
    if (old.name_length == new.name_length && !memcmp(old.name, new.name, (size_t)old.name_length))
        hs_error_set(&change, NULL, "%.*s was %.*s and is now %.*s", MIN(new.name_length, SHOWN), new.name,
                     MIN(old.value_length, SHOWN), old.value, MIN(new.value_length, SHOWN), new.value);
    else if (new.name_length && !is_set(before, &new))
        hs_error_set(&change, NULL, "%.*s was not set before", MIN(new.name_length, SHOWN), new.name);
    else
        hs_error_set(&change, NULL, "%.*s %s", MIN(old.name_length, SHOWN), old.name,
                     is_set(now, &old) ? "has changed its place in the order" : "is no longer set");
    return HS_REJECT(error, &(hs_origin){.file = path},
                     "cannot resume with other physics or outputs: %s. Restore the setting, or start a new run with "
                     "--force or under another name with -o",
                     change.message);
}

hs_status hs_settings_compare(const char *path, const char *before, const char *now, hs_error *error) {
    if (strcmp(before, now) == 0) return HS_OK;
    g_autofree char *short_before = hs_defaults_remove(before, now), *short_now = hs_defaults_remove(now, before);
    return compare(path, short_before, short_now, error);
}
