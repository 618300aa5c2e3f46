// Reads the regions with their shapes, and the probes.
#include "config/reader.h"
#include "geometry/shape_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CORNERS = 100000 };

// Ends that differ only by rounding, as "0.1 + 0.2" and 0.3 do, are in order.
static hs_status check_order(hs_reader *reader, const hs_node *node, int axis, hs_bounds *bounds) {
    const double unit = reader->problem->units.length, from = bounds->from[axis], to = bounds->to[axis];
    if (from - to > 1e-9 * reader->problem->domain.size[axis])
        return HS_REFUSE(reader, node, "runs backwards along %c, from %.15g to %.15g; the lower end comes first",
                         "xyz"[axis], hs_units_from_si(from, unit), hs_units_from_si(to, unit));
    bounds->to[axis] = fmax(from, to);
    return HS_OK;
}

hs_status hs_read_bounds(hs_reader *reader, hs_node *group, int axes, hs_bounds *bounds) {
    *bounds = HS_UNBOUNDED;
    if (!group) return HS_OK;
    HS_TRY(hs_read_position(reader, hs_node_find(group, "from"), axes, bounds->from));
    HS_TRY(hs_read_position(reader, hs_node_find(group, "to"), axes, bounds->to));
    for (int axis = 0; axis < axes; axis++) HS_TRY(check_order(reader, group, axis, bounds));
    return HS_OK;
}

static hs_status read_corners(hs_reader *reader, hs_node *list, hs_corners *corners) {
    if (list->kind != HS_NODE_LIST || list->count < 3 || list->count > MAX_CORNERS)
        return HS_REFUSE(reader, list, "must be a list of 3 to %d corners, such as ([0, 0], [1, 0], [0, 1])",
                         MAX_CORNERS);
    HS_POOL_NEW(&reader->problem->pool, corners->at, list->count, reader->error);
    HS_EACH_CHILD(item, list) {
        HS_TRY(hs_read_position(reader, item, 2, corners->at[corners->count++]));
    }
    return HS_OK;
}

static bool is_not_zero(const void *value, hs_shape_query *query) {
    const double number = hs_value_at(value, query->point, 0);
    if (!isfinite(number)) query->status = hs_value_check(value, number, query->point, 0, query->error);
    return number != 0;
}

static hs_status read_condition(hs_reader *reader, hs_node *node, hs_shape_condition *condition) {
    if (node->kind != HS_NODE_TEXT && node->kind != HS_NODE_NUMBER)
        return hs_read_mismatch(reader, node, "a condition in quotes, such as \"x^2 + y^2 < 1\"");
    hs_value *value = NULL;
    HS_POOL_NEW(&reader->problem->pool, value, 1, reader->error);
    *condition = (hs_shape_condition){is_not_zero, value};
    return hs_read_value(reader, node, HS_OF_POSITION, HS_ANY_QUANTITY, value);
}

static hs_status read_color(hs_reader *reader, hs_node *node, uint32_t *color) {
    const char *digits = node->kind == HS_NODE_TEXT ? node->text + (*node->text == '#') : "";
    if (strlen(digits) != 6 || strspn(digits, "0123456789abcdefABCDEF") != 6)
        return HS_REFUSE(reader, node, "must be six hexadecimal digits for red, green and blue, such as \"#ff0000\"");
    *color = (uint32_t)strtoul(digits, NULL, 16);
    node->meaning = hs_pool_print(&reader->scratch, "#%06x", (unsigned)*color);
    return node->meaning ? HS_OK : HS_OUT_OF_MEMORY(reader->error);
}

// A point that is not flat has `axes` numbers. `z` is the region's setting of that name, if it has one.
static hs_status read_setting(hs_reader *reader, hs_node *node, const hs_shape_setting *setting, int axes,
                              const hs_node *z, void *target) {
    const bool is_flat = setting->kind == HS_SETTING_FLAT_POINT;
    switch (setting->kind) {
    case HS_SETTING_POINT:
    case HS_SETTING_FLAT_POINT:
        if (is_flat) axes = 2;
        if (setting->unwanted_z && node->count == 3 && axes < reader->problem->domain.dimensions)
            return HS_REFUSE(reader, is_flat ? node : z, "%s", setting->unwanted_z);
        return hs_read_position(reader, node, axes, target);
    case HS_SETTING_LENGTH:
        return hs_read_number(reader, node, HS_POSITIVE, reader->problem->units.length, target);
    case HS_SETTING_CORNERS:
        return read_corners(reader, node, target);
    case HS_SETTING_CONDITION:
        return read_condition(reader, node, target);
    case HS_SETTING_COLOR:
        return read_color(reader, node, target);
    case HS_SETTING_PICTURE: // read_settings opens the file, once the other settings have passed
        break;
    }
    return HS_OK;
}

// Reads the settings that the shape's type declares.
static hs_status read_settings(hs_reader *reader, hs_node *group, int axes, const hs_node *z, hs_shape *shape) {
    const hs_shape_setting *declared = shape->type->settings;
    const char *required[HS_MAX_SHAPE_SETTINGS + 1] = {0}, *allowed[HS_MAX_SHAPE_SETTINGS + 2] = {0};
    int count = 0;
    for (; count < HS_MAX_SHAPE_SETTINGS && declared[count].kind; count++)
        allowed[count] = required[count] = declared[count].name;
    allowed[count] = "z";
    if (declared->name) HS_TRY(hs_read_group(reader, group, allowed, required));

    char *settings = NULL;
    HS_POOL_NEW(&reader->problem->pool, settings, shape->type->size, reader->error);
    shape->settings = settings;
    hs_node *picture = NULL;
    for (int i = 0; i < count; i++) {
        hs_node *node = declared[i].name ? hs_node_find(group, declared[i].name) : group;
        if (declared[i].kind == HS_SETTING_PICTURE) picture = node;
        HS_TRY(read_setting(reader, node, &declared[i], axes, z, settings + declared[i].offset));
    }
    return picture ? hs_read_input(reader, picture, SIZE_MAX, &shape->picture_file) : HS_OK;
}

static hs_status cut_to_z(hs_reader *reader, hs_node *z, hs_bounds *bounds) {
    double ends[2] = {0};
    HS_TRY(hs_read_position(reader, z, 2, ends));
    hs_bounds layer = {.from[2] = ends[0], .to[2] = ends[1]};
    HS_TRY(check_order(reader, z, 2, &layer));
    bounds->from[2] = fmin(fmax(bounds->from[2], layer.from[2]), layer.to[2]);
    bounds->to[2] = fmax(fmin(bounds->to[2], layer.to[2]), layer.from[2]);
    return HS_OK;
}

static hs_status read_shape(hs_reader *reader, hs_node *region, hs_shape *shape) {
    const char *const *names = HS_NAMES(HS_SHAPE_NAMES);
    hs_node *node = NULL;
    HS_TRY(hs_read_one_of(reader, region, names, &node));
    *shape = (hs_shape){.type = hs_shape_types[hs_names_find(names, node->key)], .origin = node->origin};

    // z is accepted both beside the shape and inside it, since users write both.
    hs_node *beside = hs_node_find(region, "z"), *inside = hs_node_find(node, "z"), *z = beside ? beside : inside;
    if (beside && inside) return HS_REFUSE(reader, beside, "is also given inside the shape; give it once");
    if (z && reader->problem->domain.dimensions == 2)
        return HS_REFUSE(reader, z, "a 2D model has only x and y; z bounds a shape in 3D");
    const int axes = z && shape->type->is_box ? 2 : reader->problem->domain.dimensions;
    HS_TRY(read_settings(reader, node, axes, z, shape));
    hs_shape_find_bounds(shape, axes);
    for (int axis = 0; axis < axes; axis++) HS_TRY(check_order(reader, node, axis, &shape->bounds));
    return z ? cut_to_z(reader, z, &shape->bounds) : HS_OK;
}

hs_status hs_read_initial(hs_reader *reader, hs_node *node, hs_value *value) {
    if (hs_node_is_word(node, "steady"))
        return HS_REFUSE(reader, node,
                         "only the whole model can start \"steady\"; a region's own value then replaces that");
    return hs_read_value(reader, node, HS_OF_POSITION, HS_TEMPERATURE, value);
}

static hs_status read_region(hs_reader *reader, hs_node *group, hs_region *region) {
    HS_TRY(hs_read_group(reader, group, HS_NAMES("name", HS_SHAPE_NAMES, "z", "material", "initial"), NULL));
    HS_TRY(read_shape(reader, group, &region->shape));
    HS_TRY(hs_read_material_use(reader, hs_node_find(group, "material"), &region->material));
    hs_node *initial = hs_node_find(group, "initial");
    if (initial && region->material == HS_VOID)
        return HS_REFUSE(reader, initial, "a void has no temperature; give its faces a boundary instead");
    return hs_read_initial(reader, initial, &region->initial);
}

hs_status hs_read_regions(hs_reader *reader, hs_node *list) {
    hs_problem *problem = reader->problem;
    HS_TRY(hs_read_named_list(reader, list, &problem->region_count, &reader->region_names));
    HS_POOL_NEW(&problem->pool, problem->regions, problem->region_count, reader->error);
    int index = 0;
    HS_EACH_CHILD(item, list) {
        problem->regions[index] =
            (hs_region){.name = reader->region_names[index], .origin = item->origin, .material = HS_UNSET};
        HS_TRY(read_region(reader, item, &problem->regions[index++]));
    }
    return HS_OK;
}

static hs_status read_probe(hs_reader *reader, hs_node *group, hs_probe *probe) {
    HS_TRY(hs_read_group(reader, group, HS_NAMES("name", "at", "material"), HS_NAMES("at")));
    HS_TRY(hs_read_position(reader, hs_node_find(group, "at"), reader->problem->domain.dimensions, probe->at));
    hs_node *material = hs_node_find(group, "material");
    if (!material) return HS_OK;
    HS_TRY(hs_read_material_mention(reader, material, &probe->material));
    if (probe->material == HS_UNSET)
        return HS_REFUSE(reader, material, "nothing in the model is made of %s", material->text);
    return HS_OK;
}

hs_status hs_read_probes(hs_reader *reader, hs_node *list) {
    hs_problem *problem = reader->problem;
    const char **names = NULL;
    HS_TRY(hs_read_named_list(reader, list, &problem->probe_count, &names));
    HS_POOL_NEW(&problem->pool, problem->probes, problem->probe_count, reader->error);
    hs_probe *probe = problem->probes;
    HS_EACH_CHILD(item, list) {
        *probe = (hs_probe){.name = *names++, .origin = item->origin, .material = HS_UNSET};
        HS_TRY(read_probe(reader, item, probe++));
    }
    return HS_OK;
}
