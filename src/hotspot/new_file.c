#include "hotspot/new_file.h"

#include "io/files.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

static hs_status check_replaceable(const char *path, bool force, const char *const *inputs, hs_error *error) {
    const hs_origin origin = {.file = path};
    struct stat own, input;
    if (!hs_file_exists(path)) return HS_OK;
    if (stat(path, &own) != 0 || !S_ISREG(own.st_mode))
        return HS_REJECT(error, &origin, "this is not a plain file; choose another name");
    for (; *inputs; inputs++)
        if (stat(*inputs, &input) == 0 && input.st_dev == own.st_dev && input.st_ino == own.st_ino)
            return HS_REJECT(error, &origin, "this is one of the input files; choose another name");
    return force ? HS_OK
                 : HS_REJECT(error, &origin, "this is here already, so nothing was written; add --force to replace it");
}

hs_status hs_new_text_file_open(const char *path, bool force, const char *const *inputs, hs_new_text_file *file,
                                hs_error *error) {
    HS_TRY(check_replaceable(path, force, inputs, error));
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0) return hs_file_write_failed(path, errno, error);
    file->path = path;
    file->temporary = g_strdup_printf("%s.%ld" HS_TEMPORARY_ENDING, path, (long)getpid());
    file->out = fopen(file->temporary, "wx");
    return file->out ? HS_OK : hs_file_write_failed(path, errno, error);
}

hs_status hs_new_text_file_flush(const hs_new_text_file *file, hs_error *error) {
    const bool is_whole = fflush(file->out) == 0 && !ferror(file->out) && fsync(fileno(file->out)) == 0;
    return is_whole ? HS_OK : hs_file_write_failed(file->path, errno, error);
}

hs_status hs_new_text_file_commit(hs_new_text_file *file, hs_error *error) {
    HS_TRY(hs_new_text_file_flush(file, error));
    return hs_file_rename(file->temporary, file->path, error);
}

void hs_new_text_file_close(hs_new_text_file *file) {
    if (file->out) {
        fclose(file->out);
        unlink(file->temporary);
    }
    g_free(file->temporary);
}
