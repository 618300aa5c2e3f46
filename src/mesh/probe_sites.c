#include "mesh/probe_sites.h"

// The one or two cells along an axis that a position touches, and its offset from each centre in half widths.
typedef struct {
    int count;
    int64_t cells[2];
    double offsets[2];
} touched_cells;

static touched_cells touch_axis(const hs_mesh *mesh, int axis, double position) {
    const hs_grid *grid = &mesh->grid;
    if (axis >= grid->dimensions) return (touched_cells){.count = 1};
    const double tolerance = hs_tolerance(&mesh->problem->domain, axis);
    const hs_range cells = hs_cells_touching(grid, axis, position - tolerance, position + tolerance);
    if (cells.low >= cells.high) return (touched_cells){0};

    const int64_t cell = cells.low;
    const double from_centre = position - grid->centres[axis][cell], half = grid->widths[axis][cell] / 2;
    if (fabs(from_centre) < half - tolerance) return (touched_cells){1, {cell}, {from_centre / half}};
    const double sign = from_centre > 0 ? 1 : -1;
    const int64_t beyond = hs_neighbour_index(grid, cell, 2 * axis + (sign > 0));
    return (touched_cells){beyond < 0 ? 1 : 2, {cell, beyond}, {sign, -sign}};
}

static int site_material(const hs_mesh *mesh, const hs_probe_site *site, int index) {
    return hs_material_at(mesh, hs_cell_number(&mesh->grid, site->cells[index].cell));
}

// Lists the touching cells that the probe may read. Returns whether the point touches any solid cell at all, even one
// that is not of the probe's material.
static bool find_cells(const hs_mesh *mesh, const hs_probe *probe, hs_probe_site *site) {
    touched_cells axes[3];
    for (int axis = 0; axis < 3; axis++) axes[axis] = touch_axis(mesh, axis, probe->at[axis]);
    bool any_solid = false;
    for (int corner = 0; corner < 8; corner++) {
        bool touched = true;
        for (int axis = 0; axis < 3; axis++) {
            const int which = corner >> axis & 1;
            touched &= which < axes[axis].count;
            site->cells[site->count].cell.at[axis] = axes[axis].cells[which];
            site->cells[site->count].offset[axis] = axes[axis].offsets[which];
        }
        const int material = touched ? site_material(mesh, site, site->count) : HS_VOID;
        if (material == HS_VOID) continue;
        any_solid = true;
        site->count += probe->material == HS_UNSET || material == probe->material;
    }
    return any_solid;
}

static hs_status reject_outside(const hs_mesh *mesh, const hs_probe *probe, hs_error *error) {
    const hs_problem *problem = mesh->problem;
    bool in_domain = true;
    double high[3];
    for (int axis = 0; axis < 3; axis++) {
        in_domain &= touch_axis(mesh, axis, probe->at[axis]).count > 0;
        high[axis] = problem->domain.low[axis] + problem->domain.size[axis];
    }
    if (in_domain)
        return HS_REJECT(error, &probe->origin,
                         "%s is outside the solid, in a void cell; move it into the solid or onto its surface, which "
                         "follows the cells' edges",
                         hs_position_format(problem, probe->at).text);
    return HS_REJECT(error, &probe->origin, "%s is outside the solid; the domain runs from %s to %s",
                     hs_position_format(problem, probe->at).text, hs_position_format(problem, problem->domain.low).text,
                     hs_position_format(problem, high).text);
}

static hs_status place_probe(const hs_mesh *mesh, const hs_probe *probe, hs_probe_site *site, hs_error *error) {
    const hs_problem *problem = mesh->problem;
    const int axis = mesh->slab.axis;
    if (!hs_range_has(mesh->slab.own, touch_axis(mesh, axis, probe->at[axis]).cells[0])) return HS_OK;
    if (!find_cells(mesh, probe, site)) return reject_outside(mesh, probe, error);
    if (!site->count)
        return HS_REJECT(error, &probe->origin, "%s touches no cell of %s; move it, or change its material",
                         hs_position_format(problem, probe->at).text, problem->materials[probe->material].name);
    for (int i = 0; i < site->count; i++) {
        for (int k = 0; k < i; k++) {
            const int first = site_material(mesh, site, k), second = site_material(mesh, site, i);
            if (hs_contact_resistance(problem->contacts, problem->contact_count, first, second) > 0)
                return HS_REJECT(error, &probe->origin,
                                 "%s lies on a contact, where the temperature has two values; choose a side with "
                                 "material = \"%s\" or material = \"%s\"",
                                 hs_position_format(problem, probe->at).text, problem->materials[first].name,
                                 problem->materials[second].name);
        }
    }
    return HS_OK;
}

hs_status hs_probe_sites_find(hs_mesh *mesh, hs_error *error) {
    HS_POOL_NEW(&mesh->pool, mesh->probes, mesh->problem->probe_count, error);
    for (int i = 0; i < mesh->problem->probe_count; i++)
        HS_TRY(place_probe(mesh, &mesh->problem->probes[i], &mesh->probes[i], error));
    return HS_OK;
}
