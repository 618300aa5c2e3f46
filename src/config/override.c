// Applies each --set KEY=VALUE to the tree of settings, before any of the tree is read.
#include "config/tree.h"
#include "geometry/shape_table.h"
#include "numerics/boundary_laws.h"
#include "problem/names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// Mutually exclusive settings. An override that sets one removes its alternatives, if those came from the file.
static const struct {
    const char *section; // null for any
    const char *const *one, *const *other;
} alternatives[] = {
    {"time", HS_NAMES("end"), HS_NAMES("steps")},
    {"output", HS_NAMES("every"), HS_NAMES("every_steps")},
    {"output", HS_NAMES("sample_every"), HS_NAMES("sample_at")},
    {"checkpoint", HS_NAMES("every_minutes"), HS_NAMES("every_steps")},
    {"domain", HS_NAMES("cells"), HS_NAMES("cell_size")},
    {"materials", HS_NAMES("diffusivity"),
     HS_NAMES("conductivity", "density", "specific_heat", "latent_heat", "melting")},
    {"regions", HS_NAMES(HS_SHAPE_NAMES), HS_NAMES(HS_SHAPE_NAMES)},
    {"boundaries", HS_NAMES("temperature"), HS_NAMES(HS_BOUNDARY_LAW_SETTINGS "resistance", "ambient", "to")},
    {"boundaries", HS_NAMES("ambient"), HS_NAMES("to")},
    {"nodes", HS_NAMES("ambient"), HS_NAMES("to")},
    {"controllers", HS_NAMES("hysteresis"), HS_NAMES("gain", "integral_time", "derivative_time")},
    {"boundaries", HS_NAMES("convection"), HS_NAMES("resistance")},
    {"boundaries", HS_NAMES(HS_SHAPE_NAMES), HS_NAMES(HS_SHAPE_NAMES, "from", "to")},
    {"sources", HS_NAMES("power"), HS_NAMES("power_density")},
    {"sources", HS_NAMES("gaussian", "goldak"), HS_NAMES("region", "profile")},
    {"sources", HS_NAMES("gaussian"), HS_NAMES("goldak")},
    {"sources", HS_NAMES("center", "direction"), HS_NAMES("path")},
    {NULL, HS_NAMES("table"), HS_NAMES("file", "column", "time_column")},
    {NULL, HS_NAMES("image", "black", "white"), HS_NAMES("file", "dataset", "column", "first_row")},
};

typedef struct {
    const char *const *all;
    int count;
    hs_pool *pool;
    hs_error *error;
    // The remaining members describe the override that is being applied.
    hs_origin origin;
    const char *parts[HS_MAX_NESTING / 2];
    int part_count;
} override_state;

static bool holds_named_items(const override_state *state, int part) {
    return part == 0 &&
           hs_names_find(HS_NAMES("regions", "boundaries", "sources", "probes", "nodes", "streams", "controllers"),
                         state->parts[0]) >= 0;
}

static char *trimmed(hs_pool *pool, const char *text, size_t length) {
    for (; length && isspace((unsigned char)*text); length--) text++;
    while (length && isspace((unsigned char)text[length - 1])) length--;
    return hs_pool_print(pool, "%.*s", (int)length, text);
}

static hs_status new_node(const override_state *state, hs_node_kind kind, const char *key, hs_node **node) {
    HS_POOL_NEW(state->pool, *node, 1, state->error);
    **node = (hs_node){.kind = kind, .key = key, .origin = {.file = state->origin.file}, .from_override = true};
    return HS_OK;
}

// A key is names joined by dots, with [N] for an item that has no name.
static hs_status split_key(override_state *state) {
    const char *rest = state->origin.setting;
    state->part_count = 0;
    for (char separator = '.';; separator = *rest++) {
        const size_t length = separator == '[' ? strspn(rest, "0123456789") : hs_name_length(rest);
        if (!length || !strchr(".[", separator) || (separator == '[' && rest[length] != ']') ||
            state->part_count == sizeof state->parts / sizeof *state->parts)
            return HS_REJECT(
                state->error, &state->origin,
                "this is not a setting; write one like time.end, sources.NAME.power or contacts[0].resistance");
        state->parts[state->part_count] = trimmed(state->pool, rest, length);
        if (!state->parts[state->part_count++]) return HS_OUT_OF_MEMORY(state->error);
        rest += length + (separator == '[');
        if (!*rest) return HS_OK;
    }
}

static hs_status parse_literal(const override_state *state, const char *text, hs_node **value) {
    const char *config = hs_pool_print(state->pool, "value = %s", text);
    if (!config) return HS_OUT_OF_MEMORY(state->error);
    hs_node *root = NULL;
    const hs_text_source source = {state->origin.file, state->origin.setting};
    HS_TRY(hs_tree_parse(config, &source, state->pool, &root, state->error));
    if (root->count != 1) return HS_REJECT(state->error, &state->origin, "each --set gives one setting");
    *value = root->first;
    return HS_OK;
}

static hs_status parse_value(const override_state *state, const char *text, hs_node **value) {
    const char *key = state->parts[state->part_count - 1];
    const bool is_free_text =
        strcmp(state->parts[0], "parameters") != 0 && hs_names_find(HS_NAMES("title", "file", "dataset"), key) >= 0;
    if (*text == '"' || (!is_free_text && (*text == '[' || *text == '{'))) return parse_literal(state, text, value);
    if (!is_free_text && *text == '(') { // a list, or an expression such as (a + b) / 2
        const hs_status status = parse_literal(state, text, value);
        if (strpbrk(text, "[{\"") || status == HS_FAILED || (status == HS_OK && (*value)->count != 1)) return status;
    }
    HS_TRY(new_node(state, HS_NODE_TEXT, NULL, value));
    char *stop = NULL;
    const double number = strtod(text, &stop);
    (*value)->text = text;
    if (is_free_text) return HS_OK;
    if (stop > text && !*stop && isfinite(number)) {
        (*value)->kind = HS_NODE_NUMBER;
        (*value)->number = number;
    } else if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0) {
        (*value)->kind = HS_NODE_BOOLEAN;
        (*value)->number = strcasecmp(text, "true") == 0;
    }
    return HS_OK;
}

static void remove_rivals(hs_node *group, const char *key, const char *const *chosen, const char *const *displaced) {
    if (hs_names_find(chosen, key) < 0) return;
    for (; *displaced; displaced++) {
        hs_node *rival = hs_node_find(group, *displaced);
        if (rival && !rival->from_override && strcmp(*displaced, key) != 0) hs_node_replace(group, rival, NULL);
    }
}

static void remove_alternatives(const override_state *state, hs_node *group, int part) {
    if (part == 0 || strcmp(state->parts[0], "parameters") == 0) return;
    if (part == 1 && strcmp(state->parts[0], "materials") == 0) return; // the keys here are the user's own names
    for (size_t i = 0; i < sizeof alternatives / sizeof *alternatives; i++) {
        if (alternatives[i].section && strcmp(alternatives[i].section, state->parts[0]) != 0) continue;
        // A surface in an enclosure may be held and radiate too.
        if (hs_node_find(group, "enclosure") && strcmp(*alternatives[i].one, "temperature") == 0) continue;
        remove_rivals(group, state->parts[part], alternatives[i].one, alternatives[i].other);
        remove_rivals(group, state->parts[part], alternatives[i].other, alternatives[i].one);
    }
}

// Whether some override gives a location, such as a box or a side, to the item that this override names. That shows
// that the user means to add a new item, and has not misspelt an existing one.
static bool is_given_location(const override_state *state) {
    const char *const *places = HS_NAMES(HS_SHAPE_NAMES, "on", "region", "gaussian", "goldak", "at");
    const size_t item_length = strlen(state->parts[0]) + 1 + strlen(state->parts[1]) + 1;
    for (int i = 0; i < state->count; i++) {
        if (strncmp(state->all[i], state->origin.setting, item_length) != 0) continue;
        const char *key = state->all[i] + item_length;
        for (const char *const *place = places; *place; place++)
            if (hs_name_length(key) == strlen(*place) && strncmp(key, *place, strlen(*place)) == 0) return true;
    }
    return false;
}

static hs_status reject_item(const override_state *state, const hs_node *list) {
    const char **names = NULL;
    HS_POOL_NEW(state->pool, names, list->count + 1, state->error);
    int count = 0;
    HS_EACH_CHILD(item, list) {
        if (hs_node_name(item)) names[count++] = hs_node_name(item);
    }
    return HS_REJECT(state->error, &state->origin,
                     "none of the %s is named \"%s\"%s. To add one, give it whole: --set '%s.%s={ ... }'",
                     state->parts[0], state->parts[1], hs_names_suggest(names, state->parts[1]).text, state->parts[0],
                     state->parts[1]);
}

// Finds the child that one part of the key names. `child` is set to null if there is none and one may be added.
static hs_status find_child(const override_state *state, hs_node *parent, int part, hs_node **child) {
    const char *key = state->parts[part];
    const bool is_index = isdigit((unsigned char)*key);
    *child = NULL;
    if (parent->kind == HS_NODE_GROUP && !is_index) {
        remove_alternatives(state, parent, part);
        *child = hs_node_find(parent, key);
        return HS_OK;
    }
    if (!is_index && !holds_named_items(state, part - 1))
        return HS_REJECT(state->error, &state->origin,
                         "the items of %s have no names; count them from zero, as in %s[0]", state->parts[part - 1],
                         state->parts[part - 1]);
    long index = is_index ? strtol(key, NULL, 10) : -1;
    for (*child = parent->kind == HS_NODE_LIST ? parent->first : NULL; *child; *child = (*child)->next)
        if (index-- == 0 || (!is_index && hs_node_name(*child) && strcmp(hs_node_name(*child), key) == 0)) return HS_OK;
    if (is_index)
        return HS_REJECT(state->error, &state->origin, "%s has no item %s; items count from zero",
                         state->parts[part - 1], key);
    const bool is_new = part + 1 == state->part_count || parent->count == 0 || is_given_location(state);
    return is_new ? HS_OK : reject_item(state, parent);
}

// Puts `node` in the place of `old`, or after the other children if that is null.
static hs_status attach(const override_state *state, hs_node *parent, int part, hs_node *old, hs_node *node) {
    node->key = parent->kind == HS_NODE_GROUP ? state->parts[part] : NULL;
    if (!node->key && !isdigit((unsigned char)*state->parts[part]) && !hs_node_find(node, "name")) {
        if (node->kind != HS_NODE_GROUP)
            return HS_REJECT(state->error, &state->origin, "must be a group, { ... }, or name one setting of the item");
        hs_node *name = NULL;
        HS_TRY(new_node(state, HS_NODE_TEXT, "name", &name));
        name->text = state->parts[part];
        hs_node_append(node, name);
    }
    if (old)
        hs_node_replace(parent, old, node);
    else
        hs_node_append(parent, node);
    return HS_OK;
}

static hs_status remove_item(const override_state *state, hs_node *list, hs_node *item) {
    if (!item)
        return HS_REJECT(state->error, &state->origin, "none of the %s is named \"%s\", so there is none to remove",
                         state->parts[0], state->parts[1]);
    hs_node_replace(list, item, NULL);
    return HS_OK;
}

static hs_status place(const override_state *state, hs_node *parent, int part, hs_node *value) {
    hs_node *child = NULL;
    HS_TRY(find_child(state, parent, part, &child));
    const bool is_empty_item = holds_named_items(state, part - 1) && value->kind == HS_NODE_GROUP && !value->count;
    if (part + 1 == state->part_count && is_empty_item) return remove_item(state, parent, child);
    if (part + 1 == state->part_count) return attach(state, parent, part, child, value);
    if (!child || child->count == 0) { // missing, empty, or a plain value that gives way to a group
        hs_node *old = child;
        HS_TRY(new_node(state, holds_named_items(state, part) ? HS_NODE_LIST : HS_NODE_GROUP, NULL, &child));
        HS_TRY(attach(state, parent, part, old, child));
    }
    return place(state, child, part + 1, value);
}

hs_status hs_tree_override(hs_node *root, const char *const *overrides, int count, hs_pool *pool, hs_pool *origins,
                           hs_error *error) {
    override_state state = {.all = overrides, .count = count, .pool = pool, .error = error};
    for (int i = 0; i < count; i++) {
        state.origin = (hs_origin){.file = hs_pool_print(origins, "%s, --set %.200s", root->origin.file, overrides[i])};
        if (!state.origin.file) return HS_OUT_OF_MEMORY(error);
        const char *equals = strchr(overrides[i], '=');
        if (!equals) return HS_REJECT(error, &state.origin, "an override is written KEY=VALUE, as in time.end=60");
        state.origin.setting = trimmed(pool, overrides[i], (size_t)(equals - overrides[i]));
        const char *text = trimmed(pool, equals + 1, strlen(equals + 1));
        if (!state.origin.setting || !text) return HS_OUT_OF_MEMORY(error);
        hs_node *value = NULL;
        HS_TRY(split_key(&state));
        HS_TRY(parse_value(&state, text, &value));
        HS_TRY(place(&state, root, 0, value));
    }
    return HS_OK;
}
