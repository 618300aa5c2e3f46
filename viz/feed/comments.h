// Keeps the comments and the layout of a config that is saved after edits.
#pragma once

#include "config/tree.h"

// Writes a tree that has come from the text `original`. A top-level setting that has not changed keeps its own text.
// One that has is written anew, below the comments that were inside it. *text comes from the pool.
hs_status hs_write_with_comments(const hs_node *root, const char *original, hs_pool *pool, const char **text,
                                 hs_error *error);
