// What a ray meets: its stretches in each zone, and the boundary at each surface. The mesh asks the same questions.
#include "io/model_picture/painter.h"
#include "io/section.h"
#include "mesh/boundary_choice.h"

// An end of a ray lies on a side of the domain if the ray would leave by that side.
static void close_end(const hs_painter *painter, const hs_ray *ray, hs_stretch *stretch, int end) {
    double point[3];
    hs_ray_point(ray, end, point);
    stretch->ends[end].t = end;
    stretch->ends[end].beyond = stretch->zone;
    for (int axis = 0; axis < 3; axis++) {
        const double outwards = end ? ray->step[axis] : -ray->step[axis];
        const double side = outwards > 0 ? painter->domain.to[axis] : painter->domain.from[axis];
        if (outwards == 0 || fabs(point[axis] - side) > hs_tolerance(&painter->problem->domain, axis)) continue;
        stretch->ends[end].beyond = HS_OUTSIDE;
        stretch->ends[end].normal[axis] = copysign(1, outwards);
        return;
    }
}

hs_status hs_painter_cast(hs_painter *painter, const hs_ray *ray) {
    const hs_caster *caster = &painter->caster;
    HS_TRY(hs_cast(&painter->caster, ray));
    HS_LIST_RESERVE(painter->stretches, caster->changes.count + 1, painter->error);
    painter->stretches.count = caster->changes.count + 1;
    hs_stretch *stretch = painter->stretches.items;
    *stretch = (hs_stretch){.zone = caster->start};
    close_end(painter, ray, stretch, 0);
    for (int64_t i = 0; i < caster->changes.count; i++, stretch++) {
        const hs_change *change = &caster->changes.items[i];
        stretch[1] = (hs_stretch){.zone = change->after};
        stretch[0].ends[1].t = stretch[1].ends[0].t = change->t;
        stretch[0].ends[1].beyond = change->after;
        stretch[1].ends[0].beyond = change->before;
        for (int axis = 0; axis < 3; axis++) {
            stretch[0].ends[1].normal[axis] = change->normal[axis];
            stretch[1].ends[0].normal[axis] = -change->normal[axis];
        }
    }
    close_end(painter, ray, stretch, 1);
    return HS_OK;
}

hs_status hs_painter_cast_across(hs_painter *painter, const hs_bounds *window, int normal, int side, double share,
                                 hs_ray *ray) {
    const double off_seams = 3.1622e-7; // so that no edge of a drawing is likely to run along the ray
    const int along = hs_side_axis(normal, side), across = hs_side_axis(normal, !side);
    *ray = (hs_ray){{window->from[0], window->from[1], window->from[2]}, {0}};
    ray->from[across] += (share + off_seams) * (window->to[across] - window->from[across]);
    ray->step[along] = window->to[along] - window->from[along];
    return hs_painter_cast(painter, ray);
}

static hs_status boundary_at(hs_painter *painter, const hs_surface_point *at, int *boundary) {
    HS_TRY(hs_boundary_before(&painter->caster, at, painter->problem->boundary_count, boundary));
    if (*boundary == painter->problem->boundary_count) *boundary = HS_INSULATED; // though a beam enters by it
    painter->shows_insulated |= *boundary == HS_INSULATED;
    return HS_OK;
}

hs_status hs_painter_boundary(hs_painter *painter, const hs_ray *ray, const hs_stretch *stretch, int end,
                              int *boundary) {
    const hs_domain *domain = &painter->problem->domain;
    const int32_t beyond = stretch->ends[end].beyond;
    *boundary = HS_NO_SURFACE;
    if (hs_painter_material(painter, stretch->zone) == HS_VOID || hs_painter_material(painter, beyond) != HS_VOID)
        return HS_OK;
    hs_surface_point at = {
        .side = HS_UNSET, .beyond = hs_zone_owner(painter->model->mesh->zones, beyond), .zone = stretch->zone};
    hs_ray_point(ray, stretch->ends[end].t, at.point);
    for (int axis = 0; axis < 3; axis++) {
        at.normal[axis] = stretch->ends[end].normal[axis];
        if (beyond == HS_OUTSIDE && at.normal[axis] != 0) at.side = 2 * axis + (at.normal[axis] > 0);
    }
    const bool is_axis = at.side == 0 && domain->axisymmetric && domain->low[0] == 0;
    *boundary = HS_SEAM;
    if (is_axis || (at.side != HS_UNSET && (domain->periodic[at.side / 2] || domain->mirrors[at.side]))) return HS_OK;
    return boundary_at(painter, &at, boundary);
}

hs_status hs_painter_face(hs_painter *painter, int32_t zone, int side, int *boundary) {
    return boundary_at(painter, &(hs_surface_point){.normal[2] = side % 2 ? 1 : -1, .side = side, .zone = zone},
                       boundary);
}
