#include "mesh/cut/strata.h"

hs_status hs_strata_list(hs_cutter *cutter, const hs_bit_group *group, hs_strata *strata) {
    *strata = (hs_strata){strata->items, 0, strata->capacity, cutter->mesh, group, .curvature = group->curvature};
    if (cutter->grid->axisymmetric && group->point[0] > 0) strata->curvature += group->normal[0] / group->point[0];
    for (int axis = 0; axis < cutter->grid->dimensions; axis++)
        strata->width += fabs(group->normal[axis]) * cutter->grid->widths[axis][group->cell[axis]];
    const double reach = 2 * strata->width;
    double ends[2][3];
    hs_strata_point(strata, -reach, ends[0]);
    hs_strata_point(strata, reach, ends[1]);
    const hs_ray ray = hs_ray_between(ends[0], ends[1]);
    HS_TRY(hs_cast_anywhere(&cutter->caster, &ray));
    hs_stratum next = {-reach, .zone = cutter->caster.start};
    for (int64_t i = 0; i <= cutter->caster.changes.count; i++) {
        const hs_change *change = i < cutter->caster.changes.count ? &cutter->caster.changes.items[i] : NULL;
        next.to = change ? (2 * change->t - 1) * reach : reach;
        next.material = hs_zone_material(cutter->zones, next.zone);
        strata->best = fmax(strata->best, hs_strata_conductivity(strata, next.material));
        HS_LIST_PUSH(*strata, next, cutter->error);
        if (change)
            next =
                (hs_stratum){next.to, 0, {change->normal[0], change->normal[1], change->normal[2]}, change->after, 0};
    }
    return HS_OK;
}

bool hs_strata_are_thin(const hs_strata *strata, hs_range layer, double cells) {
    if (layer.low <= 0 || layer.high >= strata->count) return false;
    const hs_stratum *first = &strata->items[layer.low], *next = &strata->items[layer.high];
    return next->from - first->from < (1 - 1e-6) * cells * strata->width &&
           hs_dot(first->normal, strata->group->normal) > HS_PARALLEL_STRATA &&
           hs_dot(next->normal, strata->group->normal) > HS_PARALLEL_STRATA;
}

hs_layer_walk hs_strata_walk(const hs_strata *strata, double from, double to, int32_t heated) {
    const int sign = to < from ? -1 : 1;
    hs_layer_walk walk = {1 + strata->curvature * from, sign * strata->curvature, .heated = heated};
    const hs_stratum *last = NULL;
    for (int64_t i = sign > 0 ? 0 : strata->count - 1; i >= 0 && i < strata->count; i += sign) {
        const hs_stratum *next = &strata->items[i];
        const double thickness = fmin(next->to, fmax(from, to)) - fmax(next->from, fmin(from, to));
        if (thickness < 0 || next->material == HS_VOID) continue;
        if (last) hs_layer_walk_past_contact(&walk, hs_contact_between(strata->mesh, last->material, next->material));
        if (thickness > 0)
            hs_layer_walk_through(&walk, strata->mesh, next->zone, thickness,
                                  hs_strata_conductivity(strata, next->material));
        last = next;
    }
    return walk;
}
