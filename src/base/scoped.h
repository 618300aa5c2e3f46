// Clean-up at the end of a block, so that a function which owns something can still return early through HS_TRY.
#pragma once

#include <stdlib.h>
#include <string.h>

// Precedes a variable's declaration, and calls `release` with its address when it goes out of scope. For a plain
// pointer, use GLib's g_autofree. clang-tidy sees neither, and takes a local malloc for a leak, so use a pool for that.
#define HS_SCOPED(release) __attribute__((cleanup(release)))

// Frees the items of any HS_LIST.
static inline void hs_list_free(void *list) {
    void *items = NULL;
    memcpy(&items, list, sizeof items);
    free(items);
}
