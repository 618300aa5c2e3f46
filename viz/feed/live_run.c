#include "feed/live_run.h"

#include "feed/describe.h"

#include <stdlib.h>

// The snapshot is kept, since it holds the datums of the enthalpy, without which no moment could be taken.
static hs_status start(hs_live_run *run, const hs_moment *moment, hs_error *error) {
    hs_simulation *simulation = &run->simulation;
    const hs_setup *setup = &simulation->setup;
    if (!simulation->is_solved) hs_snapshot_free(&simulation->snapshot);
    run->is_carried = moment && !setup->problem->time.steady;
    if (run->is_carried) {
        HS_TRY(hs_snapshot_allocate(setup->model, setup->choice.scheme, &simulation->snapshot, error));
        HS_TRY(hs_moment_restore(moment, setup->model, &simulation->snapshot, error));
    } else {
        HS_TRY(hs_simulation_start(simulation, error));
    }
    return hs_simulation_go_on(simulation, error);
}

hs_status hs_live_run_create(const hs_loader *loader, hs_draft draft, const hs_live_run *earlier,
                             const hs_moment *moment, hs_live_run **created, hs_error *error) {
    hs_live_run *run = *created = calloc(1, sizeof *run);
    if (!run) {
        hs_draft_free(&draft);
        return HS_OUT_OF_MEMORY(error);
    }
    run->draft = draft;
    run->log.is_quiet = earlier != NULL;
    hs_request request = loader->request;
    request.text = draft.text;
    request.overrides = (const char **)draft.overrides->pdata;
    request.override_count = (int)draft.overrides->len;
    request.record = &run->config;
    HS_TRY(loader->load(loader->context, request, &run->log, &run->simulation, error));
    if (!draft.text) run->draft.text = g_ref_string_new(run->config.text);
    HS_TRY(start(run, moment, error));
    hs_draft_shorten(run->log.text);
    HS_TRY(hs_watch_create(HS_SCENE_CONFIG, &run->simulation, &run->log, &run->watch, error));
    return hs_describe_config(&run->config, earlier ? hs_watch_scene(earlier->watch) : NULL, hs_watch_scene(run->watch),
                              error);
}

void hs_live_run_destroy(hs_live_run *run) {
    if (!run) return;
    hs_watch_destroy(run->watch);
    hs_simulation_close(&run->simulation);
    hs_pool_free(&run->config.pool);
    hs_draft_free(&run->draft);
    free(run);
}

hs_status hs_live_run_rewind(hs_live_run *run, hs_error *error) {
    HS_TRY(start(run, NULL, error));
    run->may_pass_end = run->failed = false;
    hs_watch_rewind(run->watch);
    return HS_OK;
}
