#include "report/bridge_json.h"

#include "problem/bridge.h"

static json_t *list_json(const double *numbers, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) list = hs_json_append(list, hs_json_number(numbers[i]));
    return list;
}

json_t *hs_bridge_json_add(json_t *summary, const hs_problem *problem, const double *readings) {
    const hs_bridge *bridge = problem->bridge;
    if (!bridge) return hs_json_set(summary, "bridge", json_null());
    const int count = bridge->flanking_count;
    summary = hs_json_set(
        summary, "bridge",
        json_pack("{so so so so so so}", "conductance", hs_json_number(readings[bridge->readings.conductance]),
                  hs_bridge_excess_name(problem), hs_json_number(count ? readings[bridge->readings.excess] : NAN), "uf",
                  hs_json_number(bridge->frame_width > 0 ? readings[bridge->readings.uf] : NAN), "u",
                  list_json(readings + bridge->readings.u, count), "frsi",
                  hs_json_number(readings[bridge->readings.frsi]), "coldest_at",
                  list_json(readings + bridge->readings.coldest_at, problem->domain.dimensions)));
    if (!json_is_object(json_object_get(summary, "error"))) return summary;
    const double exact[HS_MOST_FLANKING] = {0}; // each U comes from the true shapes, without a grid
    return hs_json_set_at(summary, (const char *[]){"error", "bridge", "u"}, 3, list_json(exact, count));
}
