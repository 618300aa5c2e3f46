#include "io/set_aside.h"

#include "io/checkpoint.h"
#include "io/identify.h"
#include "io/orphans.h"

#include <errno.h>
#include <glib.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Returns the path that has this number and ending, which is a result's or a side file's. The caller frees it with
// g_free.
static char *name_of(const hs_set_aside *aside, int number, const char *ending) {
    const char *previous = aside->files->previous;
    const int stem = (int)(strlen(previous) - strlen(HS_RESULT_ENDING));
    return number == 1 ? g_strdup_printf("%.*s%s", stem, previous, ending)
                       : g_strdup_printf("%.*s-%d%s", stem, previous, number, ending);
}

static bool exists(const hs_set_aside *aside, int number, const char *ending) {
    g_autofree char *path = name_of(aside, number, ending);
    return hs_file_exists(path);
}

static hs_status give_number(hs_set_aside *aside, hs_earlier_result *earlier, int number, hs_error *error) {
    g_autofree char *path = name_of(aside, number, HS_RESULT_ENDING);
    earlier->number = number;
    earlier->path = hs_pool_print(&aside->pool, "%s", path);
    return earlier->path ? HS_OK : HS_OUT_OF_MEMORY(error);
}

// `earlier` needs only its number, moves_from, run_id, checkpoint_time and finished. Its run_id is copied.
static hs_status add(hs_set_aside *aside, hs_earlier_result earlier, hs_error *error) {
    earlier.run_id = hs_pool_print(&aside->pool, "%s", earlier.run_id);
    if (!earlier.run_id) return HS_OUT_OF_MEMORY(error);
    HS_TRY(give_number(aside, &earlier, earlier.number, error));
    earlier.found_at = earlier.moves_from ? earlier.path : aside->files->result;
    HS_LIST_PUSH(aside->results, earlier, error);
    return HS_OK;
}

// Returns the simulated time of the checkpoint, or NaN if it is missing or is not this result's.
static double time_of_checkpoint(const char *checkpoint, const char *result) {
    return hs_is_checkpoint_of(checkpoint, result) ? hs_checkpoint_header_read(checkpoint).time : NAN;
}

// Whether the file is still the result that was set aside. If the user has since resumed it under that name, it belongs
// to the user, and this returns false. Sets earlier->finished.
static bool is_untouched(const hs_set_aside *aside, hs_earlier_result *earlier) {
    g_autofree char *path = name_of(aside, earlier->number, HS_RESULT_ENDING);
    g_autofree char *checkpoint = name_of(aside, earlier->number, HS_CHECKPOINT_ENDING);
    HS_SCOPED(hs_result_header_free) hs_result_header header = hs_result_header_read(path);
    const bool is_same_run = g_strcmp0(header.labels.run_id, earlier->run_id) == 0;
    earlier->finished = header.finished;
    const double time = time_of_checkpoint(checkpoint, path);
    const bool was_resumed =
        (!isnan(time) && time != earlier->checkpoint_time) || (earlier->finished && !isnan(earlier->checkpoint_time));
    return is_same_run && !was_resumed && !exists(aside, earlier->number, HS_LOCK_ENDING);
}

static hs_earlier_result *with_number(const hs_set_aside *aside, int number) {
    for (int64_t i = 0; i < aside->results.count; i++)
        if (aside->results.items[i].number == number) return &aside->results.items[i];
    return NULL;
}

static bool is_input(const hs_set_aside *aside, const hs_problem *problem, int number, const char *ending) {
    g_autofree char *path = name_of(aside, number, ending);
    return hs_files_check_inputs(problem, path, &(hs_error){""}) != HS_OK;
}

// A line of the record has a number, a run_id and, if a checkpoint was set aside too, its time. Spaces separate them.
static hs_status find_one(hs_set_aside *aside, const hs_problem *problem, const char *line, hs_error *error) {
    g_auto(GStrv) words = g_strsplit(line, " ", 3);
    gint64 parsed = 0;
    if (g_strv_length(words) < 2 || !g_ascii_string_to_signed(words[0], 10, 1, INT_MAX, &parsed, NULL)) return HS_OK;
    const int number = (int)parsed;
    if (with_number(aside, number) || is_input(aside, problem, number, HS_RESULT_ENDING) ||
        is_input(aside, problem, number, HS_CHECKPOINT_ENDING))
        return HS_OK;
    hs_earlier_result earlier = {.number = number,
                                 .moves_from = number,
                                 .run_id = words[1],
                                 .checkpoint_time = words[2] ? strtod(words[2], NULL) : NAN};
    return is_untouched(aside, &earlier) ? add(aside, earlier, error) : HS_OK;
}

hs_status hs_set_aside_find(hs_set_aside *aside, const hs_files *files, const hs_problem *problem, const char *record,
                            hs_error *error) {
    aside->files = files;
    g_auto(GStrv) lines = g_strsplit(record ? record : "", "\n", 0);
    for (char **line = lines; *line; line++) HS_TRY(find_one(aside, problem, *line, error));
    return HS_OK;
}

// A name with a lock file is not free, because a run is about to write its own result there.
static bool is_free(const hs_set_aside *aside, int number) {
    return !exists(aside, number, HS_RESULT_ENDING) && !exists(aside, number, HS_LOCK_ENDING);
}

// A finished result takes the lowest number that is either free or in heatsim's record, and any result with that number
// moves to the first one that is free for a checkpoint too. An unfinished result simply takes the latter.
hs_status hs_set_aside_plan(hs_set_aside *aside, const hs_result_header *header, hs_error *error) {
    const hs_files *files = aside->files;
    int first_free = 1;
    while (!is_free(aside, first_free) || exists(aside, first_free, HS_CHECKPOINT_ENDING)) first_free++;
    int number = header->finished ? 1 : first_free;
    while (number < first_free && !is_free(aside, number) && !with_number(aside, number)) number++;
    hs_earlier_result *displaced = with_number(aside, number);
    if (displaced) HS_TRY(give_number(aside, displaced, first_free, error));
    aside->has_last_run = true;
    const hs_earlier_result last = {.number = number,
                                    .run_id = header->labels.run_id,
                                    .checkpoint_time =
                                        header->finished ? NAN : time_of_checkpoint(files->checkpoint, files->result),
                                    .finished = header->finished};
    return add(aside, last, error);
}

char *hs_set_aside_record(const hs_set_aside *aside) {
    GString *record = g_string_new(NULL);
    for (int64_t i = 0; i < aside->results.count; i++) {
        const hs_earlier_result *earlier = &aside->results.items[i];
        g_string_append_printf(record, "%d %s", earlier->number, earlier->run_id);
        if (!isnan(earlier->checkpoint_time)) g_string_append_printf(record, " %.17g", earlier->checkpoint_time);
        g_string_append_c(record, '\n');
    }
    return g_string_free(record, record->len == 0);
}

// A file that `heatsim paraview` wrote for one result would not match the next result of that name.
static void remove_paraview_file(const hs_set_aside *aside, int number) {
    g_autofree char *path = name_of(aside, number, HS_PARAVIEW_ENDING);
    if (hs_is_paraview_file(path)) (void)hs_file_remove(path, &(hs_error){""});
}

static void report_move(const hs_files *files, const hs_earlier_result *moved, const hs_warnings *remarks,
                        const hs_warnings *warnings) {
    const hs_origin origin = {.file = files->result};
    if (!isnan(moved->checkpoint_time))
        hs_warn(warnings, &origin,
                "the unfinished run here is not continued; its frames are set aside in %s with its checkpoint, and "
                "the run starts again",
                moved->path);
    else if (!moved->finished)
        hs_warn(warnings, &origin,
                "the unfinished run here is not continued; its frames are set aside in %s, and the run starts again",
                moved->path);
    else if (moved->number == 1)
        hs_warn(remarks, NULL, "The earlier result is set aside in %s", moved->path);
    else
        hs_warn(warnings, &origin,
                "the earlier result is set aside in %s, since heatsim has no record of putting %s there and leaves "
                "it alone; rename or remove that file to free its name",
                moved->path, files->previous);
}

// The result moves first and its checkpoint second. A kill between the two leaves an orphan under a name that the next
// run needs, and that run returns it to its result.
static hs_status move_one(const hs_set_aside *aside, const hs_earlier_result *earlier, const hs_warnings *warnings,
                          hs_error *error) {
    g_autofree char *from = earlier->moves_from ? name_of(aside, earlier->moves_from, HS_CHECKPOINT_ENDING)
                                                : g_strdup(aside->files->checkpoint);
    g_autofree char *to = name_of(aside, earlier->number, HS_CHECKPOINT_ENDING);
    const bool has_checkpoint = !earlier->finished && hs_is_checkpoint_of(from, earlier->found_at);
    // The names were free when they were chosen, but finding the initial state may have taken hours since then.
    if (!is_free(aside, earlier->number)) return hs_file_write_failed(earlier->path, EEXIST, error);
    HS_TRY(hs_orphan_return(to, warnings, error));
    if (has_checkpoint && hs_file_exists(to)) return hs_file_write_failed(to, EEXIST, error);
    remove_paraview_file(aside, earlier->number);
    HS_TRY(hs_file_rename(earlier->found_at, earlier->path, error));
    return has_checkpoint ? hs_file_rename(from, to, error) : HS_OK;
}

hs_status hs_set_aside_move(hs_set_aside *aside, const hs_warnings *remarks, const hs_warnings *warnings,
                            hs_error *error) {
    for (int64_t i = 0; i < aside->results.count; i++) {
        hs_earlier_result *earlier = &aside->results.items[i];
        if (earlier->moves_from == earlier->number) continue;
        HS_TRY(move_one(aside, earlier, warnings, error));
        if (earlier->moves_from)
            hs_warn(remarks, NULL, "The older result in %s moves to %s", earlier->found_at, earlier->path);
        else
            report_move(aside->files, earlier, remarks, warnings);
        earlier->moves_from = earlier->number;
    }
    return HS_OK;
}

// The checkpoint goes first, so that a kill leaves a result that is still in the record, rather than an orphan.
static hs_status delete_one(const hs_set_aside *aside, const hs_earlier_result *earlier, const hs_earlier_result *kept,
                            const hs_warnings *notices, hs_error *error) {
    g_autofree char *checkpoint = name_of(aside, earlier->number, HS_CHECKPOINT_ENDING);
    const bool has_checkpoint = hs_is_checkpoint_of(checkpoint, earlier->path);
    remove_paraview_file(aside, earlier->number);
    if (has_checkpoint) HS_TRY(hs_file_remove(checkpoint, error));
    HS_TRY(hs_file_remove(earlier->path, error));
    const bool is_before_last = aside->has_last_run && earlier - aside->results.items == aside->results.count - 2;
    // The Python package knows this notice by its first word.
    hs_warn(notices, NULL, "Deleted the %sresult%s of %s, which had been %s. A newer result is now in %s.",
            earlier->finished ? "" : "unfinished ", has_checkpoint ? " and checkpoint" : "",
            is_before_last ? "the run before last" : "an older run", earlier->found_at, kept->path);
    return HS_OK;
}

void hs_set_aside_prune(hs_set_aside *aside, const hs_warnings *notices, const hs_warnings *warnings) {
    // The user may have moved or replaced any of the files during the run, so each is checked again.
    const hs_earlier_result *kept = NULL; // the newest finished result so far or, failing that, the newest
    for (int64_t i = aside->results.count - 1; i >= 0; i--) {
        hs_earlier_result *earlier = &aside->results.items[i];
        if (!is_untouched(aside, earlier)) continue;
        hs_error error;
        if (!kept || (earlier->finished && !kept->finished))
            kept = earlier;
        else if (delete_one(aside, earlier, kept, notices, &error) != HS_OK)
            hs_warn(warnings, NULL, "%s", error.message);
    }
}

void hs_set_aside_free(hs_set_aside *aside) {
    free(aside->results.items);
    hs_pool_free(&aside->pool);
}
