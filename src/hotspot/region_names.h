// Turns the names of HotSpot's blocks into names of regions, and back.
//
// A block's name may be any word. One that cannot name a region gets the prefix "block__", and each of its bytes that
// is not a letter or a digit becomes _ and two hexadecimal digits: "core0.alu" is "block__core0_2Ealu". So does one
// that starts with either prefix. A repeated name ends in _00 and a count.
#pragma once

#include "base/memory.h"
#include "base/phrase.h"

// The regions that are not blocks start with this.
#define HS_PACKAGE_PREFIX "package__"

// `layer` is negative without a layer file. `namesakes` counts the layer's earlier blocks of the same name.
hs_status hs_region_name_of_block(const char *block, int layer, int namesakes, const hs_origin *origin, hs_pool *pool,
                                  const char **region, hs_error *error);
// Gives the name that HotSpot's steady file has, or without `with_layer` that of its trace.
hs_phrase hs_block_name_of_region(const char *region, bool with_layer);
// Whether a region is a whole layer of a layer file.
bool hs_is_region_of_layer_file(const char *region);
