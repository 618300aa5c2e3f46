// Keeps earlier results by renaming them to NAME.prev.h5, NAME.prev-2.h5 and so on, which is called setting them aside.
// An unfinished result takes its checkpoint with it, so that it can be resumed under its new name.
//
// Each result has a record of the number and run_id of every result that was set aside for it or its predecessors. Only
// a file that matches this record is ever moved again or deleted, and none is deleted until a later run has finished.
#pragma once

#include "io/files.h"
#include "io/layout.h"

typedef struct {
    int number;     // the number in its name; 1 for NAME.prev.h5
    int moves_from; // its number before hs_set_aside_move, or zero if it still has the result's own name
    const char *path, *run_id;
    const char *found_at;   // its path when this run began
    double checkpoint_time; // the simulated time of the checkpoint that was set aside with it, or NaN if none was
    bool finished;
} hs_earlier_result;

// Initialise this to zero.
typedef struct {
    hs_pool pool;
    const hs_files *files;
    HS_LIST(hs_earlier_result) results; // the oldest first
    bool has_last_run;                  // the newest of them was at the run's own path when this run began
} hs_set_aside;

// Finds the results in `record` that are still as heatsim left them. The record may be null.
hs_status hs_set_aside_find(hs_set_aside *aside, const hs_files *files, const hs_problem *problem, const char *record,
                            hs_error *error);
// Chooses a name for the result that is now at the run's path, given its header. Nothing is moved yet.
hs_status hs_set_aside_plan(hs_set_aside *aside, const hs_result_header *header, hs_error *error);
// Returns the record to store in the new result, or null if nothing is set aside. The caller frees it with g_free.
char *hs_set_aside_record(const hs_set_aside *aside);
// Renames the files as planned. Routine moves, such as that of a finished result to NAME.prev.h5, are reported to
// `remarks`. Setting aside an unfinished result, or a finished one under another name, is reported to `warnings`.
hs_status hs_set_aside_move(hs_set_aside *aside, const hs_warnings *remarks, const hs_warnings *warnings,
                            hs_error *error);
// Deletes all the results that were set aside, with their checkpoints, except the newest and the newest finished
// one. Each deletion is reported to `notices`.
void hs_set_aside_prune(hs_set_aside *aside, const hs_warnings *notices, const hs_warnings *warnings);
void hs_set_aside_free(hs_set_aside *aside);
