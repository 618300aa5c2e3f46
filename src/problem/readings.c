#include "problem/readings.h"

#include "problem/bridge.h"

// `index` may be null.
static hs_status add(hs_problem *problem, hs_coupler_reading reading, bool is_estimated, int *index, hs_error *error) {
    if (index) *index = (int)problem->readings.count;
    if (is_estimated) HS_LIST_PUSH(problem->estimated_readings, (int)problem->readings.count, error);
    HS_LIST_PUSH(problem->readings, reading, error);
    return HS_OK;
}

static hs_status add_network(hs_problem *problem, hs_error *error) {
    for (hs_lumped_node *node = problem->nodes; node < problem->nodes + problem->node_count; node++)
        HS_TRY(add(problem, (hs_coupler_reading){{"nodes", node->name}, "temperature", NULL}, true, &node->reading,
                   error));
    for (hs_stream *stream = problem->streams; stream < problem->streams + problem->stream_count; stream++) {
        const hs_coupler_reading outlet = {{"streams", stream->name, "outlet"}, "outlet temperature", NULL},
                                 flow = {{"streams", stream->name, "heat_flow"}, "heat flow into the stream", "W"};
        HS_TRY(add(problem, outlet, true, &stream->reading, error));
        HS_TRY(add(problem, flow, true, NULL, error));
    }
    for (hs_boundary *each = problem->boundaries; each < problem->boundaries + problem->boundary_count; each++) {
        const hs_coupler_reading absorbed = {{"boundaries", each->name, "radiation"}, "net radiation absorbed", "W"};
        if (each->enclosure) HS_TRY(add(problem, absorbed, true, &each->reading, error));
    }
    return HS_OK;
}

static hs_status add_energies(hs_problem *problem, hs_error *error) {
    static const hs_coupler_reading energies[1 + HS_LEDGER_ENTRIES] = {
        {{"energy", "stored_in_nodes"}, "heat stored in the nodes since time zero", "J"},
        [1 + HS_FROM_NODE_POWERS] = {{"energy", "node_powers"}, "heat from the nodes' powers since time zero", "J"},
        [1 + HS_INTO_STREAMS] = {{"energy", "into_streams"}, "heat carried off by streams since time zero", "J"},
        [1 + HS_INTO_SURROUNDINGS] = {
            {"energy", "into_surroundings"}, "heat lost by nodes and open enclosures since time zero", "J"}};
    for (int i = 0; i <= HS_LEDGER_ENTRIES; i++)
        HS_TRY(add(problem, energies[i], false, i ? NULL : &problem->energy_reading, error));
    return HS_OK;
}

static hs_status add_bridge(hs_problem *problem, hs_bridge *bridge, hs_error *error) {
    const char *units = hs_bridge_is_linear(problem) ? "W/(m K)" : "W/K";
    const hs_coupler_reading conductance = {{"bridge", "conductance"}, "thermal conductance", units},
                             excess = {{"bridge", hs_bridge_excess_name(problem)},
                                       "thermal transmittance of the bridge",
                                       units},
                             uf = {{"bridge", "uf"}, "thermal transmittance of the frame", "W/(m^2 K)"},
                             frsi = {{"bridge", "frsi"}, "temperature factor of the inner surface", "1"};
    HS_TRY(add(problem, conductance, true, &bridge->readings.conductance, error));
    if (bridge->flanking_count) HS_TRY(add(problem, excess, true, &bridge->readings.excess, error));
    if (bridge->frame_width > 0) HS_TRY(add(problem, uf, true, &bridge->readings.uf, error));
    HS_TRY(add(problem, frsi, true, &bridge->readings.frsi, error));
    for (int axis = 0; axis < problem->domain.dimensions; axis++) {
        const hs_coupler_reading place = {{"bridge", "coldest_at",
                                           axis == 0   ? "x"
                                           : axis == 1 ? "y"
                                                       : "z"},
                                          "coldest point of the inner surface",
                                          problem->units.length_name};
        HS_TRY(add(problem, place, false, axis ? NULL : &bridge->readings.coldest_at, error));
    }
    for (int i = 0; i < bridge->flanking_count; i++) {
        const hs_coupler_reading u = {{"bridge", "u", hs_pool_print(&problem->pool, "%d", i)},
                                      "thermal transmittance of a flanking element",
                                      "W/(m^2 K)"};
        if (!u.keys[2]) return HS_OUT_OF_MEMORY(error);
        HS_TRY(add(problem, u, false, i ? NULL : &bridge->readings.u, error));
    }
    return HS_OK;
}

// The power that holds a target is the answer of a steady run, so its error is estimated.
hs_status hs_readings_list(hs_problem *problem, hs_error *error) {
    if (problem->bridge) return add_bridge(problem, problem->bridge, error); // it has no source and no coupler
    HS_TRY(add_network(problem, error));
    for (hs_controller *each = problem->controllers; each < problem->controllers + problem->controller_count; each++)
        HS_TRY(add(problem, (hs_coupler_reading){{"controllers", each->name, "output"}, "controller output", "1"},
                   false, &each->reading, error));
    for (hs_source *each = problem->sources; each < problem->sources + problem->source_count; each++)
        HS_TRY(add(problem, (hs_coupler_reading){{"sources", each->name, "power"}, "power", "W"},
                   each->control && problem->time.steady, &each->reading, error));
    return hs_has_network(problem) ? add_energies(problem, error) : HS_OK;
}

hs_phrase hs_reading_series(const hs_coupler_reading *reading) {
    const char *const *keys = reading->keys;
    return hs_phrase_format("%s/%s%s%s", keys[0], keys[1], keys[2] ? "/" : "", keys[2] ? keys[2] : "");
}
