#include "cli/coupler_report.h"

#include "cli/error_report.h"
#include "io/model_description.h"
#include "mesh/view_factors.h"
#include "report/error_json.h"

#include <stdio.h>

// Returns the area of the boundaries that lead to a node or to a stream, in m².
static double area_of(const hs_model *model, const void *fluid) {
    double area = 0;
    for (int i = 0; i < model->problem->boundary_count; i++) {
        const hs_boundary *boundary = &model->problem->boundaries[i];
        if (boundary->node == fluid || boundary->stream == fluid) area += model->mesh->surfaces[i].area;
    }
    return area;
}

static int segments_of(const hs_model *model, int stream) {
    return model->coupling.first_segments[stream + 1] - model->coupling.first_segments[stream];
}

static const char *kind_of(const hs_controller *controller) {
    if (controller->gain == 0) return "on-off";
    return (const char *[]){"P", "PI", "PD",
                            "PID"}[(controller->integral_time > 0) + 2 * (controller->derivative_time > 0)];
}

static const char *sensor_of(const hs_problem *problem, const hs_controller *controller) {
    return controller->node ? controller->node->name : problem->probes[controller->probe].name;
}

// What a boundary in an enclosure sees.
typedef struct {
    int elements;
    double open; // the share of its view that is not in the enclosure
} boundary_view;

static boundary_view view_of(const hs_model *model, int boundary) {
    const hs_view_factors *factors = model->coupling.factors;
    boundary_view view = {0, 0};
    for (const hs_view_element *element = factors->elements; element < factors->elements + factors->count; element++)
        if (element->boundary == boundary)
            view.elements++, view.open += element->open / model->mesh->surfaces[boundary].area;
    return view;
}

static void print_nodes(const hs_model *model) {
    const hs_problem *problem = model->problem;
    for (int i = 0; i < problem->node_count; i++) {
        const hs_lumped_node *node = &problem->nodes[i];
        printf("%-10s %s: %g J/K, on %g %s² of surface", i ? "" : "Nodes", node->name, node->capacity,
               area_of(model, node) / pow(problem->units.length, 2), problem->units.length_name);
        if (node->conductance > 0)
            printf(", %g K/W to %s", 1 / node->conductance, node->to ? node->to->name : "its ambient");
        putchar('\n');
    }
}

void hs_couplers_print(const hs_model *model) {
    const hs_problem *problem = model->problem;
    const hs_units *units = &problem->units;
    print_nodes(model);
    for (int i = 0; i < problem->stream_count; i++) {
        const hs_stream *stream = &problem->streams[i];
        printf("%-10s %s: %g %s long in %d segments, on %g %s² of surface; %g W/K at the start\n", i ? "" : "Streams",
               stream->name, stream->length / units->length, units->length_name, segments_of(model, i),
               area_of(model, stream) / pow(units->length, 2), units->length_name,
               hs_value_at(&stream->flow, NULL, 0) * stream->specific_heat);
    }
    for (int i = 0, shown = 0; i < problem->boundary_count; i++) {
        if (!problem->boundaries[i].enclosure) continue;
        const boundary_view view = view_of(model, i);
        printf("%-10s %s: %d elements, which see %.4g%% enclosure and %.4g%% surroundings\n",
               shown++ ? "" : "Enclosure", problem->boundaries[i].name, view.elements, 100 * (1 - view.open),
               100 * view.open);
    }
    for (int i = 0; i < problem->controller_count; i++) {
        const hs_controller *controller = &problem->controllers[i];
        printf("%-10s %s: %s, %s %s", i ? "" : "Control", controller->name, kind_of(controller),
               controller->cooling ? "cooling" : "heating", sensor_of(problem, controller));
        if (!problem->time.steady) printf(" every %g %s", controller->period / units->time, units->time_name);
        putchar('\n');
    }
}

json_t *hs_couplers_json_add(json_t *root, const hs_model *model) {
    const hs_problem *problem = model->problem;
    json_t *nodes = json_object(), *streams = json_object(), *controllers = json_object(), *enclosures = json_object();
    for (const hs_lumped_node *node = problem->nodes; node < problem->nodes + problem->node_count; node++)
        nodes = hs_json_set(nodes, node->name,
                            json_pack("{sf sf}", "capacity", node->capacity, "area", area_of(model, node)));
    for (int i = 0; i < problem->stream_count; i++) {
        const hs_stream *stream = &problem->streams[i];
        streams = hs_json_set(streams, stream->name,
                              json_pack("{sf si sf}", "length", stream->length / problem->units.length, "segments",
                                        segments_of(model, i), "area", area_of(model, stream)));
    }
    for (const hs_controller *each = problem->controllers; each < problem->controllers + problem->controller_count;
         each++)
        controllers = hs_json_set(controllers, each->name,
                                  json_pack("{ss ss}", "kind", kind_of(each), "sensor", sensor_of(problem, each)));
    for (int i = 0; i < problem->boundary_count; i++) {
        if (!problem->boundaries[i].enclosure) continue;
        const boundary_view view = view_of(model, i);
        enclosures = hs_json_set(enclosures, problem->boundaries[i].name,
                                 json_pack("{si sf}", "elements", view.elements, "open_share", view.open));
    }
    root = hs_json_set(hs_json_set(root, "nodes", nodes), "streams", streams);
    return hs_json_set(hs_json_set(root, "controllers", controllers), "enclosures", enclosures);
}

// ---- The summary.

hs_phrase hs_reading_format(const hs_simulation *simulation, int reading) {
    const hs_problem *problem = simulation->setup.problem;
    const double *errors = hs_errors_of(simulation), *error = NULL;
    const char *units = problem->readings.items[reading].units;
    for (int64_t i = 0; errors && i < problem->estimated_readings.count; i++)
        if (problem->estimated_readings.items[i] == reading) error = errors + hs_reading_quantities(problem) + i;
    const hs_phrase value = hs_value_format(simulation->measures.readings[reading], error);
    if (units && strcmp(units, "1") == 0) return value;
    if (units && strcmp(units, "W/(m^2 K)") == 0) units = "W/(m² K)";
    return hs_phrase_format("%s %s", value.text, units ? units : hs_degrees_symbol(problem->units.temperature_name));
}

static void print_controller(const hs_simulation *simulation, const hs_controller *controller) {
    const hs_problem *problem = simulation->setup.problem;
    printf("  %-22s output %.4g", controller->name, simulation->measures.readings[controller->reading]);
    for (const hs_source *source = problem->sources; source < problem->sources + problem->source_count; source++)
        if (source->control == controller && isfinite(simulation->measures.readings[source->reading]))
            printf("; %s gives %s", source->name, hs_reading_format(simulation, source->reading).text);
    putchar('\n');
}

void hs_readings_print(const hs_simulation *simulation) {
    const hs_problem *problem = simulation->setup.problem;
    if (problem->node_count) puts("\nNodes");
    for (const hs_lumped_node *node = problem->nodes; node < problem->nodes + problem->node_count; node++)
        printf("  %-22s %s\n", node->name, hs_reading_format(simulation, node->reading).text);
    if (problem->stream_count) puts("\nStreams");
    for (const hs_stream *stream = problem->streams; stream < problem->streams + problem->stream_count; stream++)
        printf("  %-22s leaves at %s, and takes up %s\n", stream->name,
               hs_reading_format(simulation, stream->reading).text,
               hs_reading_format(simulation, stream->reading + 1).text);
    if (problem->has_enclosure) puts("\nNet radiation absorbed");
    for (const hs_boundary *each = problem->boundaries; each < problem->boundaries + problem->boundary_count; each++)
        if (each->enclosure) printf("  %-22s %s\n", each->name, hs_reading_format(simulation, each->reading).text);
    if (problem->controller_count) puts("\nControllers");
    for (int i = 0; i < problem->controller_count; i++) print_controller(simulation, &problem->controllers[i]);
}
