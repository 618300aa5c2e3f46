// Pictures, and the pixel that lies at a point.
#pragma once

#include "base/grid.h"

// The caller owns the pixels, which come from malloc. Rows run from the top of the picture.
typedef struct {
    int64_t width, height;
    uint16_t (*pixels)[4]; // red, green, blue and opacity, each from 0 to 65535
} hs_picture;

// Returns the colour as 0xRRGGBB.
static inline uint32_t hs_pixel_color(const uint16_t pixel[4]) {
    uint32_t color = 0;
    for (int channel = 0; channel < 3; channel++) color = color << 8 | (pixel[channel] + 128U) / 257;
    return color;
}

static inline bool hs_pixel_is_opaque(const uint16_t pixel[4]) {
    return pixel[3] > UINT16_MAX / 2;
}

// A picture stretched over a rectangle, with its top at high y.
typedef struct {
    hs_picture picture;
    double low[2], size[2], tolerance[2];
} hs_placed_picture;

// A position on the line between two pixels takes the one at the higher coordinate.
static inline int64_t hs_pixel_along(const hs_placed_picture *placed, int axis, double position, int64_t pixels) {
    const double from_low = position - placed->low[axis] + placed->tolerance[axis];
    return hs_min((int64_t)(from_low / placed->size[axis] * (double)pixels), pixels - 1);
}

// The point must lie in the rectangle.
static inline const uint16_t *hs_picture_at(const hs_placed_picture *placed, const double point[3]) {
    const hs_picture *picture = &placed->picture;
    const int64_t line = picture->height - 1 - hs_pixel_along(placed, 1, point[1], picture->height);
    return picture->pixels[line * picture->width + hs_pixel_along(placed, 0, point[0], picture->width)];
}
