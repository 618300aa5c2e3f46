// Follows a ray through the voids in straight *legs*, which the caster tests against the shapes.
//
// About an axis, a ray that passes it at a distance b has the radius r = sqrt(b² + s²), where s is the horizontal way
// from that nearest point. It is a hyperbola in the model's plane. A leg is a chord of it that turns by an angle a
// about the axis, and lies outside it by r a² / 12 on average, so the legs' ends are moved in by that much.
#include "mesh/view_factors/survey.h"

// A ray that has passed so many mirrors and periodic sides is lost, and the element's other rays share its energy.
enum { MOST_CROSSINGS = 10000 };
enum { LIFT = 8 };       // in tolerances: how far above the surface a ray starts
enum { FEW_SHAPES = 8 }; // with more, a ray starts with a short leg
enum { NO_SIDE = -1, INTO_BORE = HS_SIDES, OUT_OF_BORE };
// The tangents of the angle a. The first legs are short, for the sake of narrow gaps.
static const double FIRST_TURN = 1.0 / 64, MOST_TURN = 1.0 / 8;

typedef struct {
    const hs_domain *domain;
    double at[3];
    double direction[3]; // about an axis, the first is the speed of s
    double stride;       // the next leg's greatest length, or about an axis its turn
    double b, s;
    // The values of s at the domain's two radii. The inner is zero if the ray passes outside it.
    double inner, outer;
} ray_path;

typedef struct {
    double end[3];
    int side;       // at which it ends
    bool is_inside; // false in a bore that the domain leaves out
} ray_leg;

static ray_path start_path(const hs_mesh *mesh, const hs_view_origin *origin, const double direction[3]) {
    const hs_domain *domain = &mesh->problem->domain;
    ray_path path = {domain, .direction = {direction[0], direction[1], direction[2]}, .stride = INFINITY};
    for (int axis = 0; axis < domain->dimensions; axis++) {
        path.at[axis] = origin->point[axis] + LIFT * origin->normal[axis] * hs_tolerance(domain, axis);
        if (mesh->shapes.count > FEW_SHAPES) path.stride = hs_lesser(path.stride, domain->size[axis] / 4);
    }
    if (!domain->axisymmetric) return path;
    const double speed = hs_greater(sqrt(direction[0] * direction[0] + direction[2] * direction[2]), 1e-12);
    const double low = domain->low[0], high = low + domain->size[0];
    path.b = hs_greater(fabs(path.at[0] * direction[2]) / speed, hs_tolerance(domain, 0));
    path.s = path.at[0] * direction[0] / speed;
    path.inner = sqrt(hs_greater(low * low - path.b * path.b, 0));
    path.outer = sqrt(hs_greater(high * high - path.b * path.b, 0));
    path.direction[0] = speed;
    path.stride = FIRST_TURN;
    return path;
}

// Shortens a leg of this length to the side across an axis, if it reaches that. Returns its length.
static double stop_at_side(const ray_path *path, int axis, double length, ray_leg *leg) {
    const double speed = path->direction[axis];
    if (speed == 0) return length;
    const double plane = path->domain->low[axis] + (speed > 0 ? path->domain->size[axis] : 0);
    const double way = hs_greater((plane - path->at[axis]) / speed, 0);
    if (way < length) leg->side = 2 * axis + (speed > 0);
    return hs_lesser(way, length);
}

static ray_leg straight_leg(ray_path *path) {
    ray_leg leg = {.side = NO_SIDE, .is_inside = true};
    double length = path->stride;
    for (int axis = 0; axis < path->domain->dimensions; axis++) length = stop_at_side(path, axis, length, &leg);
    for (int axis = 0; axis < 3; axis++) leg.end[axis] = path->at[axis] + length * path->direction[axis];
    if (leg.side == NO_SIDE) path->stride *= 2;
    return leg;
}

static ray_leg curved_leg(ray_path *path) {
    const double b = path->b, s = path->s, turn = path->stride;
    ray_leg leg = {.side = 1, .is_inside = s < -path->inner || s >= path->inner};
    double end = path->outer;
    if (s < path->inner && path->inner > 0)
        end = leg.is_inside ? -path->inner : path->inner, leg.side = leg.is_inside ? INTO_BORE : OUT_OF_BORE;
    if (leg.is_inside && b * (s + b * turn) < end * (b - s * turn) && b > s * turn)
        end = b * (s + b * turn) / (b - s * turn), leg.side = NO_SIDE;
    const int planned = leg.side;
    const double length = stop_at_side(path, 1, hs_greater(end - s, 0) / path->direction[0], &leg);
    path->s = leg.side == planned ? hs_greater(end, s) : s + length * path->direction[0];
    leg.end[0] = sqrt(b * b + path->s * path->s);
    leg.end[1] = path->at[1] + length * path->direction[1];
    if (leg.side == NO_SIDE) {
        path->stride = hs_lesser(2 * turn, MOST_TURN);
        leg.end[0] *= 1 - (turn * turn + path->stride * path->stride) / 24;
    }
    leg.end[0] = hs_greater(leg.end[0], path->domain->low[0]);
    return leg;
}

// `entry` is the change by which the leg enters the domain, if it does; its normal is otherwise zero. Its `before` is
// kept up to date. Gives `owners` if the leg meets a solid.
static hs_status cast_leg(const hs_view_survey *survey, hs_caster *caster, const hs_ray *ray, hs_change *entry,
                          bool *has_ended, hs_view_owners *owners) {
    const hs_mesh *mesh = survey->mesh;
    if (mesh->shapes.count > FEW_SHAPES)
        HS_TRY(hs_shape_tree_find_along(&mesh->shapes, ray, &caster->near, caster->error));
    HS_TRY(hs_cast(caster, ray));
    entry->after = caster->start;
    const hs_change *change = entry;
    for (int64_t next = 0; hs_zone_material(mesh->zones, change->after) == HS_VOID; next++) {
        if (next == caster->changes.count) {
            *entry = (hs_change){.before = change->after};
            return HS_OK;
        }
        change = &caster->changes.items[next];
    }
    *has_ended = true;
    if (hs_dot(change->normal, change->normal) == 0) return HS_OK;
    const hs_surface_point at = hs_view_point_of(mesh, ray, change);
    return hs_view_owners_at(survey, caster, &at, owners);
}

static bool has_length(const hs_mesh *mesh, const hs_ray *ray) {
    return fabs(ray->step[0]) * mesh->per_tolerance[0] + fabs(ray->step[1]) * mesh->per_tolerance[1] +
               fabs(ray->step[2]) * mesh->per_tolerance[2] >
           4;
}

hs_status hs_view_trace(const hs_view_survey *survey, hs_caster *caster, const hs_view_origin *origin,
                        const double direction[3], hs_view_owners *owners) {
    const hs_domain *domain = &survey->mesh->problem->domain;
    // The caster never moves this focus. Among many shapes, each leg lists those along it.
    if (!caster->near.items) HS_TRY(hs_caster_focus(caster, &HS_UNBOUNDED));
    ray_path path = start_path(survey->mesh, origin, direction);
    hs_change entry = {.before = HS_OUTSIDE};
    bool has_ended = false;
    owners->is_open = false, owners->count = 0;
    for (int crossings = 0; crossings < MOST_CROSSINGS;) {
        const ray_leg leg = domain->axisymmetric ? curved_leg(&path) : straight_leg(&path);
        const hs_ray ray = hs_ray_between(path.at, leg.end);
        if (leg.is_inside && has_length(survey->mesh, &ray))
            HS_TRY(cast_leg(survey, caster, &ray, &entry, &has_ended, owners));
        if (has_ended) return HS_OK;
        memcpy(path.at, leg.end, sizeof path.at);
        if (leg.side == OUT_OF_BORE) entry = (hs_change){.normal[0] = 1, .before = HS_OUTSIDE};
        if (leg.side == NO_SIDE || leg.side >= INTO_BORE) continue;
        const int axis = leg.side / 2;
        crossings++;
        if (domain->mirrors[leg.side]) {
            path.direction[axis] = -path.direction[axis];
        } else if (domain->periodic[axis]) {
            const double sign = leg.side % 2 ? 1 : -1;
            path.at[axis] -= sign * domain->size[axis];
            entry = (hs_change){.before = entry.before};
            entry.normal[axis] = sign;
        } else {
            owners->is_open = true;
            return HS_OK;
        }
    }
    return HS_OK;
}
