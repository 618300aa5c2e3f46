// Heated coats. A poor conductor that is thinner than a cell would own the outermost cells of a surface, whose centres
// lie far beyond it, and its heat would have to cross that whole depth. So if it is heated it owns none. Its heat goes
// to the cells of its host, and each patch is told how far that heat raises the surface above them.
#include "mesh/cut/strata.h"

static const double CONTRAST = 3; // the least ratio of a host's conductivity to its coat's

typedef struct {
    hs_range layers;      // among the strata; empty if there is no such coat
    int host;             // the material under it
    hs_layer_walk inward; // from its surface to the host
} heated_coat;

// Follows the strata from a void to a host. A coat whose contact resists more than it does is a foil, which takes cells
// for itself.
static heated_coat coat_from(const hs_strata *strata, int64_t outside, int sign) {
    const hs_stratum *items = strata->items;
    const heated_coat none = {.host = HS_VOID};
    int64_t host = outside + sign;
    for (double best = 0;; host += sign) {
        if (host < 0 || host == strata->count || items[host].material == HS_VOID) return none;
        const double conductivity = hs_strata_conductivity(strata, items[host].material);
        if (best > 0 && conductivity > CONTRAST * best) break;
        best = fmax(best, conductivity);
    }
    const hs_range layers = {hs_min(outside, host) + 1, hs_max(outside, host)};
    if (!hs_strata_are_thin(strata, layers, 2)) return none;
    const double faces[2] = {items[layers.low].from, items[layers.high].from};
    const hs_layer_walk inward = hs_strata_walk(strata, faces[sign < 0], faces[sign > 0], HS_UNSET);
    const double contact = hs_contact_between(strata->mesh, items[host - sign].material, items[host].material);
    if (inward.heated == HS_UNSET || 2 * contact > inward.resistance) return none;
    return (heated_coat){layers, items[host].material, inward};
}

// Finds the heated coat on which a group lies.
static hs_status find_coat(hs_cutter *cutter, const hs_bit_group *group, hs_strata *strata, heated_coat *coat) {
    HS_TRY(hs_strata_list(cutter, group, strata));
    const double slack = 1e-3 * strata->width;
    for (int64_t i = 0; i < strata->count; i++) {
        for (int sign = -1; sign <= 1 && strata->items[i].material == HS_VOID; sign += 2) {
            *coat = coat_from(strata, i, sign);
            if (coat->host != HS_VOID && strata->items[coat->layers.low].from < slack &&
                strata->items[coat->layers.high].from > -slack)
                return HS_OK;
        }
    }
    *coat = (heated_coat){.host = HS_VOID};
    return HS_OK;
}

// Spares the rays in most models.
static bool may_be_heated_coat(const hs_cutter *cutter, const hs_bit_group *group, int material) {
    const hs_problem *problem = cutter->mesh->problem;
    const double own = hs_normal_conductivity(cutter->mesh, material, group->normal);
    bool has_host = false, has_source = false;
    for (int i = 0; i < problem->material_count; i++)
        has_host |= hs_normal_conductivity(cutter->mesh, i, group->normal) > CONTRAST * own;
    for (int i = 0; has_host && i < problem->source_count; i++) has_source |= !problem->sources[i].gaussian.axes;
    return has_source;
}

// Heat capacity that depends on temperature cannot be held by another material, so such a coat keeps its cells.
static bool can_be_held(const hs_cutter *cutter, const hs_strata *strata, const heated_coat *coat) {
    bool can = true;
    for (int64_t i = coat->layers.low; i < coat->layers.high; i++)
        can &= hs_has_constant_capacity(cutter, strata->items[i].material);
    return can || cutter->mesh->problem->time.steady;
}

static bool has_part_of(const hs_cutter *cutter, const hs_record *record, int material) {
    HS_EACH_PART(part, cutter, record) {
        if (hs_part_material(cutter, part) == material) return true;
    }
    return false;
}

static const hs_bit_group *larger_group(const hs_cutter *cutter, const hs_record *record, const hs_bit_group *largest) {
    HS_EACH_LINKED(group, cutter->groups, record ? record->first_group : HS_NONE) {
        if (!largest || group->area > (1 + 1e-6) * largest->area) largest = group; // round-off must not break a tie
    }
    return largest;
}

// A sliver may have no bits of its own, and then its neighbours' serve.
static const hs_bit_group *largest_group(const hs_cutter *cutter, const hs_record *record) {
    const hs_bit_group *largest = larger_group(cutter, record, NULL);
    for (int side = 0; record->first_group == HS_NONE && side < 2 * cutter->grid->dimensions; side++) {
        int steps[3] = {0};
        steps[side / 2] = side % 2 ? 1 : -1;
        largest = larger_group(cutter, hs_record_near(cutter, record, steps), largest);
    }
    return largest;
}

hs_status hs_cut_take_from_coat(hs_cutter *cutter, hs_record *record) {
    const hs_bit_group *largest = record->is_mixed ? largest_group(cutter, record) : NULL;
    if (!largest || !(may_be_heated_coat(cutter, largest, largest->inner) ||
                      (largest->outer != HS_VOID && may_be_heated_coat(cutter, largest, largest->outer))))
        return HS_OK;
    HS_SCOPED(hs_strata_free) hs_strata strata = {0};
    heated_coat coat;
    HS_TRY(find_coat(cutter, largest, &strata, &coat));
    if (!hs_strata_are_thin(&strata, coat.layers, 1) || !can_be_held(cutter, &strata, &coat)) return HS_OK;
    bool is_of_coat = false;
    for (int64_t i = coat.layers.low; i < coat.layers.high; i++)
        is_of_coat |= strata.items[i].material == record->material;
    if (is_of_coat && has_part_of(cutter, record, coat.host))
        record->material = (int16_t)coat.host;
    else if (is_of_coat && has_part_of(cutter, record, HS_VOID))
        record->material = HS_VOID;
    else if (record->material != coat.host)
        return HS_OK;
    record->is_on_coat = true;
    record->host = (int16_t)coat.host;
    return HS_OK;
}

// Where a coat is a little thicker than a cell, some of its surface still goes to its host.
hs_status hs_cut_find_coat(hs_cutter *cutter, const hs_bit_group *group, int *host, hs_layer_walk *inward) {
    HS_SCOPED(hs_strata_free) hs_strata strata = {0};
    heated_coat coat = {.host = HS_VOID};
    if (may_be_heated_coat(cutter, group, group->inner)) HS_TRY(find_coat(cutter, group, &strata, &coat));
    *host = coat.host;
    *inward = coat.inward;
    return HS_OK;
}
