// Colour maps, for the preview and the viewer. Colours are 0xAARRGGBB.
#pragma once

#include <stdint.h>

enum { HS_COLOUR_MAPS = 3, HS_COLOUR_LEVELS = 256 };
// A pale blue, which the first map is far from.
#define HS_VOID_COLOUR 0xffdde5ecU

const char *hs_colours_name(int map);
// From the lowest value to the highest.
void hs_colours_fill(int map, uint32_t colours[HS_COLOUR_LEVELS]);
// A field that is even, but for rounding or for differences of at most `noise`, gets the middle colour.
void hs_colours_widen(double *low, double *high, double noise);
