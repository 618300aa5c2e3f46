#include "problem/names.h"

#include "base/grid.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static int find(const char *const *names, const char *name, int (*compare)(const char *, const char *)) {
    for (int i = 0; names && names[i]; i++)
        if (compare(names[i], name) == 0) return i;
    return -1;
}

int hs_names_find(const char *const *names, const char *name) {
    return find(names, name, strcmp);
}

int hs_names_find_any_case(const char *const *names, const char *name) {
    return find(names, name, strcasecmp);
}

bool hs_words_contain(const char *words, const char *word, size_t length) {
    while (*words) {
        const size_t listed = strcspn(words, " ");
        if (listed == length && strncasecmp(words, word, length) == 0) return true;
        words += listed + (words[listed] == ' ');
    }
    return false;
}

bool hs_is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '%' || (unsigned char)byte >= 0x80;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// The edit distance between two names, ignoring case: the fewest insertions, deletions, replacements and swaps of
// adjacent letters that turn one into the other (the optimal string alignment distance).
static int64_t edit_distance(const char *a, const char *b) {
    const size_t rows = strnlen(a, HS_MAX_NAME), columns = strnlen(b, HS_MAX_NAME);
    int64_t edits[3][HS_MAX_NAME + 1] = {{0}}; // the latest three rows
    for (size_t i = 0; i <= rows; i++) {
        int64_t *row = edits[i % 3];
        const int64_t *above = edits[(i + 2) % 3], *two_above = edits[(i + 1) % 3];
        row[0] = (int64_t)i;
        for (size_t j = 1; j <= columns; j++) {
            row[j] = row[j - 1] + 1;
            if (i > 0) row[j] = hs_min(row[j], hs_min(above[j] + 1, above[j - 1] + !same_letter(a[i - 1], b[j - 1])));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = hs_min(row[j], two_above[j - 2] + 1);
        }
    }
    return edits[rows % 3][columns];
}

// Returns the name that the user most likely meant, or null if none is close enough.
static const char *nearest(const char *const *names, const char *unknown) {
    const int64_t length = (int64_t)strlen(unknown);
    const char *best = NULL;
    int64_t fewest = INT64_MAX;
    for (; *names; names++) {
        const int64_t edits = edit_distance(unknown, *names);
        const bool overlaps =
            length >= 3 && strlen(*names) >= 3 && (strcasestr(*names, unknown) || strcasestr(unknown, *names));
        const bool is_close = edits < length && edits <= 1 + length / 3;
        if ((overlaps || is_close) && edits < fewest) {
            best = *names;
            fewest = edits;
        }
    }
    return best;
}

hs_phrase hs_names_suggest(const char *const *names, const char *unknown) {
    if (!*names) return (hs_phrase){"; there are none"};
    const char *meant = nearest(names, unknown);
    hs_phrase advice =
        meant ? hs_phrase_format("; did you mean \"%.100s\"? Allowed: ", meant) : (hs_phrase){". Allowed: "};
    for (; *names && strlen(advice.text) + 2 * (size_t)HS_MAX_NAME < sizeof advice.text; names++)
        hs_phrase_append(&advice, "%.100s%s", *names, names[1] ? ", " : "");
    if (*names) hs_phrase_append(&advice, "...");
    return advice;
}

size_t hs_name_length(const char *text) {
    if (!isalpha((unsigned char)*text)) return 0;
    size_t length = 1;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    return length;
}

const char *const hs_names_of_places[] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax", "all", "void", NULL};

hs_status hs_name_check(const char *name, const hs_origin *origin, hs_error *error) {
    const size_t length = hs_name_length(name);
    if (length == 0 || name[length] || length > HS_MAX_NAME)
        return HS_REJECT(error, origin,
                         "\"%.100s\" is not a valid name: a name is an ASCII letter, then letters, digits or _, "
                         "%d characters at most",
                         name, HS_MAX_NAME);
    if (hs_names_find_any_case(hs_names_of_places, name) >= 0 ||
        hs_names_find(HS_NAMES("x", "y", "z", "t", "T", "pi"), name) >= 0)
        return HS_REJECT(error, origin,
                         "the name \"%s\" is reserved, as are all of xmin ... zmax, all, void, x, y, z, t, T and pi; "
                         "choose another",
                         name);
    return HS_OK;
}
