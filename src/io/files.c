#include "io/files.h"

#include "io/identify.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

bool hs_file_exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

bool hs_file_is_empty(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// Returns the nearest ancestor of `path` that exists. The caller frees it with g_free.
static char *existing_parent(const char *path) {
    char *parent = g_path_get_dirname(path);
    while (!hs_file_exists(parent) && strcmp(parent, ".") != 0 && strcmp(parent, "/") != 0) {
        char *above = g_path_get_dirname(parent);
        g_free(parent);
        parent = above;
    }
    return parent;
}

double hs_file_space_available(const char *path) {
    g_autofree char *parent = existing_parent(path);
    struct statvfs system;
    const bool known = statvfs(parent, &system) == 0 && system.f_blocks > 0;
    return known ? (double)system.f_bavail * (double)system.f_frsize : INFINITY;
}

hs_status hs_file_write_failed(const char *path, int cause, hs_error *error) {
    return HS_FAIL(error, "cannot write %s: %s", path, strerror(cause));
}

hs_status hs_file_remove(const char *path, hs_error *error) {
    if (!hs_file_exists(path) || unlink(path) == 0) return HS_OK;
    return HS_FAIL(error, "cannot remove %s: %s", path, strerror(errno));
}

hs_status hs_file_rename(const char *from, const char *to, hs_error *error) {
    if (rename(from, to) == 0) return HS_OK;
    return HS_FAIL(error, "cannot rename %s to %s: %s", from, to, strerror(errno));
}

// Flushes a file or folder to disk. Returns zero on success, and otherwise an errno.
static int sync_to_disk(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return errno;
    // Some file systems cannot sync a folder, and return EINVAL.
    const int cause = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
    close(descriptor);
    return cause;
}

hs_status hs_files_commit(const hs_files *files, const char *path, hs_error *error) {
    int cause = sync_to_disk(files->temporary);
    if (cause) return hs_file_write_failed(path, cause, error);
    HS_TRY(hs_file_rename(files->temporary, path, error));
    cause = sync_to_disk(files->folder);
    return cause ? hs_file_write_failed(path, cause, error) : HS_OK;
}

hs_status hs_files_check_inputs(const hs_problem *problem, const char *path, hs_error *error) {
    struct stat output, input;
    if (stat(path, &output) != 0) return HS_OK;
    for (int i = 0; i < problem->input_file_count; i++) {
        if (stat(problem->input_files[i], &input) == 0 && same_file(&input, &output))
            return HS_REJECT(error, &(hs_origin){.file = path},
                             "writing this would replace the run's input file %s; give the result another name with -o",
                             problem->input_files[i]);
    }
    return HS_OK;
}

static hs_status check_is_regular_file(const char *path, hs_error *error) {
    const hs_origin origin = {.file = path};
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT ? HS_OK : HS_REJECT(error, &origin, "cannot be written: %s", strerror(errno));
    if (S_ISREG(status.st_mode)) return HS_OK;
    return HS_REJECT(error, &origin, "this is %s; name a file for the result, such as output/run.h5",
                     S_ISDIR(status.st_mode) ? "a folder" : "not an ordinary file");
}

// Returns the path that the run's files are named after, which the caller frees with g_free. Two names for the same
// result must lead to the same lock, so a symbolic link is followed. A path such as "new/../a.h5" is resolved too,
// because it will mean a.h5 once the folder "new" has been created.
static char *resolve_path(const char *path) {
    g_autofree char *parent = existing_parent(path);
    g_autofree char *real = realpath(parent, NULL);
    const bool is_prefix = g_str_has_prefix(path, parent) && path[strlen(parent)] == '/';
    const char *rest = path + (is_prefix ? strlen(parent) + 1 : 0);
    g_autofree char *found = real && strstr(rest, "/../") ? g_canonicalize_filename(rest, real) : g_strdup(path);
    char *target = g_file_test(found, G_FILE_TEST_IS_SYMLINK) ? realpath(found, NULL) : NULL;
    return target ? target : g_strdup(found);
}

// The caller frees the copy with g_free.
static char *without_ending(const char *path, const char *ending) {
    return g_strndup(path, strlen(path) - (g_str_has_suffix(path, ending) ? strlen(ending) : 0));
}

// The alternative side-file names start with the result's full name and this suffix, so no other result can share them.
#define ALTERNATIVE_SUFFIX ".heatsim-2"

static bool uses_alternative_names(const char *result) {
    g_autofree char *checkpoint = g_strconcat(result, ALTERNATIVE_SUFFIX HS_CHECKPOINT_ENDING, NULL);
    return hs_file_exists(checkpoint);
}

// Whether a result must use the alternative side-file names. The results "a" and "a.h5" have the same stem, and the one
// that was created first keeps the usual names. The usual name of the checkpoint may also be taken by another result.
static bool needs_alternative_names(const char *result, const char *stem) {
    g_autofree char *checkpoint = g_strconcat(stem, HS_CHECKPOINT_ENDING, NULL);
    g_autofree char *same_stem_result = g_strconcat(stem, strcmp(result, stem) == 0 ? HS_RESULT_ENDING : "", NULL);
    if (uses_alternative_names(result) || hs_is_result(checkpoint)) return true;
    if (g_str_has_suffix(stem, HS_RESULT_ENDING)) return false;              // "a.h5.h5" shares nothing with "a.h5"
    if (g_file_test(same_stem_result, G_FILE_TEST_IS_SYMLINK)) return false; // its side files lie beside its target
    return hs_is_result(same_stem_result) && !uses_alternative_names(same_stem_result) &&
           !hs_is_checkpoint_of(checkpoint, result);
}

hs_status hs_files_name(hs_files *files, const char *given, hs_error *error) {
    *files = (hs_files){.lock_descriptor = -1};
    g_autofree char *path = resolve_path(given);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *stem = without_ending(path, HS_RESULT_ENDING);
    g_autofree char *own_stem =
        needs_alternative_names(path, stem) ? g_strconcat(path, ALTERNATIVE_SUFFIX, NULL) : g_strdup(stem);
    files->folder = hs_pool_print(&files->pool, "%s", folder);
    files->result = hs_pool_print(&files->pool, "%s", path);
    files->previous = hs_pool_print(&files->pool, "%s.prev" HS_RESULT_ENDING, stem);
    files->checkpoint = hs_pool_print(&files->pool, "%s" HS_CHECKPOINT_ENDING, own_stem);
    files->preview = hs_pool_print(&files->pool, "%s" HS_PREVIEW_ENDING, own_stem);
    files->paraview = hs_pool_print(&files->pool, "%s" HS_PARAVIEW_ENDING, own_stem);
    // Results with the same stem share a lock, so that two runs cannot choose the usual names at the same time.
    files->temporary = hs_pool_print(&files->pool, "%s" HS_TEMPORARY_ENDING, stem);
    files->lock = hs_pool_print(&files->pool, "%s" HS_LOCK_ENDING, stem);
    const bool named = files->folder && files->result && files->previous && files->checkpoint && files->preview &&
                       files->paraview && files->temporary && files->lock;
    return named ? HS_OK : HS_OUT_OF_MEMORY(error);
}

static bool is_stem_of_a_run(const char *stem) {
    g_autofree char *result = g_strconcat(stem, HS_RESULT_ENDING, NULL);
    g_autofree char *lock = g_strconcat(stem, HS_LOCK_ENDING, NULL);
    return hs_is_result(result) || hs_is_result(stem) || hs_file_exists(lock);
}

// Refuses a new result under a name that another result uses, or may come to use, for a side file.
static hs_status check_name(const char *result, hs_error *error) {
    static const char *const endings[] = {HS_CHECKPOINT_ENDING, HS_PREVIEW_ENDING, HS_PARAVIEW_ENDING};
    if (hs_is_result(result)) return HS_OK;
    g_autofree char *name = g_path_get_basename(result);
    bool taken = g_str_has_suffix(name, HS_TEMPORARY_ENDING) || g_str_has_suffix(name, HS_LOCK_ENDING) ||
                 strstr(name, ALTERNATIVE_SUFFIX);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *stem = without_ending(result, endings[i]);
        taken |= g_str_has_suffix(result, endings[i]) && is_stem_of_a_run(stem);
    }
    if (!taken) return HS_OK;
    return HS_REJECT(error, &(hs_origin){.file = result},
                     "heatsim needs this name for a file beside another result; give this result another name with -o");
}

static hs_status refuse_second_run(const hs_files *files, hs_error *error) {
    return HS_REJECT(error, &(hs_origin){.file = files->result},
                     "in use by another heatsim run; wait for it to end, or give this result another name with -o");
}

// The lock is an flock on the file rather than the file's existence, so it is released however the process ends.
static hs_status take_lock(hs_files *files, bool create, hs_error *error) {
    while (files->lock_descriptor < 0) {
        const int descriptor = open(files->lock, O_RDWR | O_CLOEXEC | O_NOFOLLOW | (create ? O_CREAT : 0), 0666);
        if (descriptor < 0 && !create && errno == ENOENT) return HS_OK;
        if (descriptor < 0)
            return HS_REJECT(error, &(hs_origin){.file = files->lock}, "cannot be written: %s", strerror(errno));
        // Some cluster file systems do not support locks. The run then goes ahead without one.
        if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(descriptor);
            return refuse_second_run(files, error);
        }
        // The previous holder may have removed the file after we opened it and before we locked it. If so, try again.
        struct stat held, named;
        if (fstat(descriptor, &held) == 0 && stat(files->lock, &named) == 0 && same_file(&held, &named))
            files->lock_descriptor = descriptor;
        else
            close(descriptor);
    }
    return HS_OK;
}

static struct stat lstat_or_zero(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 ? status : (struct stat){0};
}

double hs_file_space_held(const char *path) {
    const struct stat status = lstat_or_zero(path);
    return status.st_nlink == 1 ? (double)status.st_blocks * S_BLKSIZE : 0;
}

hs_status hs_files_open(hs_files *files, const hs_problem *problem, const char *path, hs_error *error) {
    *files = (hs_files){.lock_descriptor = -1};
    if (!*path || g_str_has_suffix(path, "/") || g_str_has_suffix(path, "/.") || g_str_has_suffix(path, "/.."))
        return HS_REJECT(error, NULL, "\"%s\" is not a file's name; name a file for the result, such as output/run.h5",
                         path);
    HS_TRY(hs_files_name(files, path, error));
    // Check the length of each name here, because the system reports ENAMETOOLONG only in a folder that exists.
    for (const char *name = files->checkpoint; name; name = strchr(name + 1, '/'))
        if (strcspn(name + (*name == '/'), "/") > NAME_MAX)
            return HS_REJECT(error, &(hs_origin){.file = path}, "cannot be written: %s", strerror(ENAMETOOLONG));
    const char *const needed[] = {files->result, files->checkpoint, files->temporary, files->lock};
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
        HS_TRY(check_is_regular_file(needed[i], error));
        HS_TRY(hs_files_check_inputs(problem, needed[i], error));
    }
    HS_TRY(hs_files_check_inputs(problem, files->preview, error));
    HS_TRY(hs_files_check_inputs(problem, files->paraview, error));
    HS_TRY(check_name(files->result, error));
    HS_TRY(take_lock(files, false, error));
    if (lstat_or_zero(files->lock).st_size > 0)
        return HS_REJECT(error, &(hs_origin){.file = files->lock},
                         "heatsim did not write this, and needs the name for its lock; move it, or give the result "
                         "another name with -o");
    files->seen_result = lstat_or_zero(files->result);
    files->seen_checkpoint = lstat_or_zero(files->checkpoint);
    return HS_OK;
}

static bool is_unchanged(const char *path, const struct stat *seen) {
    const struct stat now = lstat_or_zero(path);
    return same_file(&now, seen) && now.st_mtim.tv_sec == seen->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == seen->st_mtim.tv_nsec;
}

hs_status hs_files_claim(hs_files *files, hs_error *error) {
    if (files->in_use) return HS_OK;
    if (g_mkdir_with_parents(files->folder, 0777) != 0)
        return HS_REJECT(error, &(hs_origin){.file = files->folder}, "cannot make this folder: %s", strerror(errno));
    HS_TRY(take_lock(files, true, error));
    files->in_use = true;
    // If there was no lock file for hs_files_open to lock, another run may have started and finished since then.
    if (!is_unchanged(files->result, &files->seen_result) || !is_unchanged(files->checkpoint, &files->seen_checkpoint))
        return refuse_second_run(files, error);
    return hs_file_remove(files->temporary, error);
}

void hs_files_close(hs_files *files) {
    if (files->in_use) {
        unlink(files->temporary);
        unlink(files->lock);
    }
    if (files->lock_descriptor >= 0) close(files->lock_descriptor);
    hs_pool_free(&files->pool);
}
