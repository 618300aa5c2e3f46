#include "mesh/plane_shares.h"

#include "mesh/cut_probes.h"
#include "mesh/patches.h"

enum { STRIPS = 16 };
// A Fibonacci lattice, whose points are evenly spread along each of its two axes.
enum { LATTICE_POINTS = 55, LATTICE_STRIDE = 34 };

// Returns the share of a box that lies between two positions along an axis.
static double share_between(const hs_mesh *mesh, const hs_bounds *box, int axis, double low, double high) {
    const double from = box->from[axis], to = box->to[axis], slack = hs_tolerance(&mesh->problem->domain, axis);
    if (from >= low - slack && to <= high + slack) return 1;
    low = fmax(low, from), high = fmin(high, to);
    if (high - low <= slack) return 0;
    return (high - low) / (to - from) * (axis == 0 && mesh->grid.axisymmetric ? (high + low) / (to + from) : 1);
}

// What reaches past a side of the domain has come round a periodic axis, and otherwise belongs with that side.
static double share_in_line(const hs_mesh *mesh, const hs_plane *plane, const hs_bounds *box, int axis) {
    const hs_domain *domain = &mesh->problem->domain;
    const double from = plane->within.from[axis], to = plane->within.to[axis], period = domain->size[axis];
    const bool from_side = from <= domain->low[axis] + hs_tolerance(domain, axis);
    const bool to_side = to >= domain->low[axis] + period - hs_tolerance(domain, axis);
    if (from_side && to_side) return 1;
    if (!domain->periodic[axis])
        return share_between(mesh, box, axis, from_side ? -INFINITY : from, to_side ? INFINITY : to);
    double share = 0;
    for (int image = -1; image <= 1; image++)
        share += share_between(mesh, box, axis, from + image * period, to + image * period);
    return fmin(share, 1);
}

static hs_plane_shares divide_box(const hs_mesh *mesh, const hs_plane *plane, const hs_bounds *box) {
    const double below = share_between(mesh, box, plane->axis, -INFINITY, plane->position);
    double in_line = 1;
    for (int axis = 0; axis < mesh->grid.dimensions; axis++) in_line *= share_in_line(mesh, plane, box, axis);
    return (hs_plane_shares){below, in_line, below * in_line};
}

// Whether all that is in a box has the same shares.
static bool is_undivided(hs_plane_shares shares) {
    return (shares.below == 0 || shares.below == 1) && (shares.in_line == 0 || shares.in_line == 1);
}

typedef struct {
    hs_plane_shares sums;
    double size, conduction;
} share_sums;

static void add_shares(share_sums *all, hs_plane_shares shares, double size, double conductivity) {
    all->sums.below += size * shares.below;
    all->sums.in_line += size * conductivity * shares.in_line;
    all->sums.both += size * conductivity * shares.both;
    all->size += size;
    all->conduction += size * conductivity;
}

static hs_plane_shares mean_shares(const share_sums *all) {
    return (hs_plane_shares){all->sums.below / all->size, all->sums.in_line / all->conduction,
                             all->sums.both / all->conduction};
}

// ---- Volumes.

// Moves the plane so that it meets a portion's origin where the holder sees that, if a periodic side lies between them.
static hs_plane plane_at_origin(const hs_mesh *mesh, hs_plane plane, hs_index holder, const hs_portion *portion) {
    const int64_t unwrapped = holder.at[plane.axis] + portion->from[plane.axis];
    const int periods = (unwrapped >= mesh->grid.cells[plane.axis]) - (unwrapped < 0);
    plane.position -= periods * mesh->problem->domain.size[plane.axis];
    return plane;
}

static hs_status divide_portion(hs_boxer *boxer, const hs_plane *plane, hs_zone_choice choice, const hs_cut_cell *cut,
                                const hs_portion *portion, hs_plane_shares *shares) {
    const hs_mesh *mesh = boxer->cutter.mesh;
    const hs_plane moved = plane_at_origin(mesh, *plane, hs_cell_index(&mesh->grid, cut->cell), portion);
    const hs_index origin = hs_portion_origin(mesh, cut, portion);
    const hs_bounds bounds = hs_bounds_of_cell(&mesh->grid, origin);
    *shares = divide_box(mesh, &moved, &bounds);
    if (is_undivided(*shares)) return HS_OK;
    hs_holding holding = {hs_cell_number(&mesh->grid, origin),       cut->cell, portion->volume, 1,
                          hs_zone_owner(mesh->zones, portion->zone), {0}};
    hs_cell_centre(&mesh->grid, origin, holding.anchor);
    HS_TRY(hs_boxer_find(boxer, choice, &holding, 1, STRIPS, HS_UNSET));
    share_sums all = {0};
    HS_EACH_BOX(box, boxer, holding.owner) add_shares(&all, divide_box(mesh, &moved, &box->box), box->volume, 1);
    if (all.size > 0) *shares = mean_shares(&all);
    return HS_OK;
}

hs_status hs_plane_divide_solid(hs_boxer *boxer, const hs_plane *plane, hs_zone_choice choice, hs_index cell,
                                hs_plane_shares *shares) {
    const hs_mesh *mesh = boxer->cutter.mesh;
    const hs_bounds bounds = hs_bounds_of_cell(&mesh->grid, cell);
    *shares = divide_box(mesh, plane, &bounds);
    const hs_cut_cell *cut = hs_cut_cell_at(mesh, hs_cell_number(&mesh->grid, cell));
    if (!cut) return HS_OK;
    share_sums all = {0};
    HS_EACH_PORTION(portion, mesh, cut) {
        bool is_chosen = false;
        HS_TRY(hs_zone_is_chosen(&boxer->cutter.caster, choice, portion->zone, &is_chosen));
        if (!is_chosen || portion->volume <= 0) continue;
        hs_plane_shares own;
        HS_TRY(divide_portion(boxer, plane, choice, cut, portion, &own));
        const hs_material *material = &mesh->problem->materials[hs_zone_material(mesh->zones, portion->zone)];
        add_shares(&all, own, portion->volume, material->conductivity[plane->axis]);
    }
    if (all.size > 0) *shares = mean_shares(&all);
    return HS_OK;
}

// ---- Surfaces.

static hs_plane_shares divide_flat(const hs_mesh *mesh, const hs_plane *plane, hs_bounds flat, const double normal[3]) {
    const int axis = plane->axis;
    const double outwards = 3 * normal[axis] * hs_tolerance(&mesh->problem->domain, axis);
    if (flat.from[axis] == flat.to[axis]) flat.from[axis] = flat.to[axis] += outwards;
    return divide_box(mesh, plane, &flat);
}

static hs_bounds window_around(const hs_grid *grid, hs_index cell, const double point[3], double cells) {
    hs_bounds window = {0};
    for (int axis = 0; axis < grid->dimensions; axis++) {
        window.from[axis] = point[axis] - cells / 2 * grid->widths[axis][cell.at[axis]];
        window.to[axis] = point[axis] + cells / 2 * grid->widths[axis][cell.at[axis]];
    }
    return window;
}

// Returns one of a lattice of rays that cross a window along an axis, and reach a little beyond it.
static hs_ray lattice_ray(const hs_bounds *window, int along, int number) {
    const int places[2] = {number, number * LATTICE_STRIDE % LATTICE_POINTS};
    hs_ray ray = {0};
    for (int axis = 0, across = 0; axis < 3; axis++) {
        const double size = window->to[axis] - window->from[axis];
        ray.from[axis] = window->from[axis] + size * (axis == along ? -0.1 : (places[across++] + 0.5) / LATTICE_POINTS);
        ray.step[axis] = axis == along ? 1.2 * size : 0;
    }
    return ray;
}

// Adds the points in a window at which the surface has the patch's boundary, and faces its way.
static hs_status add_surface_in(hs_caster *caster, const hs_plane *plane, const hs_patch *patch,
                                const hs_bounds *window, share_sums *all) {
    const hs_mesh *mesh = caster->mesh;
    const double *normal = mesh->cuts.patches.items[patch->cut].normal;
    int along = 0;
    for (int axis = 1; axis < mesh->grid.dimensions; axis++)
        if (fabs(normal[axis]) * (window->to[axis] - window->from[axis]) >
            fabs(normal[along]) * (window->to[along] - window->from[along]))
            along = axis;
    for (int number = 0; number < LATTICE_POINTS; number++) {
        const hs_ray ray = lattice_ray(window, along, number);
        HS_TRY(hs_cast_anywhere(caster, &ray));
        const bool enters = normal[along] < 0;
        for (int64_t i = 0; i < caster->changes.count; i++) {
            const hs_change change = caster->changes.items[i];
            if (hs_zone_material(mesh->zones, enters ? change.before : change.after) != HS_VOID ||
                hs_zone_material(mesh->zones, enters ? change.after : change.before) == HS_VOID)
                continue;
            double point[3];
            hs_fit_point found;
            hs_ray_point(&ray, change.t, point);
            HS_TRY(hs_point_beside(caster, &change, point, enters, &found));
            if ((found.boundary == HS_UNSET ? mesh->problem->boundary_count : found.boundary) != patch->boundary)
                continue;
            add_shares(all, divide_flat(mesh, plane, hs_bounds_between(point, point), found.normal), 1, 1);
        }
    }
    return HS_OK;
}

// A cut patch stands for the surface of its boundary within half a cell of its foot, or failing that a little further.
static hs_status divide_cut_patch(hs_caster *caster, const hs_plane *plane, const hs_patch *patch, hs_index cell,
                                  hs_plane_shares *shares) {
    const hs_mesh *mesh = caster->mesh;
    const hs_cut_patch *cut = &mesh->cuts.patches.items[patch->cut];
    const hs_bounds reach = window_around(&mesh->grid, cell, cut->foot, 1.2 * HS_PLANE_REACH);
    *shares = divide_box(mesh, plane, &reach);
    if (is_undivided(*shares)) return HS_OK;
    share_sums all = {0};
    for (int cells = 1; cells <= HS_PLANE_REACH && all.size == 0; cells++) {
        const hs_bounds window = window_around(&mesh->grid, cell, cut->foot, cells);
        HS_TRY(add_surface_in(caster, plane, patch, &window, &all));
    }
    *shares = all.size > 0 ? mean_shares(&all)
                           : divide_flat(mesh, plane, hs_bounds_between(cut->foot, cut->foot), cut->normal);
    return HS_OK;
}

hs_status hs_plane_divide_patch(hs_boxer *boxer, const hs_plane *plane, const hs_patch *patch, hs_index cell,
                                hs_plane_shares *shares) {
    const hs_mesh *mesh = boxer->cutter.mesh;
    if (patch->side == HS_CUT_SIDE) return divide_cut_patch(&boxer->cutter.caster, plane, patch, cell, shares);
    const int axis = patch->side / 2;
    if (axis >= mesh->grid.dimensions)
        return hs_plane_divide_solid(boxer, plane, (hs_zone_choice){HS_UNSET, patch->side, patch->boundary}, cell,
                                     shares);
    const hs_cut_patch geometry = hs_patch_geometry(mesh, patch, cell);
    hs_bounds face = hs_bounds_of_cell(&mesh->grid, cell);
    face.from[axis] = face.to[axis] = geometry.foot[axis];
    *shares = divide_flat(mesh, plane, face, geometry.normal);
    return HS_OK;
}
