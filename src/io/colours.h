// Colour maps, for the preview and the viewer. Colours are 0xAARRGGBB.
#pragma once

#include <stdint.h>

enum { HS_COLOUR_MAPS = 4, HS_COLOUR_LEVELS = 256 };
enum { HS_LIT_COLOUR_MAP = 3 }; // it has no black, on which light and shade would not show
// Void cells are pale blue, which is unlike every colour of the first map.
#define HS_VOID_COLOUR 0xffdde5ecU

const char *hs_colours_name(int map);
// Fills in the map's colours, in order from the lowest value to the highest.
void hs_colours_fill(int map, uint32_t colours[HS_COLOUR_LEVELS]);
// Returns an opaque colour between two others.
uint32_t hs_colours_mix(uint32_t first, uint32_t second, double share_of_second);
// Widens the range of a field that is uniform, apart from rounding errors or differences of at most `noise`, so that
// the field is drawn in the middle colour. Any other range is left unchanged.
void hs_colours_widen(double *low, double *high, double noise);
