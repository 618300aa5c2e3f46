#include "cli/report.h"

#include <math.h>

hs_phrase hs_rate_format(double updates_per_second) {
    const bool billions = updates_per_second >= 0.9995e9;
    return hs_phrase_format(updates_per_second >= 1e11 ? "%.0f %s" : "%.3g %s",
                            updates_per_second / (billions ? 1e9 : 1e6), billions ? "billion" : "million");
}

const char *hs_precision_name(hs_precision precision) {
    return precision == HS_SINGLE ? "single" : "double";
}

void hs_device_explain(const hs_device *device) {
    if (device->reason.text[0]) fprintf(stderr, "The device is %s, since %s\n", device->id, device->reason.text);
}

json_t *hs_json_number(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *hs_json_text(const char *text) {
    return *text ? json_string(text) : json_null();
}

json_t *hs_json_cells(const int64_t cells[3], int dimensions) {
    json_t *counts = json_array();
    for (int axis = 0; axis < dimensions; axis++) counts = hs_json_append(counts, json_integer(cells[axis]));
    return counts;
}

json_t *hs_json_position(const hs_problem *problem, const double position[3]) {
    if (isnan(position[0])) return json_null();
    json_t *coordinates = json_array();
    for (int axis = 0; axis < problem->domain.dimensions; axis++)
        coordinates = hs_json_append(coordinates, json_real(hs_units_from_si(position[axis], problem->units.length)));
    return coordinates;
}

static json_t *unless_failed(json_t *container, int failure) {
    if (!failure) return container;
    json_decref(container);
    return NULL;
}

json_t *hs_json_set(json_t *object, const char *key, json_t *value) {
    return unless_failed(object, json_object_set_new(object, key, value));
}

json_t *hs_json_append(json_t *array, json_t *value) {
    return unless_failed(array, json_array_append_new(array, value));
}

hs_status hs_json_print(json_t *object, hs_error *error) {
    if (!object) return HS_FAIL(error, "cannot build the JSON report: out of memory, or text that is not UTF-8");
    const int failure = json_dumpf(object, stdout, JSON_INDENT(2));
    json_decref(object);
    return failure || putchar('\n') == EOF ? HS_FAIL(error, "cannot write the report") : HS_OK;
}

hs_status hs_json_check_path(const char *path, hs_error *error) {
    json_auto_t *text = json_string(path);
    if (!text)
        return HS_REJECT(error, NULL, "%s: JSON cannot hold a file name that is not UTF-8; choose another", path);
    return HS_OK;
}
