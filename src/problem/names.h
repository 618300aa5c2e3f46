// Lists of names, and what to tell a user who wrote one that is not in the list.
#pragma once

#include "base/error.h"
#include "base/phrase.h"

#include <stdbool.h>

// Every list of names ends with a null.
#define HS_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { HS_MAX_NAME = 100 };

// The index of `name` in the list, or -1. A null list counts as empty.
int hs_names_find(const char *const *names, const char *name);
int hs_names_find_any_case(const char *const *names, const char *name);

// Whether a list of words, separated by spaces, holds this one in any letter case.
bool hs_words_contain(const char *words, const char *word, size_t length);
// Whether a byte may be part of a word in a heading: a letter, a digit, % or part of any character beyond ASCII.
bool hs_is_word_byte(char byte);

// The end of a message about an unknown name, such as `; did you mean "b"? Allowed: a, b, c`.
hs_phrase hs_names_suggest(const char *const *names, const char *unknown);

// `what` is a noun such as "material".
#define HS_REJECT_UNKNOWN(error, origin, what, unknown, names)                                                         \
    HS_REJECT(error, origin, "unknown %s \"%.100s\"%s", what, unknown, hs_names_suggest(names, unknown).text)

// Rejects a user-defined name that is malformed or reserved.
hs_status hs_name_check(const char *name, const hs_origin *origin, hs_error *error);
// The length of the name at the start of `text`: a letter, then letters, digits or underscores.
size_t hs_name_length(const char *text);

// The names of the sides, from xmin to zmax, followed by "all" and "void".
extern const char *const hs_names_of_places[];
