// A model that has been loaded for the window alone, and the state of its run.
#pragma once

#include "feed/draft.h"
#include "feed/moment.h"
#include "feed/watch.h"

// Where the models come from. `load` calls hs_simulation_load, with warnings that are added to the log.
typedef struct {
    hs_status (*load)(void *context, hs_request request, hs_warning_log *log, hs_simulation *simulation,
                      hs_error *error);
    void *context;
    hs_request request; // if it has a text, the model is built in, and its input files do not last
} hs_loader;

typedef struct {
    hs_draft draft;
    hs_config_record config;
    hs_simulation simulation;
    hs_warning_log log;
    hs_watch *watch;
    bool is_carried;   // it started from a moment
    bool may_pass_end; // it may continue past its end time
    bool failed;
} hs_live_run;

// Takes over the draft, and starts its model from a moment, or from time zero if that is null. `earlier` is the run
// that is being edited, or null. *created must be destroyed even after a failure.
hs_status hs_live_run_create(const hs_loader *loader, hs_draft draft, const hs_live_run *earlier,
                             const hs_moment *moment, hs_live_run **created, hs_error *error);
void hs_live_run_destroy(hs_live_run *run); // accepts null
// Returns to time zero, in a run that is not carried.
hs_status hs_live_run_rewind(hs_live_run *run, hs_error *error);
