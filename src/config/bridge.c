// Reads `bridge`: the boundaries on its two sides, and the elements that flank it.
#include "problem/bridge.h"

#include "config/reader.h"

static const double FRSI_RESISTANCE = 0.25; // m² K/W, for the risk of mould

static hs_status read_face(hs_reader *reader, hs_node *node, hs_bridge_face face, hs_bridge *bridge) {
    const hs_problem *problem = reader->problem;
    const char **names = NULL;
    HS_POOL_NEW(&reader->scratch, names, problem->boundary_count + 1, reader->error);
    for (int i = 0; i < problem->boundary_count; i++) names[i] = problem->boundaries[i].name;
    if (node->kind != HS_NODE_TEXT && (node->kind != HS_NODE_LIST || node->count == 0))
        return HS_REFUSE(reader, node, "must name a boundary or a list of them, in quotes");
    HS_EACH_WORD(word, node) {
        if (word->kind != HS_NODE_TEXT) return hs_read_mismatch(reader, word, "the name of a boundary, in quotes");
        const int index = hs_names_find(names, word->text);
        if (index < 0) return HS_REJECT_UNKNOWN(reader->error, &word->origin, "boundary", word->text, names);
        if (bridge->faces[index] != HS_OTHER_FACE)
            return HS_REFUSE(reader, word, "the bridge names the boundary \"%s\" twice", word->text);
        bridge->faces[index] = face;
    }
    return HS_OK;
}

static hs_status read_flanking(hs_reader *reader, hs_node *group, hs_flanking *element) {
    const hs_problem *problem = reader->problem;
    const double unit = problem->units.length;
    hs_node *psi = hs_node_find(group, "psi"), *given = NULL;
    *element = (hs_flanking){group->origin, .transmittance = NAN, .is_line = psi && !hs_bridge_is_linear(problem)};
    const bool has_length = hs_bridge_is_linear(problem) || element->is_line;
    const char *size = has_length ? "length" : "area";
    hs_node *other_size = hs_node_find(group, has_length ? "area" : "length");
    if (other_size)
        return HS_REFUSE(reader, other_size,
                         "give `%s`: in a planar model an element has a length, and in any other it has an area, or "
                         "a length and its `psi`",
                         size);
    HS_TRY(hs_read_group(reader, group, element->is_line ? HS_NAMES(size, "psi") : HS_NAMES(size, "u", "at"),
                         HS_NAMES(size)));
    HS_TRY(hs_read_number(reader, hs_node_find(group, size), HS_POSITIVE, has_length ? unit : unit * unit,
                          &element->size));
    if (element->is_line) return hs_read_number(reader, psi, HS_ANY_SIGN, 1, &element->transmittance);
    HS_TRY(hs_read_one_of(reader, group, HS_NAMES("u", "at"), &given));
    if (given == hs_node_find(group, "u"))
        return hs_read_number(reader, given, HS_POSITIVE, 1, &element->transmittance);
    element->origin = given->origin;
    return hs_read_position(reader, given, problem->domain.dimensions, element->points[HS_INSIDE_FACE]);
}

static hs_status read_elements(hs_reader *reader, hs_node *group, hs_bridge *bridge) {
    hs_problem *problem = reader->problem;
    hs_node *list = hs_node_find(group, "flanking"), *width = hs_node_find(group, "frame_width");
    HS_TRY(hs_read_list(reader, list, &bridge->flanking_count));
    if (bridge->flanking_count > HS_MOST_FLANKING)
        return HS_REFUSE(reader, list, "has %d items; the limit is %d", bridge->flanking_count, HS_MOST_FLANKING);
    HS_POOL_NEW(&problem->pool, bridge->flanking, bridge->flanking_count, reader->error);
    hs_flanking *element = bridge->flanking;
    HS_EACH_CHILD(item, list) HS_TRY(read_flanking(reader, item, element++));
    if (width && !(bridge->flanking_count && hs_bridge_is_linear(problem)))
        return HS_REFUSE(reader, width, "needs a planar model, with its panel in `flanking`");
    return hs_read_number(reader, width, HS_POSITIVE, problem->units.length, &bridge->frame_width);
}

hs_status hs_read_bridge(hs_reader *reader, hs_node *group) {
    if (!group) return HS_OK;
    hs_problem *problem = reader->problem;
    HS_TRY(hs_read_group(reader, group, HS_NAMES("inside", "outside", "flanking", "frame_width", "frsi_resistance"),
                         HS_NAMES("inside", "outside")));
    HS_TRY(hs_read_needs_watts(reader, group));
    HS_POOL_NEW(&problem->pool, problem->bridge, 1, reader->error);
    hs_bridge *bridge = problem->bridge;
    *bridge = (hs_bridge){group->origin, .frsi_resistance = FRSI_RESISTANCE};
    HS_POOL_NEW(&problem->pool, bridge->faces, hs_surface_count(problem), reader->error);
    for (int i = 0; i < hs_surface_count(problem); i++) bridge->faces[i] = HS_OTHER_FACE;
    HS_TRY(read_face(reader, hs_node_find(group, "inside"), HS_INSIDE_FACE, bridge));
    HS_TRY(read_face(reader, hs_node_find(group, "outside"), HS_OUTSIDE_FACE, bridge));
    HS_TRY(read_elements(reader, group, bridge));
    HS_TRY(hs_read_number(reader, hs_node_find(group, "frsi_resistance"), HS_POSITIVE, 1, &bridge->frsi_resistance));
    return hs_bridge_check(problem, reader->error);
}

hs_status hs_read_cavity_axis(hs_reader *reader, hs_node *domain) {
    hs_problem *problem = reader->problem;
    hs_node *axis = hs_node_find(domain, "cavity_axis");
    problem->cavities.axis = HS_UNSET;
    HS_TRY(hs_read_keyword(reader, axis, HS_NAMES("x", "y"), &problem->cavities.axis));
    if (axis && !reader->cavity)
        return HS_REFUSE(reader, axis, "nothing is made of the built-in `cavity` or `ventilated_cavity`");
    if (reader->cavity && problem->domain.dimensions == 3)
        return HS_REFUSE(reader, reader->cavity,
                         "ISO 10077-2 gives a cavity's conductivity in a 2D section only; take it from `heatsim check` "
                         "on that section, and give it to a material of your own");
    if (!reader->cavity || axis || problem->bridge) return HS_OK;
    return HS_REFUSE(reader, reader->cavity,
                     "a cavity's conductivity depends on the way that heat crosses it; give a `bridge`, or "
                     "domain.cavity_axis = \"x\" or \"y\"");
}
