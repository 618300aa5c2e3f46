#include "feed/coupler_labels.h"

#include <glib.h>

// A node may have no setting of its own. It is then known by a `to` that leads to none of the streams, which come
// later.
#define NODE "(?|nodes\\.(\\w+)\\.|(?:boundaries|nodes)\\.\\w+\\.to = \"(\\w+)\"(?![\\s\\S]*?^streams\\.\\1\\.))"

// Each item of a list whose name is found by the pattern, at the start of a line, has a reading. Temperatures come
// first.
static const struct {
    const char *list, *pattern;
    const char *member, *suffix; // of its series, and of its label
    const char *unit;            // null for a temperature
    double factor;
} READINGS[] = {
    {"nodes", NODE, "", "", NULL, 1},
    {"streams", "streams\\.(\\w+)\\.", "/outlet", " outlet", NULL, 1},
    {"streams", "streams\\.(\\w+)\\.", "/heat_flow", " takes up", "W", 1},
    {"controllers", "controllers\\.(\\w+)\\.", "/output", " output", "%", 100},
    {"sources", "sources\\.(\\w+)\\.control ", "/power", "", "W", 1},
    {"boundaries", "boundaries\\.(\\w+)\\.enclosure = true", "/radiation", ", net radiation", "W", 1},
};

static hs_status add_channel(hs_scene *scene, hs_scene_channel channel, hs_error *error) {
    if (!channel.name || !channel.series) return HS_OUT_OF_MEMORY(error);
    scene->channels[scene->channel_count++] = channel;
    scene->temperature_count += !channel.unit;
    return HS_OK;
}

static hs_status add_readings(const char *physics, size_t kind, hs_scene *scene, hs_error *error) {
    g_autofree char *pattern = g_strconcat("^", READINGS[kind].pattern, NULL);
    g_autoptr(GRegex) line = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (g_regex_match(line, physics, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        char *name = g_match_info_fetch(match, 1);
        if (!g_hash_table_add(found, name)) continue;
        if (scene->channel_count - scene->description.probe_count == HS_MOST_COUPLER_READINGS) {
            scene->omitted_readings++;
            continue;
        }
        const hs_scene_channel channel = {
            hs_pool_print(&scene->pool, "%s%s", name, READINGS[kind].suffix),
            hs_pool_print(&scene->pool, "%s/%s%s", READINGS[kind].list, name, READINGS[kind].member),
            READINGS[kind].unit, READINGS[kind].factor};
        HS_TRY(add_channel(scene, channel, error));
    }
    return HS_OK;
}

// The text is a list of points, such as [[0, 5], [80, 5]].
static hs_status add_path(const char *text, hs_scene *scene, hs_scene_path *path, hs_error *error) {
    const int dimensions = scene->description.dimensions;
    g_auto(GStrv) numbers = g_strsplit(text, ",", -1);
    path->count = (int)g_strv_length(numbers) / dimensions;
    HS_POOL_NEW(&scene->pool, path->points, path->count, error);
    for (int i = 0; i < path->count * dimensions; i++)
        path->points[i / dimensions][i % dimensions] = g_ascii_strtod(numbers[i] + strspn(numbers[i], "[ "), NULL);
    return HS_OK;
}

static hs_status add_paths(const char *physics, hs_scene *scene, hs_error *error) {
    g_autoptr(GRegex) line = g_regex_new("^streams\\.\\w+\\.path = (.*)$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(line, physics, 0); // every second one is a path
    scene->path_count = (int)g_strv_length(parts) / 2;
    HS_POOL_NEW(&scene->pool, scene->paths, scene->path_count, error);
    for (int i = 0; i < scene->path_count; i++) HS_TRY(add_path(parts[2 * i + 1], scene, &scene->paths[i], error));
    return HS_OK;
}

hs_status hs_describe_couplers(const char *physics, hs_scene *scene, hs_error *error) {
    const hs_model_description *description = &scene->description;
    HS_POOL_NEW(&scene->pool, scene->channels, description->probe_count + HS_MOST_COUPLER_READINGS, error);
    for (int i = 0; i < description->probe_count; i++) {
        const char *name = description->probes[i].name;
        HS_TRY(add_channel(scene, (hs_scene_channel){name, hs_pool_print(&scene->pool, "probes/%s", name), NULL, 1},
                           error));
    }
    for (size_t kind = 0; kind < G_N_ELEMENTS(READINGS); kind++) HS_TRY(add_readings(physics, kind, scene, error));
    return add_paths(physics, scene, error);
}
