// Locates and fingerprints the files that a config names.
#include "base/text_file.h"
#include "config/config.h"
#include "config/reader.h"

#include <ctype.h>
#include <glib.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>

enum { CHUNK = 1 << 16 };

const char *hs_path_expand_home(const char *path, hs_pool *pool) {
    if (*path != '~') return path;
    const size_t length = strcspn(path, "/");
    const char *home = g_get_home_dir();
    if (length > 1) {
        g_autofree char *user = g_strndup(path + 1, length - 1);
        const struct passwd *account = path[length] ? getpwnam(user) : NULL;
        if (!account) return path;
        home = account->pw_dir;
    }
    return hs_pool_print(pool, "%s%s", home, path + length);
}

hs_status hs_read_file_name(hs_reader *reader, const hs_node *node, const char **name) {
    if (!node) return HS_OK;
    HS_TRY(hs_read_text(reader, node, name));
    if (!**name) return HS_REFUSE(reader, node, "the file name is empty");
    for (const char *letter = *name; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            return HS_REFUSE(reader, node,
                             "the file name has a control character, which is what \\t, \\n, \\r and \\f stand for in "
                             "quotes; separate folders with /");
    *name = hs_path_expand_home(*name, &reader->problem->pool);
    return *name ? HS_OK : HS_OUT_OF_MEMORY(reader->error);
}

// The 64-bit FNV-1a hash of a file's content.
static hs_status take_fingerprint(hs_reader *reader, const hs_node *node, hs_input *input) {
    FILE *file = fopen(input->path, "rb");
    if (!file) return HS_REJECT_UNREADABLE(reader->error, &node->origin, input->path);
    uint64_t hash = 0xcbf29ce484222325U;
    unsigned char bytes[CHUNK];
    for (size_t count = CHUNK; count == CHUNK;) {
        count = fread(bytes, 1, CHUNK, file);
        for (size_t i = 0; i < count; i++) hash = (hash ^ bytes[i]) * 0x100000001b3U;
    }
    const hs_status status = ferror(file) ? HS_REJECT_UNREADABLE(reader->error, &node->origin, input->path) : HS_OK;
    fclose(file);
    input->fingerprint = hs_pool_print(&reader->scratch, "a file with content %016llx", (unsigned long long)hash);
    return input->fingerprint ? status : HS_OUT_OF_MEMORY(reader->error);
}

static hs_status check_regular(hs_reader *reader, const hs_node *node, const char *path, size_t most_bytes) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return HS_REFUSE(reader, node, "cannot read %s: %s (%s)", path, strerror(errno),
                         strchr(node->text, '\\') ? "separate folders with /"
                                                  : "input paths are relative to the config");
    if (!S_ISREG(facts.st_mode)) return HS_REFUSE(reader, node, "%s is not an ordinary file", path);
    return (size_t)facts.st_size > most_bytes ? HS_REJECT_LARGE_FILE(reader->error, &node->origin, path, most_bytes)
                                              : HS_OK;
}

hs_status hs_read_input(hs_reader *reader, hs_node *node, size_t most_bytes, const char **path) {
    const char *name = "", *config = reader->inputs.items[0].path, *slash = strrchr(config, '/');
    HS_TRY(hs_read_file_name(reader, node, &name));
    const int folder_length = slash && *name != '/' ? (int)(slash + 1 - config) : 0;
    *path = hs_pool_print(&reader->problem->pool, "%.*s%s", folder_length, config, name);
    if (!*path) return HS_OUT_OF_MEMORY(reader->error);

    int64_t index = 1;
    while (index < reader->inputs.count && strcmp(reader->inputs.items[index].path, *path) != 0) index++;
    if (index == reader->inputs.count) {
        hs_input input = {.path = *path};
        HS_TRY(check_regular(reader, node, *path, most_bytes));
        HS_TRY(take_fingerprint(reader, node, &input));
        HS_LIST_PUSH(reader->inputs, input, reader->error);
    }
    const hs_input_use use = {node->origin.setting, reader->inputs.items[index].path};
    HS_LIST_PUSH(reader->problem->input_uses, use, reader->error);
    node->meaning = reader->inputs.items[index].fingerprint;
    node->input_path = *path;
    return HS_OK;
}
