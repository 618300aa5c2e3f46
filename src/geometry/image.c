// The opaque pixels of one colour in a picture.
#include "geometry/shape.h"

static bool inside(const void *settings, hs_shape_query *query) {
    const uint16_t *pixel = hs_picture_at(query->picture, query->point);
    return hs_pixel_color(pixel) == *(const uint32_t *)settings && hs_pixel_is_opaque(pixel);
}

const hs_shape_type hs_image_shape = {
    .settings = {{"file", .kind = HS_SETTING_PICTURE}, {"color", .kind = HS_SETTING_COLOR}},
    .size = sizeof(uint32_t),
    .inside = inside,
    .why_empty = "no solid cell has exactly its color, or later regions cover it; check the color, or move it down the "
                 "list",
};
