// A config as a tree of settings: parsed from text, changed by overrides, and written back.
#pragma once

#include "base/memory.h"
#include "base/scoped.h"

enum { HS_MAX_CONFIG_BYTES = 16 << 20, HS_MAX_NESTING = 16, HS_MAX_GROUP_SETTINGS = 5000 };

typedef enum { HS_NODE_NUMBER, HS_NODE_TEXT, HS_NODE_BOOLEAN, HS_NODE_LIST, HS_NODE_GROUP } hs_node_kind;

typedef struct hs_node hs_node;
struct hs_node {
    hs_node_kind kind;
    const char *key; // null for an item of a list
    hs_origin origin;
    bool from_override;

    double number; // also one or zero for a boolean
    const char *text;
    hs_node *first, *last, *next; // its children, and its next sibling
    int count;

    // These are set while the setting is read, for hs_tree_write_physics.
    const char *meaning; // the value in canonical form, if that differs from the text or number itself
    bool is_not_physics;
    const char *input_path; // if it names an input file, where that was found
};

#define HS_EACH_CHILD(child, parent) for (hs_node * (child) = hs_node_first(parent); (child); (child) = (child)->next)

// These two accept null.
hs_node *hs_node_first(const hs_node *parent);
hs_node *hs_node_find(const hs_node *group, const char *key);
void hs_node_append(hs_node *parent, hs_node *child);
// Puts `replacement`, or nothing if that is null, in the place of `child`.
void hs_node_replace(hs_node *parent, hs_node *child, hs_node *replacement);
// The text of an item's `name`, or null.
const char *hs_node_name(const hs_node *item);

// Where a config's text comes from. An override has no line numbers, and its words need no quotes.
typedef struct {
    const char *file;
    const char *override_key; // null for a file
} hs_text_source;

// The filter puts this before each key, or libconfig would take one named `true` for a value.
#define HS_KEY_PREFIX "k"

// Rewrites a config so that libconfig reads it faithfully, line for line. The caller frees `filtered`.
hs_status hs_text_filter(const char *text, const hs_text_source *source, char **filtered, hs_error *error);
hs_status hs_tree_parse(const char *text, const hs_text_source *source, hs_pool *pool, hs_node **root, hs_error *error);
// Applies each KEY=VALUE. Nodes are allocated from `pool`, and the text of their origins from `origins`, which may
// outlive it.
hs_status hs_tree_override(hs_node *root, const char *const *overrides, int count, hs_pool *pool, hs_pool *origins,
                           hs_error *error);
// Sets each node's origin.setting to its full name, such as "sources.laser.power".
hs_status hs_tree_label(hs_node *root, hs_pool *origins, hs_error *error);

// Writes the tree in the syntax of a config.
hs_status hs_tree_write(const hs_node *root, hs_pool *pool, const char **text, hs_error *error);
// Writes the record of the physics: a line for each setting that affects the results. Checkpoints store this text, so
// its form must not change.
hs_status hs_tree_write_physics(const hs_node *root, hs_pool *pool, const char **text, hs_error *error);

// A number written with the fewest digits, from 15 up, that read back as the same double.
typedef struct {
    char text[32];
} hs_digits;
hs_digits hs_digits_of(double number);
