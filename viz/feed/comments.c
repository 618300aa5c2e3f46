#include "feed/comments.h"

#include <glib.h>

enum { COMMENT = 1, KEY, OPENER, CLOSER };
static const char TOKENS[] =
    "(#[^\\r\\n]*|//[^\\r\\n]*|/\\*[\\s\\S]*?\\*/)|([A-Za-z_]\\w*)(?=\\s*[=:])|([[({])|([])}])|"
    "\"(?:[^\"\\\\]++|\\\\[\\s\\S])*+\"|\\w+|\\S";

typedef struct {
    const hs_node *root, *before; // the trees after and before the edits
    const char *original;
    hs_pool *pool;
    GString *out;
    int copied; // the length of the original that has been dealt with

    // The setting that is being read, and the comments since its start.
    char *key;
    int start, end;
    GString *comments;
    gsize inner; // the length of those that lie before its end
} splicer;

static void splicer_free(splicer *job) {
    g_string_free(job->out, true);
    g_string_free(job->comments, true);
    g_free(job->key);
}

// Gives an empty text if the tree does not have the setting.
static hs_status write_setting(const hs_node *root, const char *key, hs_pool *pool, const char **text,
                               hs_error *error) {
    const hs_node *found = hs_node_find(root, key);
    hs_node alone = found ? *found : (hs_node){0};
    alone.next = NULL;
    return hs_tree_write(&(hs_node){HS_NODE_GROUP, .first = found ? &alone : NULL}, pool, text, error);
}

static hs_status end_setting(splicer *job, hs_error *error) {
    if (!job->key) return HS_OK;
    const char *now = NULL, *before = NULL;
    HS_TRY(write_setting(job->root, job->key, job->pool, &now, error));
    HS_TRY(write_setting(job->before, job->key, job->pool, &before, error));
    g_clear_pointer(&job->key, g_free);
    if (strcmp(now, before) == 0) return HS_OK;
    g_string_append_len(job->out, job->original + job->copied, job->start - job->copied);
    g_string_append_len(job->out, job->comments->str, (gssize)job->inner);
    g_string_append_len(job->out, now, (gssize)strlen(now) - (*now != '\0'));
    job->copied = job->end;
    return HS_OK;
}

static bool is_token(const GMatchInfo *match, int kind) {
    return g_match_info_get_match_count(match) == kind + 1;
}

static hs_status splice_settings(splicer *job, hs_error *error) {
    g_autoptr(GRegex) tokens = g_regex_new(TOKENS, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int depth = 0, from = 0, to = 0;
    for (g_regex_match(tokens, job->original, 0, &match);
         g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &from, &to); g_match_info_next(match, NULL)) {
        if (is_token(match, COMMENT)) {
            g_string_append_printf(job->comments, "%.*s\n", to - from, job->original + from);
            continue;
        }
        if (depth == 0 && is_token(match, KEY)) {
            HS_TRY(end_setting(job, error));
            job->key = g_match_info_fetch(match, KEY);
            job->start = from;
            g_string_truncate(job->comments, 0);
        }
        depth += is_token(match, OPENER) - is_token(match, CLOSER);
        job->end = to;
        job->inner = job->comments->len;
    }
    HS_TRY(end_setting(job, error));
    g_string_append(job->out, job->original + job->copied);
    if (!g_str_has_suffix(job->out->str, "\n")) g_string_append_c(job->out, '\n');
    HS_EACH_CHILD(setting, job->root) {
        const char *added = "";
        if (!hs_node_find(job->before, setting->key))
            HS_TRY(write_setting(job->root, setting->key, job->pool, &added, error));
        g_string_append(job->out, added);
    }
    return HS_OK;
}

// The spliced text is used only if it reads back as the same tree.
hs_status hs_write_with_comments(const hs_node *root, const char *original, hs_pool *pool, const char **text,
                                 hs_error *error) {
    const hs_text_source source = {"the saved config", NULL};
    hs_node *before = NULL, *after = NULL;
    const char *read_back = NULL;
    HS_TRY(hs_tree_write(root, pool, text, error));
    HS_TRY(hs_tree_parse(original, &source, pool, &before, error));
    HS_SCOPED(splicer_free)
    splicer job = {root, before, original, pool, g_string_new(""), .comments = g_string_new("")};
    HS_TRY(splice_settings(&job, error));
    if (hs_tree_parse(job.out->str, &source, pool, &after, error) != HS_OK) return HS_OK;
    HS_TRY(hs_tree_write(after, pool, &read_back, error));
    if (strcmp(read_back, *text) == 0) *text = hs_pool_print(pool, "%s", job.out->str);
    return *text ? HS_OK : HS_OUT_OF_MEMORY(error);
}
