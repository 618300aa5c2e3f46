// The picture's colours. Materials are pale, so that the strong colours of boundaries and sources stand out.
#include "io/model_picture/painter.h"

#include <glib.h>

// Beyond a list's end, hues follow each other by the golden angle. `swing` is half the range of a channel.
static uint32_t listed(const uint32_t *list, int count, int index, double middle, double swing) {
    uint32_t colour = 0xff000000U;
    if (index < count) return colour | list[index];
    for (int channel = 0; channel < 3; channel++)
        colour |= (uint32_t)(middle + swing * cos(2.39996 * index + 2 * M_PI / 3 * channel)) << 8 * channel;
    return colour;
}

// Cavities are nearly white, so that the solid parts of a frame stand out.
uint32_t hs_material_colour(const hs_problem *problem, int material) {
    static const uint32_t list[] = {0xc3ccd6, 0xf3dc9b, 0xb9deb0, 0xe9bcc6, 0xcbc0ea, 0xa9dde2, 0xd9bfa0, 0xe2e8a6};
    const hs_cavity_kind cavity = material < 0 ? HS_NO_CAVITY : problem->materials[material].cavity;
    if (cavity) return cavity == HS_CAVITY ? 0xfff4f4eeU : 0xffdcecffU;
    return listed(list, G_N_ELEMENTS(list), material, 205, 35);
}

uint32_t hs_boundary_colour(int boundary) {
    static const uint32_t list[] = {0x1f77d4, 0xf28000, 0x1fa045, 0x9348c9, 0x00b5c4, 0xe85fb8, 0x8c564b, 0xb5b800};
    if (boundary < 0) return boundary == HS_SEAM ? 0xffb4b4b4U : HS_INK;
    return listed(list, G_N_ELEMENTS(list), boundary, 125, 105);
}

uint32_t hs_source_colour(int source) {
    static const uint32_t list[] = {0xe01818, 0x6a0d5c, 0xa85400, 0xff2fa0};
    return listed(list, G_N_ELEMENTS(list), source, 90, 85);
}

hs_hatching hs_hatching_of(const hs_painter *painter, int32_t zone) {
    hs_hatching hatching = {0};
    for (int i = 0; i < painter->problem->source_count && hatching.count < HS_MOST_HATCHINGS; i++)
        if (hs_painter_is_heated(painter, i, zone)) hatching.sources[hatching.count++] = i;
    return hatching;
}

// The sources take turns at the two diagonals, and then lie between the earlier lines.
uint32_t hs_hatching_colour(const hs_hatching *hatching, int x, int y, uint32_t ground) {
    enum { PITCH = 10 * HS_OVERSAMPLING };
    for (int i = 0; i < hatching->count; i++) {
        const int source = hatching->sources[i];
        const int phase = x + (source % 2 ? PITCH - y % PITCH : y) + source / 2 * PITCH / 2;
        if (phase % PITCH <= HS_OVERSAMPLING) ground = hs_colours_mix(ground, hs_source_colour(source), 0.8);
    }
    return ground;
}

hs_status hs_raster_show(hs_painter *painter, const hs_raster *raster, int left, int top) {
    cairo_t *cairo = painter->cairo;
    cairo_surface_t *image = cairo_image_surface_create_for_data((unsigned char *)raster->colours, CAIRO_FORMAT_ARGB32,
                                                                 raster->size[0], raster->size[1], 4 * raster->size[0]);
    cairo_save(cairo);
    cairo_translate(cairo, left, top);
    cairo_scale(cairo, 1.0 / HS_OVERSAMPLING, 1.0 / HS_OVERSAMPLING);
    cairo_set_source_surface(cairo, image, 0, 0);
    cairo_rectangle(cairo, 0, 0, raster->size[0], raster->size[1]);
    cairo_fill(cairo);
    cairo_restore(cairo);
    cairo_surface_finish(image); // the page then takes a copy, so that the raster may be freed
    cairo_surface_destroy(image);
    return cairo_status(cairo) == CAIRO_STATUS_NO_MEMORY ? HS_OUT_OF_MEMORY(painter->error) : HS_OK;
}
