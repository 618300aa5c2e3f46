// Parses text into a tree of settings. This is the only file that uses libconfig.
#include "config/tree.h"

#include <glib.h>
#include <libconfig.h>
#include <locale.h>
#include <string.h>

static hs_status convert(const config_setting_t *setting, const hs_text_source *source, hs_pool *pool, hs_node **result,
                         hs_error *error) {
    hs_node *node = NULL;
    HS_POOL_NEW(pool, node, 1, error);
    *result = node;
    node->from_override = source->override_key != NULL;
    node->origin = (hs_origin){source->file, node->from_override ? 0 : (int)config_setting_source_line(setting), NULL};
    if (config_setting_name(setting)) {
        node->key = hs_pool_print(pool, "%s", config_setting_name(setting) + strlen(HS_KEY_PREFIX));
        if (!node->key) return HS_OUT_OF_MEMORY(error);
    }
    switch (config_setting_type(setting)) {
    case CONFIG_TYPE_FLOAT:
        node->kind = HS_NODE_NUMBER;
        node->number = config_setting_get_float(setting);
        return HS_OK;
    case CONFIG_TYPE_BOOL:
        node->kind = HS_NODE_BOOLEAN;
        node->number = config_setting_get_bool(setting);
        return HS_OK;
    case CONFIG_TYPE_STRING:
        node->kind = HS_NODE_TEXT;
        node->text = hs_pool_print(pool, "%s", config_setting_get_string(setting));
        return node->text ? HS_OK : HS_OUT_OF_MEMORY(error);
    default: // the filter leaves no integers or arrays
        node->kind = config_setting_is_group(setting) ? HS_NODE_GROUP : HS_NODE_LIST;
    }
    for (int i = 0; i < config_setting_length(setting); i++) {
        hs_node *child = NULL;
        HS_TRY(convert(config_setting_get_elem(setting, (unsigned)i), source, pool, &child, error));
        hs_node_append(node, child);
    }
    return HS_OK;
}

// libconfig does not say which setting it stopped at, so the message quotes the line.
static hs_status reject_syntax(const config_t *config, const char *text, const hs_text_source *source,
                               hs_error *error) {
    if (source->override_key)
        return HS_REJECT(error, (&(hs_origin){source->file, 0, source->override_key}), "%s", config_error_text(config));
    hs_origin origin = {source->file, 1, NULL};
    for (; origin.line < config_error_line(config); origin.line++) {
        const char *line_end = strpbrk(text, "\r\n");
        if (line_end && strncmp(line_end, "\r\n", 2) == 0) line_end++;
        if (!line_end || !line_end[1]) break;
        text = line_end + 1;
    }
    text += strspn(text, " \t");
    const size_t length = strcspn(text, "\r\n");
    return HS_REJECT(error, &origin, "%s in: %.*s", config_error_text(config), length < 200 ? (int)length : 200, text);
}

// libconfig crashes when an allocation fails, so its needs are estimated first. Each value follows one of the
// characters "=(,", and is stored both by libconfig and in our tree.
static hs_status check_memory(const char *filtered, const hs_text_source *source, hs_error *error) {
    enum { VALUE_BYTES = 256 };
    double needed = 0;
    for (; *filtered; filtered++) needed += strchr("=(,", *filtered) ? VALUE_BYTES : 2;
    const double available = hs_memory_available();
    if (needed <= available) return HS_OK;
    return HS_REJECT(error, &(hs_origin){.file = source->file},
                     "reading this config needs %s of memory, where %s is available; move long tables to CSV files",
                     hs_size_format(needed).text, hs_size_format(available).text);
}

hs_status hs_tree_parse(const char *text, const hs_text_source *source, hs_pool *pool, hs_node **root,
                        hs_error *error) {
    g_autofree char *filtered = NULL;
    HS_TRY(hs_text_filter(text, source, &filtered, error));
    HS_TRY(check_memory(filtered, source, error));
    HS_SCOPED(config_destroy) config_t config;
    config_init(&config);
    const locale_t locale = uselocale((locale_t)0); // libconfig leaves the thread in the process's locale
    const bool is_valid = config_read_string(&config, filtered);
    uselocale(locale);
    if (!is_valid) return reject_syntax(&config, text, source, error);
    return convert(config_root_setting(&config), source, pool, root, error);
}
