// The legend: each material, contact, boundary, source and stream by name, with the figures most worth checking.
#include "io/model_description.h"
#include "io/model_picture/painter.h"

#include <string.h>

enum { ROW = 18, KEY_WIDTH = 26, KEY_HEIGHT = 12, INDENT = 34, MOST_ROWS = 16 };

typedef struct {
    hs_painter *painter;
    cairo_t *cairo;
    int left, y; // y is the middle of the next row
} legend;

static void add_heading(legend *l, const char *heading) {
    l->y += ROW / 2;
    hs_canvas_colour(l->cairo, HS_INK);
    cairo_select_font_face(l->cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_BOLD);
    hs_canvas_label(l->cairo, l->left, l->y, 0, "%s", heading);
    cairo_select_font_face(l->cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    l->y += ROW + 2;
}

// The remark follows the name. It goes on to a new row wherever the words up to its next comma have no room.
static void add_row(legend *l, const char *name, const char *remark) {
    const double room = HS_LEGEND_WIDTH - INDENT - 16;
    const hs_phrase shown = hs_canvas_fit(l->cairo, name, room);
    double used = hs_canvas_text_width(l->cairo, shown.text) + 10;
    hs_canvas_colour(l->cairo, HS_INK);
    hs_canvas_label(l->cairo, l->left + INDENT, l->y, 0, "%s", shown.text);
    hs_canvas_colour(l->cairo, 0x6c6c6c);
    while (*remark) {
        const char *comma = strstr(remark, ", ");
        const int length = (int)(comma ? comma + 2 - remark : (ptrdiff_t)strlen(remark));
        const hs_phrase words = hs_phrase_format("%.*s", length, remark);
        if (used + hs_canvas_text_width(l->cairo, words.text) > room) used = 0, l->y += ROW - 3;
        hs_canvas_label(l->cairo, l->left + INDENT + used, l->y, 0, "%s", words.text);
        used += hs_canvas_text_width(l->cairo, words.text);
        remark += length;
    }
    l->y += ROW;
}

static void add_key(const legend *l, uint32_t colour, int height) {
    const int top = l->y - height / 2;
    hs_canvas_colour(l->cairo, colour);
    cairo_rectangle(l->cairo, l->left, top, KEY_WIDTH, height);
    cairo_fill(l->cairo);
}

static void add_rest(legend *l, int count) {
    if (count > MOST_ROWS) add_row(l, hs_phrase_format("and %d more", count - MOST_ROWS).text, "");
}

// All the cavities of one kind share a row.
static void add_cavities(legend *l, hs_cavity_kind kind) {
    const hs_problem *problem = l->painter->problem;
    double lowest = INFINITY, highest = 0;
    int count = 0, last = 0;
    for (int i = 0; i < problem->cavities.count; i++) {
        const hs_material *material = &problem->materials[problem->cavities.items[i].material];
        if (material->cavity != kind) continue;
        lowest = fmin(lowest, material->conductivity[0]), highest = fmax(highest, material->conductivity[0]);
        count++, last = problem->cavities.items[i].material;
    }
    if (!count) return;
    add_key(l, hs_material_colour(problem, last), KEY_HEIGHT);
    add_row(l, kind == HS_CAVITY ? "cavity" : "ventilated_cavity",
            (count == 1 ? hs_phrase_format("%.4g W/(m K)", lowest)
                        : hs_phrase_format("%d spaces, %.3g to %.3g W/(m K)", count, lowest, highest))
                .text);
}

static void add_materials(legend *l) {
    const hs_problem *problem = l->painter->problem;
    add_heading(l, "Materials");
    int solids = 0;
    for (int i = 0; i < problem->material_count; i++) {
        const hs_material *material = &problem->materials[i];
        if (material->cavity || ++solids > MOST_ROWS) continue;
        const double *k = material->conductivity;
        const bool is_3d = problem->domain.dimensions == 3;
        hs_phrase remark = hs_phrase_format("%.4g", k[0]);
        for (int axis = 1; axis < 2 + is_3d && (k[1] != k[0] || (is_3d && k[2] != k[0])); axis++)
            hs_phrase_append(&remark, ", %.4g", k[axis]);
        hs_phrase_append(&remark, problem->has_watts ? " W/(m K)" : " m²/s");
        if (hs_conductivity_varies(material))
            hs_phrase_append(&remark, " at %g %s", problem->nominal,
                             hs_degrees_symbol(problem->units.temperature_name));
        add_key(l, hs_material_colour(problem, i), KEY_HEIGHT);
        add_row(l, material->name, remark.text);
    }
    add_rest(l, solids);
    add_cavities(l, HS_CAVITY);
    add_cavities(l, HS_VENTILATED_CAVITY);
    for (int i = 0; i < hs_min(problem->contact_count, MOST_ROWS); i++) {
        const hs_contact *contact = &problem->contacts[i];
        add_key(l, HS_INK, 3);
        add_row(l,
                hs_phrase_format("%.200s to %.200s", problem->materials[contact->between[0]].name,
                                 problem->materials[contact->between[1]].name)
                    .text,
                hs_phrase_format("contact of %.4g m² K/W", contact->resistance).text);
    }
    add_rest(l, problem->contact_count);
}

static void append_value(hs_phrase *phrase, const char *setting, const hs_value *value, const char *unit) {
    if (value->kind == HS_VALUE_ABSENT) return;
    hs_phrase_append(phrase, "%s%s ", *phrase->text ? ", " : "", setting);
    if (value->kind == HS_VALUE_CONSTANT)
        hs_phrase_append(phrase, "%.5g%s%s", value->constant, *unit ? " " : "", unit);
    else
        hs_phrase_append(phrase, "varies");
}

static hs_phrase describe_boundary(const hs_problem *problem, const hs_boundary *boundary) {
    static const char *const settings[] = {HS_BOUNDARY_LAW_SETTINGS};
    hs_phrase remark = {""};
    for (int law = 0; law < HS_BOUNDARY_LAWS; law++)
        append_value(&remark, settings[law], &boundary->values[law],
                     law == HS_LAW_flux         ? "W/m²"
                     : law == HS_LAW_convection ? "W/(m² K)"
                                                : "");
    const char *degrees = hs_degrees_symbol(problem->units.temperature_name);
    if (hs_boundary_has_fluid(boundary))
        hs_phrase_append(&remark, ", to %s", boundary->node ? boundary->node->name : boundary->stream->name);
    else
        append_value(&remark, boundary->held ? "temperature" : "ambient", &boundary->values[HS_FAR_TEMPERATURE],
                     degrees);
    append_value(&remark, "radiant temperature", &boundary->values[HS_RADIANT_TEMPERATURE], degrees);
    if (boundary->enclosure) hs_phrase_append(&remark, ", in the enclosure");
    if (boundary->control) hs_phrase_append(&remark, ", controlled by %s", boundary->control->name);
    return *remark.text ? remark : hs_phrase_format("insulated");
}

static void add_boundaries(legend *l) {
    const hs_problem *problem = l->painter->problem;
    const hs_domain *domain = &problem->domain;
    add_heading(l, "Boundaries");
    for (int i = 0; i < hs_min(problem->boundary_count, MOST_ROWS); i++) {
        const bool is_empty = l->painter->model->mesh->surfaces[i].faces == 0;
        add_key(l, hs_boundary_colour(i), 2 * HS_BAND);
        add_row(l, problem->boundaries[i].name,
                is_empty ? "has no surface" : describe_boundary(problem, &problem->boundaries[i]).text);
    }
    add_rest(l, problem->boundary_count);
    if (l->painter->shows_insulated) {
        add_key(l, hs_boundary_colour(HS_INSULATED), 1);
        add_row(l, "no boundary", "insulated");
    }
    bool has_mirror = false;
    for (int side = 0; side < HS_SIDES; side++) has_mirror |= domain->mirrors[side];
    hs_phrase seams = hs_phrase_format("%s", domain->axisymmetric && domain->low[0] == 0 ? "axis" : "");
    if (domain->periodic[0] || domain->periodic[1] || domain->periodic[2])
        hs_phrase_append(&seams, "%speriodic sides", *seams.text ? " and " : "");
    if (has_mirror) hs_phrase_append(&seams, "%smirror planes", *seams.text ? " and " : "");
    if (!*seams.text) return;
    add_key(l, hs_boundary_colour(HS_SEAM), 1);
    add_row(l, seams.text, "");
}

static hs_status add_hatched_key(const legend *l, int source) {
    enum { WIDTH = KEY_WIDTH * HS_OVERSAMPLING, HEIGHT = KEY_HEIGHT * HS_OVERSAMPLING };
    uint32_t colours[WIDTH * HEIGHT];
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        colours[i] = hs_hatching_colour(&(hs_hatching){1, {source}}, i % WIDTH, i / WIDTH, 0xfff0f0f0U);
    return hs_raster_show(l->painter, &(hs_raster){{WIDTH, HEIGHT}, colours}, l->left, l->y - KEY_HEIGHT / 2);
}

static hs_status add_sources(legend *l) {
    const hs_problem *problem = l->painter->problem;
    if (problem->source_count) add_heading(l, "Sources");
    for (int i = 0; i < hs_min(problem->source_count, MOST_ROWS); i++) {
        const hs_source *source = &problem->sources[i];
        hs_phrase remark = hs_phrase_format("%.4g W%s", l->painter->model->terms[i].energy / problem->time.end,
                                            problem->time.steady ? "" : " on average");
        if (source->profile.kind != HS_VALUE_ABSENT) hs_phrase_append(&remark, ", with a profile");
        if (source->gaussian.axes) {
            hs_phrase_append(&remark, ", ringed at 2σ");
            add_key(l, hs_source_colour(i), 2);
        } else {
            HS_TRY(add_hatched_key(l, i));
        }
        add_row(l, source->name, remark.text);
    }
    add_rest(l, problem->source_count);
    return HS_OK;
}

static void add_streams(legend *l) {
    const hs_problem *problem = l->painter->problem;
    if (problem->stream_count) add_heading(l, "Streams");
    for (int i = 0; i < hs_min(problem->stream_count, MOST_ROWS); i++) {
        hs_phrase remark = {""};
        append_value(&remark, "flow", &problem->streams[i].flow, "kg/s");
        append_value(&remark, "inlet", &problem->streams[i].inlet, hs_degrees_symbol(problem->units.temperature_name));
        add_key(l, HS_COOLANT, 2);
        add_row(l, problem->streams[i].name, remark.text);
    }
    add_rest(l, problem->stream_count);
}

static void add_probes(legend *l) {
    const int count = l->painter->problem->probe_count;
    if (!count) return;
    add_heading(l, "Probes");
    hs_probe_draw(l->cairo, (double[]){l->left + KEY_WIDTH / 2.0, l->y}, false);
    add_row(l, hs_phrase_format("%d probe%s", count, count == 1 ? "" : "s").text, "");
    if (!l->painter->shows_hidden_probe) return;
    hs_probe_draw(l->cairo, (double[]){l->left + KEY_WIDTH / 2.0, l->y}, true);
    add_row(l, "hidden, or off the section's plane", "");
}

hs_status hs_legend_draw(hs_painter *painter, int left, int top, int *bottom) {
    legend l = {painter, painter->cairo, left, top};
    add_materials(&l);
    add_boundaries(&l);
    HS_TRY(add_sources(&l));
    add_streams(&l);
    add_probes(&l);
    *bottom = l.y;
    return HS_OK;
}
