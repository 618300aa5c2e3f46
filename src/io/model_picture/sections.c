// Draws a section, or a face of a plate. A ray along each row of samples fills it. Those rays and the ones along the
// columns then mark each surface that they cross, so no layer is too thin to show.
#include "base/scoped.h"
#include "io/model_picture/painter.h"
#include "io/section.h"

enum { MARGIN = HS_BAND * HS_OVERSAMPLING }; // round the frame, for the boundaries on the domain's sides

// Dots are painted in this order. A band covers no solid.
typedef enum { BAND, EDGE, THIN_LAYER, SURFACE_OR_CONTACT, DOT_KINDS } dot_kind;

typedef struct {
    double at[2], radius; // in samples, from the window's lower left corner
    uint32_t colour;
    dot_kind kind;
} dot;

typedef struct {
    hs_painter *painter;
    const hs_panel *panel;
    int size[2]; // of the window, in samples
    hs_raster raster;
    bool *is_solid;
    HS_LIST(dot) dots;
    hs_pool pool;
} section_drawing;

static void release(section_drawing *drawing) {
    free(drawing->dots.items);
    hs_pool_free(&drawing->pool);
}

static int64_t sample_index(const section_drawing *drawing, int x, int y) {
    return (int64_t)(drawing->size[1] - 1 - y + MARGIN) * drawing->raster.size[0] + x + MARGIN;
}

static hs_status fill_stretch(section_drawing *drawing, const hs_stretch *stretch, int y) {
    hs_painter *painter = drawing->painter;
    uint32_t ground = hs_material_colour(painter->problem, hs_painter_material(painter, stretch->zone));
    hs_hatching hatching = {0};
    if (drawing->panel->kind == HS_PANEL_FACE) {
        int boundary = HS_INSULATED;
        HS_TRY(hs_painter_face(painter, stretch->zone, drawing->panel->side, &boundary));
        if (boundary != HS_INSULATED) ground = hs_boundary_colour(boundary);
    } else {
        hatching = hs_hatching_of(painter, stretch->zone);
    }
    const long end = lround(stretch->ends[1].t * drawing->size[0]);
    for (int x = (int)lround(stretch->ends[0].t * drawing->size[0]); x < end; x++) {
        drawing->raster.colours[sample_index(drawing, x, y)] =
            hs_hatching_colour(&hatching, x, drawing->size[1] - y, ground);
        drawing->is_solid[sample_index(drawing, x, y)] = true;
    }
    return HS_OK;
}

// `mark` is a dot at one end of a solid stretch, which runs along `side`.
static hs_status mark_end(section_drawing *drawing, const hs_ray *ray, const hs_stretch *stretch, int end, int side,
                          dot mark) {
    hs_painter *painter = drawing->painter;
    const int material = hs_painter_material(painter, stretch->zone);
    const int beyond = hs_painter_material(painter, stretch->ends[end].beyond);
    if (material == beyond) return HS_OK;
    int boundary = HS_NO_SURFACE;
    if (drawing->panel->kind == HS_PANEL_SECTION) HS_TRY(hs_painter_boundary(painter, ray, stretch, end, &boundary));
    const double slant = fabs(stretch->ends[end].normal[hs_side_axis(drawing->panel->frame.normal, side)]);
    const double thickness = (stretch->ends[1].t - stretch->ends[0].t) * drawing->size[side] * slant;
    const bool is_layer = hs_painter_material(painter, stretch->ends[!end].beyond) != material;
    if (boundary >= 0)
        HS_LIST_PUSH(drawing->dots, ((dot){{mark.at[0], mark.at[1]}, MARGIN - 1, hs_boundary_colour(boundary), BAND}),
                     painter->error);
    if (is_layer && slant > 0.5 && thickness < HS_OVERSAMPLING) {
        mark.kind = THIN_LAYER, mark.radius = 1.8;
        mark.colour = hs_colours_mix(hs_material_colour(painter->problem, material), HS_INK, 0.3);
    } else if (boundary != HS_NO_SURFACE) {
        mark.kind = SURFACE_OR_CONTACT, mark.colour = hs_boundary_colour(boundary);
    } else if (beyond != HS_VOID && hs_contact_between(painter->model->mesh, material, beyond) > 0) {
        mark.kind = SURFACE_OR_CONTACT, mark.radius = 3, mark.colour = HS_INK;
    }
    HS_LIST_PUSH(drawing->dots, mark, painter->error);
    return HS_OK;
}

static hs_status scan(section_drawing *drawing, int side, int line) {
    hs_painter *painter = drawing->painter;
    const hs_panel *panel = drawing->panel;
    hs_ray ray;
    HS_TRY(hs_painter_cast_across(painter, &panel->window, panel->frame.normal, side,
                                  (line + 0.5) / drawing->size[!side], &ray));
    for (int64_t i = 0; i < painter->stretches.count; i++) {
        const hs_stretch *stretch = &painter->stretches.items[i];
        if (hs_painter_material(painter, stretch->zone) == HS_VOID) continue;
        if (side == 0) HS_TRY(fill_stretch(drawing, stretch, line));
        for (int end = 0; end < 2; end++) {
            dot mark = {.radius = 1.1, .colour = 0xff707070U, .kind = EDGE};
            mark.at[side] = stretch->ends[end].t * drawing->size[side];
            mark.at[!side] = line + 0.5;
            HS_TRY(mark_end(drawing, &ray, stretch, end, side, mark));
        }
    }
    return HS_OK;
}

// Lines that crowd together fade, so that a fine grid tints the materials and does not hide them.
static void draw_grid_lines(section_drawing *drawing, int side) {
    const hs_grid *grid = &drawing->painter->model->mesh->grid;
    const hs_bounds *window = &drawing->panel->window;
    const int axis = hs_side_axis(drawing->panel->frame.normal, side);
    const double width = (window->to[axis] - window->from[axis]) / drawing->size[side];
    for (int line = 1; line < drawing->size[side]; line++) {
        const double from = window->from[axis] + (line - 0.5) * width;
        const int64_t cell = hs_cell_at(grid, axis, from);
        if (cell == hs_cell_at(grid, axis, from + width)) continue;
        const double strength = fmin(0.07 + 0.03 * grid->widths[axis][cell] / width, 0.3);
        for (int along = 0; along < drawing->size[!side]; along++) {
            const int64_t i = side ? sample_index(drawing, along, line) : sample_index(drawing, line, along);
            uint32_t *colour = &drawing->raster.colours[i];
            *colour = hs_colours_mix(*colour, HS_INK, drawing->is_solid[i] ? strength : strength / 2);
        }
    }
}

static void paint_dot(section_drawing *drawing, const dot *mark) {
    for (int y = (int)ceil(mark->at[1] - mark->radius - 0.5); y + 0.5 <= mark->at[1] + mark->radius; y++) {
        const double half = sqrt(fmax(pow(mark->radius, 2) - pow(y + 0.5 - mark->at[1], 2), 0));
        for (int x = (int)ceil(mark->at[0] - half - 0.5); x + 0.5 <= mark->at[0] + half; x++) {
            const int64_t i = sample_index(drawing, x, y);
            if (mark->kind != BAND || !drawing->is_solid[i]) drawing->raster.colours[i] = mark->colour;
        }
    }
}

hs_status hs_section_draw(hs_painter *painter, const hs_panel *panel) {
    HS_SCOPED(release) section_drawing drawing = {.painter = painter, .panel = panel};
    for (int side = 0; side < 2; side++) {
        drawing.size[side] = HS_OVERSAMPLING * panel->frame.size[side];
        drawing.raster.size[side] = drawing.size[side] + 2 * MARGIN;
    }
    const int samples = drawing.raster.size[0] * drawing.raster.size[1];
    HS_POOL_NEW(&drawing.pool, drawing.raster.colours, samples, painter->error);
    HS_POOL_NEW(&drawing.pool, drawing.is_solid, samples, painter->error);
    for (int i = 0; i < samples; i++) drawing.raster.colours[i] = HS_PAPER;
    for (int side = 0; side < 2; side++)
        for (int line = 0; line < drawing.size[!side]; line++) HS_TRY(scan(&drawing, side, line));
    for (int side = 0; side < 2 && panel->kind == HS_PANEL_SECTION; side++) draw_grid_lines(&drawing, side);
    for (dot_kind kind = BAND; kind < DOT_KINDS; kind++)
        for (int64_t i = 0; i < drawing.dots.count; i++)
            if (drawing.dots.items[i].kind == kind) paint_dot(&drawing, &drawing.dots.items[i]);
    return hs_raster_show(painter, &drawing.raster, panel->frame.left - HS_BAND, panel->frame.top - HS_BAND);
}
