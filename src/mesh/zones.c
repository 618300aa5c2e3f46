#include "mesh/zones.h"

hs_status hs_zones_start(const hs_problem *problem, hs_pool *pool, hs_zones *zones, hs_error *error) {
    const int regions = problem->region_count;
    HS_POOL_NEW(pool, zones->roles, regions + problem->boundary_count, error);
    HS_POOL_NEW(pool, zones->firsts, regions + problem->boundary_count, error);
    HS_POOL_NEW(pool, zones->cavity_firsts, HS_MOST_CAVITIES, error);
    HS_LIST_PUSH(zones->list, ((hs_zone){0, problem->domain.material, -1, -1, .next = 0}), error);
    for (int i = 0; i < regions; i++) {
        const hs_region *region = &problem->regions[i];
        HS_LIST_PUSH(zones->list, ((hs_zone){i + 1, region->material, i, -1, .next = 0}), error);
        zones->roles[i] = region->material == HS_UNSET ? HS_ITEM_MARKS : HS_ITEM_PAINTS;
        if (region->initial.kind != HS_VALUE_ABSENT) zones->roles[i] |= HS_ITEM_SHOWS_THROUGH;
    }
    for (int i = 0; i < problem->source_count; i++)
        if (problem->sources[i].region != HS_UNSET) zones->roles[problem->sources[i].region] |= HS_ITEM_SHOWS_THROUGH;
    for (int i = 0; i < problem->boundary_count && problem->domain.dimensions == 2; i++)
        if (problem->boundaries[i].sides[4] || problem->boundaries[i].sides[5])
            zones->roles[regions + i] = HS_ITEM_MARKS;
    return HS_OK;
}

static hs_status add_item(hs_zones *zones, int32_t item, int32_t *zone, hs_error *error) {
    int32_t found = zones->firsts[item];
    while (found && zones->list.items[found].parent != *zone) found = zones->list.items[found].next;
    if (!found) {
        const hs_zone parent = zones->list.items[*zone];
        HS_LIST_PUSH(zones->list, ((hs_zone){parent.owner, parent.material, item, *zone, .next = zones->firsts[item]}),
                     error);
        found = zones->firsts[item] = (int32_t)zones->list.count - 1;
    }
    *zone = found;
    return HS_OK;
}

hs_status hs_zones_find(hs_zones *zones, const int32_t *items, int64_t count, int32_t *zone, hs_error *error) {
    int64_t painter = count - 1;
    while (painter >= 0 && !(zones->roles[items[painter]] & HS_ITEM_PAINTS)) painter--;
    *zone = painter < 0 ? 0 : items[painter] + 1;
    for (int64_t i = 0; i < count; i++) {
        if (i == painter || (i + 1 < count && items[i] == items[i + 1])) continue;
        if (i > painter || zones->roles[items[i]] & HS_ITEM_SHOWS_THROUGH)
            HS_TRY(add_item(zones, items[i], zone, error));
    }
    return HS_OK;
}

hs_status hs_zones_enter_cavity(hs_zones *zones, const hs_cavities *cavities, int cavity, int32_t *zone,
                                hs_error *error) {
    int32_t found = zones->cavity_firsts[cavity];
    while (found && zones->list.items[found].plain != *zone) found = zones->list.items[found].next;
    if (!found) {
        hs_zone part = zones->list.items[*zone];
        part.material = cavities->items[cavity].material;
        part.next = zones->cavity_firsts[cavity];
        part.cavity = cavity + 1, part.plain = *zone;
        HS_LIST_PUSH(zones->list, part, error);
        found = zones->cavity_firsts[cavity] = (int32_t)zones->list.count - 1;
    }
    *zone = found;
    return HS_OK;
}
