// Reads the boundaries: which faces each one covers, and its boundary condition.
#include "config/reader.h"

enum { ALL = HS_SIDES, EVERY_VOID }; // after the sides in hs_names_of_places

// Why a side cannot carry a boundary, or null if it can.
static const char *side_fault(const hs_domain *domain, int side) {
    if (domain->periodic[side / 2]) return "is periodic, so it is no boundary";
    if (domain->mirrors[side]) return "is a mirror plane in `domain.symmetry`, so it is no boundary";
    if (domain->axisymmetric && side / 2 == 2)
        return "is no side of an axisymmetric model, whose ends are ymin and ymax";
    if (domain->axisymmetric && side == 0 && domain->low[0] == 0) return "is the axis of rotation, which has no area";
    return NULL;
}

static hs_status reject_place(hs_reader *reader, const hs_node *node) {
    const hs_problem *problem = reader->problem;
    const char **names = NULL;
    HS_POOL_NEW(&reader->scratch, names, EVERY_VOID + problem->region_count + 2, reader->error);
    int count = 0;
    for (int place = 0; place <= EVERY_VOID; place++)
        if (place >= HS_SIDES || !side_fault(&problem->domain, place)) names[count++] = hs_names_of_places[place];
    for (int i = 0; i < problem->region_count; i++)
        if (problem->regions[i].material == HS_VOID) names[count++] = problem->regions[i].name;
    return HS_REJECT_UNKNOWN(reader->error, &node->origin, "side or void region", node->text, names);
}

static hs_status read_void(hs_reader *reader, const hs_node *node, hs_boundary *boundary) {
    const int region = hs_names_find(reader->region_names, node->text);
    if (region < 0) return reject_place(reader, node);
    if (reader->problem->regions[region].material != HS_VOID)
        return HS_REFUSE(reader, node,
                         "the region \"%s\" is not void. A boundary lies on a side, or on a region with material = "
                         "\"void\"; `within` picks out part of one",
                         node->text);
    for (int i = 0; i < boundary->void_count; i++)
        if (boundary->voids[i] == region) return HS_OK;
    boundary->voids[boundary->void_count++] = region;
    return HS_OK;
}

static hs_status read_place(hs_reader *reader, hs_node *node, hs_boundary *boundary) {
    const hs_domain *domain = &reader->problem->domain;
    if (node->kind != HS_NODE_TEXT) return hs_read_mismatch(reader, node, "a side or a void region, in quotes");
    const int place = hs_names_find_any_case(hs_names_of_places, node->text);
    if (place < 0) return read_void(reader, node, boundary);
    node->meaning = hs_names_of_places[place];
    if (place == EVERY_VOID) {
        boundary->every_void = true;
    } else if (place == ALL) {
        for (int side = 0; side < 2 * domain->dimensions; side++) boundary->sides[side] = !side_fault(domain, side);
    } else {
        if (side_fault(domain, place))
            return HS_REFUSE(reader, node, "%s %s", node->meaning, side_fault(domain, place));
        boundary->sides[place] = true;
    }
    return HS_OK;
}

static hs_status read_region(hs_reader *reader, const hs_node *node, hs_boundary *boundary) {
    boundary->region = HS_UNSET;
    if (!node) return HS_OK;
    if (node->kind != HS_NODE_TEXT) return hs_read_mismatch(reader, node, "the name of a region, in quotes");
    boundary->region = hs_names_find(reader->region_names, node->text);
    if (boundary->region < 0)
        return HS_REJECT_UNKNOWN(reader->error, &node->origin, "region", node->text, reader->region_names);
    if (reader->problem->regions[boundary->region].material != HS_VOID) return HS_OK;
    return HS_REFUSE(reader, node, "the region \"%s\" is void; name it in `on`, and a solid region here", node->text);
}

// A planar model takes a third number too, for the two faces of its plate.
static hs_status read_facing(hs_reader *reader, hs_node *node, hs_boundary *boundary) {
    if (!node) return HS_OK;
    const hs_domain *domain = &reader->problem->domain;
    const int count = node->count == 3 && !domain->axisymmetric ? 3 : domain->dimensions;
    HS_TRY(hs_read_numbers(reader, node, count, HS_ANY_SIGN, 1, boundary->facing));
    const double length = hypot(hypot(boundary->facing[0], boundary->facing[1]), boundary->facing[2]);
    if (length == 0) return HS_REFUSE(reader, node, "is a direction, so it cannot be zero");
    if (!isnormal(length))
        return HS_REFUSE(reader, node, "is a direction; give it a length near one, such as [0, 1, 0]");
    for (int axis = 0; axis < 3; axis++) boundary->facing[axis] /= length;
    return HS_OK;
}

static hs_status read_faces(hs_reader *reader, hs_node *group, hs_boundary *boundary) {
    hs_node *on = hs_node_find(group, "on");
    if (on->kind != HS_NODE_TEXT && on->count == 0)
        return HS_REFUSE(reader, on, "must name at least one side or void region, in quotes");
    HS_POOL_NEW(&reader->problem->pool, boundary->voids, on->count + 1, reader->error);
    HS_EACH_WORD(word, on) HS_TRY(read_place(reader, word, boundary));
    HS_TRY(hs_read_within(reader, hs_node_find(group, "within"), &boundary->within));
    HS_TRY(read_region(reader, hs_node_find(group, "region"), boundary));
    return read_facing(reader, hs_node_find(group, "facing"), boundary);
}

#define LAW_ROW(name, setting, quantity, ambient) {setting, quantity, ambient},
static const struct {
    const char *setting;
    hs_quantity_kind quantity;
    const char *ambient;
} LAWS[] = {HS_BOUNDARY_LAW_TABLE(LAW_ROW)};

// Returns the setting that gives a law. `resistance` stands for 1 / `convection`.
static hs_node *find_law(const hs_node *group, int law) {
    hs_node *node = hs_node_find(group, LAWS[law].setting);
    return node || law != HS_LAW_convection ? node : hs_node_find(group, "resistance");
}

// Reads a resistance as the coefficient of convection that it stands for.
static hs_status read_resistance(hs_reader *reader, hs_node *node, unsigned may_depend, hs_value *value) {
    if (node->kind == HS_NODE_LIST || node->kind == HS_NODE_GROUP)
        return HS_REFUSE(reader, node,
                         "must be a number or an expression; give a table as `convection`, which is 1 / `resistance`");
    hs_value written = {.constant = node->number};
    if (node->kind == HS_NODE_TEXT) HS_TRY(hs_read_formula(reader, node, may_depend, &written));
    hs_node inverse = *node;
    if (written.expression) {
        inverse.text = hs_pool_print(&reader->scratch, "1/(%s)", node->text);
        if (!inverse.text) return HS_OUT_OF_MEMORY(reader->error);
        // Later messages quote the values of the reciprocal.
        inverse.origin.setting = hs_pool_print(&reader->problem->pool, "1 / %s", node->origin.setting);
        if (!inverse.origin.setting) return HS_OUT_OF_MEMORY(reader->error);
    } else {
        if (written.constant == 0 && node->kind != HS_NODE_BOOLEAN)
            return HS_REFUSE(reader, node, "is 0; it must be above zero. To hold the surface, give `temperature`");
        HS_TRY(hs_read_number(reader, node, HS_POSITIVE, 1, &written.constant));
        inverse.kind = HS_NODE_NUMBER;
        inverse.number = 1 / written.constant;
    }
    return hs_read_value(reader, &inverse, may_depend, HS_CONVECTION, value);
}

// Radiation needs no `ambient` if it has a temperature of its own, or stays within an enclosure.
static hs_status check_ambient(hs_reader *reader, hs_node *group, const hs_boundary *boundary) {
    const hs_node *ambient = hs_node_find(group, hs_node_find(group, "to") ? "to" : "ambient");
    const hs_node *radiant = hs_node_find(group, "radiant_temperature");
    hs_phrase users = {""};
    bool is_used = false;
    for (int law = 0; law < HS_BOUNDARY_LAWS; law++) {
        if (!LAWS[law].ambient || (law == HS_LAW_radiation && radiant)) continue;
        const hs_node *node = find_law(group, law);
        if (node && !ambient && !(law == HS_LAW_radiation && boundary->enclosure))
            return HS_REFUSE(reader, node, "needs `ambient`, %s", LAWS[law].ambient);
        is_used |= node != NULL;
        hs_phrase_append(&users, "%s`%s`", *users.text ? " or " : "", LAWS[law].setting);
    }
    if (!ambient || is_used) return HS_OK;
    return HS_REFUSE(reader, ambient, "has no effect without %s; to hold the surface, give `temperature`", users.text);
}

// A held surface takes no law, but may radiate into an enclosure.
static hs_status check_settings(hs_reader *reader, hs_node *group, const hs_boundary *boundary) {
    const hs_node *radiant = hs_node_find(group, "radiant_temperature"), *control = hs_node_find(group, "control");
    for (int law = 0; law < HS_BOUNDARY_LAWS; law++)
        if (law != HS_LAW_radiation || !boundary->enclosure)
            HS_TRY(hs_read_exclusive(reader, group, "temperature", HS_NAMES(LAWS[law].setting)));
    HS_TRY(hs_read_exclusive(reader, group, "temperature", HS_NAMES("resistance", "to", "control")));
    if (!boundary->enclosure) HS_TRY(hs_read_exclusive(reader, group, "temperature", HS_NAMES("ambient")));
    if (boundary->held) HS_TRY(hs_read_exclusive(reader, group, "ambient", HS_NAMES("radiant_temperature")));
    HS_TRY(hs_read_exclusive(reader, group, "convection", HS_NAMES("resistance")));
    HS_TRY(hs_read_exclusive(reader, group, "ambient", HS_NAMES("to")));
    if ((radiant || boundary->enclosure) && !find_law(group, HS_LAW_radiation))
        return HS_REFUSE(reader, radiant ? radiant : hs_node_find(group, "enclosure"), "needs `emissivity`");
    if (boundary->enclosure && reader->problem->domain.dimensions == 2 && (boundary->sides[4] || boundary->sides[5]))
        return HS_REFUSE(
            reader, hs_node_find(group, "enclosure"),
            "the faces of a 2D plate see no other surface; give zmin and zmax a boundary of their own, without this");
    if (control && !find_law(group, HS_LAW_flux) && !find_law(group, HS_LAW_convection))
        return HS_REFUSE(reader, control, "multiplies `flux` and `convection`, and the boundary has neither");
    return check_ambient(reader, group, boundary);
}

// The `ambient` of a held surface is only what it sees outside its enclosure.
static hs_status read_far_field(hs_reader *reader, hs_node *group, hs_boundary *boundary) {
    const unsigned varies = HS_OF_POSITION | HS_OF_TIME;
    hs_node *radiant = hs_node_find(group, "radiant_temperature");
    if (boundary->held && !radiant) radiant = hs_node_find(group, "ambient");
    HS_TRY(hs_read_value(reader, hs_node_find(group, boundary->held ? "temperature" : "ambient"), varies,
                         HS_TEMPERATURE, &boundary->values[HS_FAR_TEMPERATURE]));
    HS_TRY(hs_read_value(reader, radiant, varies, HS_TEMPERATURE, &boundary->values[HS_RADIANT_TEMPERATURE]));
    HS_TRY(hs_read_fluid(reader, hs_node_find(group, "to"), boundary));
    if (boundary->values[HS_FAR_TEMPERATURE].kind || boundary->enclosure || !radiant) return HS_OK;
    boundary->values[HS_FAR_TEMPERATURE] = boundary->values[HS_RADIANT_TEMPERATURE]; // it is the only one
    boundary->values[HS_RADIANT_TEMPERATURE] = (hs_value){0};
    return HS_OK;
}

static hs_status read_condition(hs_reader *reader, hs_node *group, hs_boundary *boundary) {
    const unsigned varies = HS_OF_POSITION | HS_OF_TIME;
    boundary->held = hs_node_find(group, "temperature") != NULL;
    HS_TRY(hs_read_boolean(reader, hs_node_find(group, "enclosure"), &boundary->enclosure));
    HS_TRY(check_settings(reader, group, boundary));
    HS_TRY(hs_read_control(reader, hs_node_find(group, "control"), &boundary->control));
    for (int law = 0; law < HS_BOUNDARY_LAWS; law++) {
        hs_node *node = find_law(group, law);
        hs_value *value = &boundary->values[law];
        const unsigned may_depend =
            varies | (law == HS_LAW_convection || law == HS_LAW_radiation ? HS_OF_TEMPERATURE : 0);
        HS_TRY(node && node == hs_node_find(group, "resistance")
                   ? read_resistance(reader, node, may_depend, value)
                   : hs_read_value(reader, node, may_depend, LAWS[law].quantity, value));
        if (hs_value_is_zero(value)) continue;
        HS_TRY(hs_read_needs_watts(reader, node));
        if (law == HS_LAW_radiation && value->of_temperature && !value->curve.count)
            return HS_REFUSE(reader, node,
                             "may depend on T, or on position and time, but not on both; give each part of the surface "
                             "its own boundary, with `within`");
        reader->problem->of_temperature |= value->of_temperature;
        boundary->nonlinear |= law >= HS_LINEAR_LAWS || value->of_temperature;
    }
    HS_TRY(read_far_field(reader, group, boundary));
    for (int i = 0; i < HS_BOUNDARY_VALUES; i++) {
        boundary->of_position |= boundary->values[i].of_position;
        boundary->of_time |= boundary->values[i].of_time;
    }
    reader->problem->nonlinear |= boundary->nonlinear;
    reader->problem->has_enclosure |= boundary->enclosure;
    boundary->nonlinear |= hs_boundary_is_coupled(boundary);
    return HS_OK;
}

hs_status hs_read_boundaries(hs_reader *reader, hs_node *list) {
    hs_problem *problem = reader->problem;
    const char **names = NULL;
    HS_TRY(hs_read_named_list(reader, list, &problem->boundary_count, &names));
    HS_POOL_NEW(&problem->pool, problem->boundaries, problem->boundary_count + 1, reader->error);
    problem->boundaries[problem->boundary_count] =
        (hs_boundary){.name = "", .origin = problem->domain.origin, .region = HS_UNSET};
    hs_boundary *boundary = problem->boundaries;
    HS_EACH_CHILD(item, list) {
        *boundary = (hs_boundary){.name = *names++, .origin = item->origin};
        HS_TRY(hs_read_group(reader, item,
                             HS_NAMES("name", "on", "within", "region", "facing", "temperature",
                                      HS_BOUNDARY_LAW_SETTINGS "resistance", "ambient", "radiant_temperature",
                                      "enclosure", "to", "control"),
                             HS_NAMES("on")));
        HS_TRY(read_faces(reader, item, boundary));
        HS_TRY(read_condition(reader, item, boundary++));
    }
    return HS_OK;
}
