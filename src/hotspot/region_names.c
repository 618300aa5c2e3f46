#include "hotspot/region_names.h"

#include "problem/names.h"

#include <glib.h>
#include <string.h>

#define ESCAPED_PREFIX "block__"
#define LAYER_PREFIX "layer_"

hs_status hs_region_name_of_block(const char *block, int layer, int namesakes, const hs_origin *origin, hs_pool *pool,
                                  const char **region, hs_error *error) {
    const hs_phrase whole =
        layer < 0 ? hs_phrase_format("%s", block) : hs_phrase_format(LAYER_PREFIX "%d_%s", layer, block);
    hs_phrase name = whole;
    if (namesakes || hs_name_check(whole.text, NULL, error) != HS_OK || g_str_has_prefix(whole.text, ESCAPED_PREFIX) ||
        g_str_has_prefix(whole.text, HS_PACKAGE_PREFIX)) {
        name = hs_phrase_format(ESCAPED_PREFIX);
        for (const char *byte = whole.text; *byte; byte++)
            hs_phrase_append(&name, g_ascii_isalnum(*byte) ? "%c" : "_%02X", (unsigned char)*byte);
        if (namesakes) hs_phrase_append(&name, "_00%d", namesakes);
    }
    if (strlen(name.text) > HS_MAX_NAME)
        return HS_REJECT(error, origin,
                         "the name \"%.100s\" is too long: that of its region would have over %d characters", block,
                         HS_MAX_NAME);
    *region = hs_pool_print(pool, "%s", name.text);
    return *region ? HS_OK : HS_OUT_OF_MEMORY(error);
}

hs_phrase hs_block_name_of_region(const char *region, bool with_layer) {
    hs_phrase name = {""};
    const bool is_escaped = g_str_has_prefix(region, ESCAPED_PREFIX);
    for (const char *at = region + (is_escaped ? strlen(ESCAPED_PREFIX) : 0); *at; at++) {
        int byte = (unsigned char)*at;
        if (is_escaped && byte == '_' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2])) {
            byte = 16 * g_ascii_xdigit_value(at[1]) + g_ascii_xdigit_value(at[2]);
            at += 2;
        }
        if (!byte) break;
        hs_phrase_append(&name, "%c", byte);
    }
    const char *end = g_str_has_prefix(name.text, LAYER_PREFIX) ? strchr(name.text + strlen(LAYER_PREFIX), '_') : NULL;
    return end && !with_layer ? hs_phrase_format("%s", end + 1) : name;
}

bool hs_is_region_of_layer_file(const char *region) {
    return g_str_has_prefix(region, HS_PACKAGE_PREFIX LAYER_PREFIX);
}
