#include "feed/saving.h"

#include "feed/comments.h"
#include "io/files.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

static hs_status write_bytes(const hs_new_file *file, const char *bytes, size_t size, hs_error *error) {
    FILE *out = fopen(file->path, "wb");
    if (!out) return hs_new_file_fail(file, errno, error);
    const bool whole = fwrite(bytes, 1, size, out) == size;
    return fclose(out) == 0 && whole ? HS_OK : hs_new_file_fail(file, errno, error);
}

static hs_status copy_input(const char *path, hs_new_file *copy, hs_error *error) {
    g_autofree char *bytes = NULL, *name = g_path_get_basename(path);
    g_autoptr(GError) failure = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, &failure)) return HS_FAIL(error, "%s", failure->message);
    const char *ending = strrchr(name, '.');
    HS_TRY(hs_new_file_claim(name, ending ? ending : "", copy, error));
    return write_bytes(copy, bytes, size, error);
}

typedef struct {
    bool copies_inputs;
    GHashTable *names; // by which the saved config knows each input's path
    hs_pool pool;
} relocation;

static hs_status name_input(relocation *job, hs_node *node, hs_error *error) {
    node->text = g_hash_table_lookup(job->names, node->input_path);
    if (node->text) return HS_OK;
    hs_new_file copy;
    if (job->copies_inputs) HS_TRY(copy_input(node->input_path, &copy, error));
    // The folder is resolved, since ".." may follow a link. The file keeps its name, whose ending tells its format.
    g_autofree char *folder = g_path_get_dirname(node->input_path), *base = g_path_get_basename(node->input_path);
    g_autofree char *resolved = realpath(folder, NULL);
    if (!resolved) return HS_FAIL(error, "Cannot find %s: %s", node->input_path, strerror(errno));
    char *name = job->copies_inputs ? g_strdup(copy.path) : g_build_filename(resolved, base, NULL);
    g_hash_table_insert(job->names, g_strdup(node->input_path), name);
    node->text = name;
    return HS_OK;
}

static hs_status copy_tree(relocation *job, const hs_node *node, hs_node **copy, hs_error *error) {
    HS_POOL_NEW(&job->pool, *copy, 1, error);
    **copy =
        (hs_node){node->kind, node->key, .number = node->number, .text = node->text, .input_path = node->input_path};
    if (node->input_path) HS_TRY(name_input(job, *copy, error));
    HS_EACH_CHILD(child, node) {
        hs_node *twin = NULL;
        HS_TRY(copy_tree(job, child, &twin, error));
        hs_node_append(*copy, twin);
    }
    return HS_OK;
}

static hs_status write_config(relocation *job, const hs_config_record *config, const char *name, hs_new_file *file,
                              hs_error *error) {
    hs_node *copy = NULL;
    const char *text = NULL;
    HS_TRY(copy_tree(job, config->root, &copy, error));
    HS_TRY(hs_write_with_comments(copy, config->text, &job->pool, &text, error));
    HS_TRY(hs_new_file_claim(name, ".cfg", file, error));
    return write_bytes(file, text, strlen(text), error);
}

hs_status hs_save_config(const hs_config_record *config, const char *name, bool copies_inputs, hs_new_file *file,
                         hs_error *error) {
    relocation job = {copies_inputs, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), {0}};
    const hs_status status = write_config(&job, config, name, file, error);
    g_hash_table_unref(job.names);
    hs_pool_free(&job.pool);
    return status;
}

// The result is built under another name, and then takes the place of the empty file that holds its own.
hs_status hs_save_result(const hs_history *history, hs_simulation *simulation, hs_lineage lineage, const char *name,
                         hs_new_file *file, hs_error *error) {
    HS_TRY(hs_new_file_claim(name, HS_RESULT_ENDING, file, error));
    g_autofree char *part = g_strconcat(file->path, HS_TEMPORARY_ENDING, NULL);
    if (hs_file_exists(part)) return hs_new_file_fail(file, EEXIST, error);
    hs_status status = hs_history_write(history, simulation, lineage, part, error);
    if (status == HS_OK) status = hs_file_rename(part, file->path, error);
    if (status != HS_OK) unlink(part), unlink(file->path);
    return status;
}
