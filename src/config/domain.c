// Reads the units, and the domain with its grid.
#include "config/reader.h"

#include <glib.h>
#include <math.h>

// Reads the name of a unit. µm and µs, with the micro sign or the Greek letter, are accepted for um and us. The message
// for an unknown unit suggests no correction, because units with similar spellings have very different sizes.
hs_status hs_read_unit(hs_reader *reader, hs_node *node, const char *const *names, int *index) {
    if (node && node->kind == HS_NODE_TEXT) {
        if (hs_names_find_any_case(HS_NAMES("\u00b5m", "\u03bcm"), node->text) >= 0) node->text = "um";
        if (hs_names_find_any_case(HS_NAMES("\u00b5s", "\u03bcs"), node->text) >= 0) node->text = "us";
        if (hs_names_find_any_case(HS_NAMES("°C", "degC"), node->text) >= 0) node->text = "C";
        if (hs_names_find_any_case(names, node->text) < 0)
            return HS_REFUSE(reader, node, "unknown unit \"%.100s\"%s%s", node->text, hs_names_suggest(names, "").text,
                             g_utf8_validate(node->text, -1, NULL) ? "" : ". This file is not UTF-8; save it as that");
    }
    return hs_read_option(reader, node, names, index);
}

hs_status hs_read_units(hs_reader *reader, hs_node *group) {
    static const char *const times[] = {"s", "ms", "us", "ns", "min", "h", "d", NULL};
    static const double seconds[] = {1, 1e-3, 1e-6, 1e-9, 60, 3600, 86400};
    static const char *const scales[] = {"C", "K", NULL};
    static const double zeros[] = {-273.15, 0};
    int length = 0, time = 0, scale = 0;
    HS_TRY(hs_read_group(reader, group, HS_NAMES("length", "time", "temperature"), NULL));
    HS_TRY(hs_read_unit(reader, hs_node_find(group, "length"), hs_length_names, &length));
    HS_TRY(hs_read_unit(reader, hs_node_find(group, "time"), times, &time));
    HS_TRY(hs_read_unit(reader, hs_node_find(group, "temperature"), scales, &scale));
    reader->problem->units = (hs_units){hs_length_names[length], times[time],   scales[scale],
                                        hs_length_sizes[length], seconds[time], zeros[scale]};
    return HS_OK;
}

hs_status hs_read_dimensions(hs_reader *reader, hs_node *domain) {
    HS_TRY(hs_read_group(reader, domain,
                         HS_NAMES("size", "origin", "cells", "cell_size", "lines", "refine", "accuracy", "max_cells",
                                  "geometry", "thickness", "periodic", "symmetry", "material", "cavity_axis"),
                         hs_node_find(domain, "size") ? HS_NAMES("material") : NULL));
    const hs_node *size = hs_node_find(domain, "size");
    if (!size) {
        const hs_node *origin = hs_node_find(domain, "origin");
        reader->problem->domain.dimensions = hs_read_dimensions_of_regions(reader);
        if (!hs_node_find(reader->root, "regions")) return HS_REFUSE(reader, domain, "the setting `size` is missing");
        return origin ? HS_REFUSE(reader, origin, "needs `size`; without that, the domain is the box round the solid")
                      : HS_OK;
    }
    if (size->kind != HS_NODE_LIST || size->count < 2 || size->count > 3)
        return HS_REFUSE(reader, size, "must be a list of two numbers for 2D, or three for 3D (decimals take a point)");
    reader->problem->domain.dimensions = size->count;
    return HS_OK;
}

static hs_status read_extent(hs_reader *reader, hs_node *group, hs_domain *domain) {
    const double unit = reader->problem->units.length;
    hs_node *origin = hs_node_find(group, "origin"), *thickness = hs_node_find(group, "thickness");
    hs_node *geometry = hs_node_find(group, "geometry");
    int is_axisymmetric = 0;
    HS_TRY(hs_read_option(reader, geometry, HS_NAMES("planar", "axisymmetric"), &is_axisymmetric));
    domain->axisymmetric = is_axisymmetric;
    if (domain->axisymmetric && domain->dimensions == 3)
        return HS_REFUSE(reader, geometry, "an axisymmetric model is 2D: its size is [radius, length]");
    if (thickness && (domain->axisymmetric || domain->dimensions == 3))
        return HS_REFUSE(reader, thickness, "only a planar 2D model has a thickness; this one is %s",
                         domain->axisymmetric ? "axisymmetric" : "3D");

    if (domain->dimensions == 2) domain->size[2] = 1;
    HS_TRY(hs_read_numbers(reader, hs_node_find(group, "size"), domain->dimensions, HS_POSITIVE, unit, domain->size));
    HS_TRY(hs_read_number(reader, thickness, HS_POSITIVE, unit, &domain->size[2]));
    HS_TRY(hs_read_position(reader, origin, domain->dimensions, domain->low));
    if (domain->axisymmetric && domain->low[0] < 0)
        return HS_REFUSE(reader, origin, "x is the radius of an axisymmetric model, and cannot be negative");
    for (int axis = 0; axis < domain->dimensions && domain->size[axis] > 0; axis++) {
        const double high = domain->low[axis] + domain->size[axis];
        if (!isfinite(high) || high == domain->low[axis])
            return HS_REFUSE(reader, origin, "is too far from zero for a domain of this size");
    }
    return HS_OK;
}

static hs_status read_cells(hs_reader *reader, hs_node *cells, hs_domain *domain) {
    if (cells->kind == HS_NODE_LIST && cells->count != domain->dimensions && domain->size[0] == 0)
        return HS_REFUSE(reader, cells, "has %d numbers, but the regions' shapes are %s", cells->count,
                         domain->dimensions == 3 ? "3D" : "2D; z = [low, high] beside a flat shape makes it 3D");
    if (cells->kind == HS_NODE_LIST && cells->count != domain->dimensions)
        return HS_REFUSE(reader, cells, "needs %d numbers, as `size` has, but has %d", domain->dimensions,
                         cells->count);
    HS_TRY(hs_read_check_list_length(reader, cells, domain->dimensions));
    domain->cells[2] = 1;
    int64_t *count = domain->cells;
    HS_EACH_CHILD(item, cells) {
        HS_TRY(hs_read_count(reader, item, HS_MAX_AXIS_CELLS, count++));
    }
    return HS_OK;
}

static hs_status read_grading(hs_reader *reader, hs_node *group, hs_domain *domain) {
    const double unit = reader->problem->units.length;
    HS_TRY(hs_read_group(reader, group, HS_NAMES("min", "max", "growth"), HS_NAMES("min")));
    hs_node *max = hs_node_find(group, "max"), *growth = hs_node_find(group, "growth");
    domain->min_cell[2] = domain->size[2];
    HS_TRY(
        hs_read_per_axis(reader, hs_node_find(group, "min"), domain->dimensions, HS_POSITIVE, unit, domain->min_cell));
    for (int axis = 0; axis < 3; axis++) domain->max_cell[axis] = domain->min_cell[axis];
    HS_TRY(hs_read_per_axis(reader, max, domain->dimensions, HS_POSITIVE, unit, domain->max_cell));
    for (int axis = 0; axis < domain->dimensions; axis++)
        if (domain->max_cell[axis] < domain->min_cell[axis])
            return HS_REFUSE(reader, max, "is %g along %c; it must be at least `min`, which is %g",
                             hs_units_from_si(domain->max_cell[axis], unit), "xyz"[axis],
                             hs_units_from_si(domain->min_cell[axis], unit));
    HS_TRY(hs_read_number(reader, growth, HS_ANY_SIGN, 1, &domain->growth));
    if (domain->growth < 1) return HS_REFUSE(reader, growth, "is %g; it must be at least 1", domain->growth);
    return HS_OK;
}

static hs_status read_grid(hs_reader *reader, hs_node *group, hs_domain *domain) {
    hs_node *grid = NULL, *refine = hs_node_find(group, "refine");
    domain->growth = 1.2;
    HS_TRY(hs_read_grid_choice(reader, group, domain));
    if (domain->is_chosen) return HS_OK;
    HS_TRY(hs_read_one_of(reader, group, HS_NAMES("cells", "cell_size", "lines"), &grid));
    HS_TRY(hs_node_find(group, "cells")   ? read_cells(reader, grid, domain)
           : hs_node_find(group, "lines") ? hs_read_grid_lines(reader, grid, domain)
                                          : read_grading(reader, grid, domain));
    int64_t splits = 1;
    HS_TRY(hs_read_count(reader, refine, HS_MAX_AXIS_CELLS, &splits));
    domain->refine = (int)splits;
    if (splits == 1) hs_read_omit_from_physics(refine);
    return hs_read_check_cell_count(reader, group);
}

hs_status hs_read_check_cell_count(hs_reader *reader, const hs_node *group) {
    const hs_domain *domain = &reader->problem->domain;
    const hs_node *cause = hs_node_find(group, domain->refine > 1 ? "refine"
                                               : domain->cells[0] ? "cells"
                                                                  : "cell_size");
    for (int axis = 0; cause && !domain->lines[0].count && axis < domain->dimensions; axis++) {
        const double fewest =
            domain->cells[0] ? (double)domain->cells[axis] : domain->size[axis] / domain->max_cell[axis];
        if (fewest * domain->refine > HS_MAX_AXIS_CELLS)
            return HS_REFUSE(reader, cause, "this makes %.15g cells along %c; the limit is %d",
                             ceil(fewest) * domain->refine, "xyz"[axis], HS_MAX_AXIS_CELLS);
    }
    return HS_OK;
}

static hs_status read_periodic_axis(hs_reader *reader, hs_node *node, hs_domain *domain) {
    int axis = 0;
    HS_TRY(hs_read_keyword(reader, node, HS_NAMES("x", "y", "z"), &axis));
    if (axis >= domain->dimensions) return HS_REFUSE(reader, node, "z cannot be periodic: a 2D model has only x and y");
    if (axis == 0 && domain->axisymmetric)
        return HS_REFUSE(reader, node, "x is the radius of an axisymmetric model, and cannot be periodic");
    domain->periodic[axis] = true;
    return HS_OK;
}

static hs_status read_mirror(hs_reader *reader, hs_node *node, hs_domain *domain) {
    int side = 0;
    HS_TRY(hs_read_keyword(reader, node, HS_NAMES("xmin", "xmax", "ymin", "ymax", "zmin", "zmax"), &side));
    const char *name = hs_names_of_places[side];
    if (domain->axisymmetric && side / 2 != 1)
        return HS_REFUSE(reader, node, "%s cannot be a mirror plane: those of an axisymmetric model are ymin and ymax",
                         name);
    if (side / 2 >= domain->dimensions)
        return HS_REFUSE(reader, node, "%s cannot be a mirror plane: a 2D model has only x and y", name);
    if (domain->periodic[side / 2])
        return HS_REFUSE(reader, node, "%s cannot be a mirror plane, since %c is periodic", name, name[0]);
    domain->mirrors[side] = true;
    return HS_OK;
}

hs_status hs_read_domain(hs_reader *reader, hs_node *group) {
    hs_domain *domain = &reader->problem->domain;
    domain->origin = group->origin;
    domain->material = HS_VOID;
    HS_TRY(read_extent(reader, group, domain));
    HS_TRY(read_grid(reader, group, domain));
    HS_EACH_WORD(word, hs_node_find(group, "periodic")) HS_TRY(read_periodic_axis(reader, word, domain));
    HS_EACH_WORD(word, hs_node_find(group, "symmetry")) HS_TRY(read_mirror(reader, word, domain));
    return hs_read_material_use(reader, hs_node_find(group, "material"), &domain->material);
}
