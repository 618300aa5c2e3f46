// `heatsim view`: runs a config or an example in a window, or replays a result.
#include "cli/chooser.h"
#include "cli/commands.h"
#include "cli/level_progress.h"
#include "cli/report.h"
#include "cli/warnings.h"
#include "feed/play.h"
#include "feed/replay.h"
#include "io/recording.h"
#include "viewer.h"

typedef struct {
    hs_loader loader;
    bool gpu_is_started; // by an earlier load
    hs_play *play;       // either this or `replay` is set, unless the user chooses the model
    hs_replay *replay;
} view_session;

static hs_status load(void *context, hs_request request, hs_warning_log *log, hs_simulation *simulation,
                      hs_error *error) {
    view_session *show = context;
    const hs_setup *setup = &simulation->setup;
    request.warnings = (hs_warnings){hs_print_warning, log};
    request.gpu_is_started = show->gpu_is_started;
    HS_TRY(hs_simulation_read_config(&request, simulation, error));
    hs_level_progress progress = {0};
    const hs_level_observer observer = log->is_quiet ? (hs_level_observer){0} : hs_level_progress_observer(&progress);
    // To refine the grid of a transient model, the window would have to wait for several whole runs.
    HS_TRY(setup->problem->time.steady ? hs_simulation_refine(simulation, NULL, observer, error)
                                       : hs_simulation_place_first(simulation, error));
    show->gpu_is_started |= hs_device_is_gpu(&setup->device);
    if (log->is_quiet) return HS_OK;
    hs_device_explain(&setup->device);
    fprintf(stderr, "Showing %s, on %s\n", setup->problem->input_files[0], setup->device.description);
    return HS_OK;
}

static hs_status feed_viewer(void *context, hs_link *link, hs_error *error) {
    (void)error;
    const view_session *show = context;
    hs_device_use_threads(show->loader.request.threads);
    if (show->play)
        hs_play_feed(show->play, link);
    else if (show->replay)
        hs_replay_feed(show->replay, link);
    else
        hs_chooser_feed(show->loader, link);
    return HS_OK;
}

static hs_status open_file(view_session *show, hs_error *error) {
    const hs_request *request = &show->loader.request;
    if (!request->config)
        return request->override_count ? HS_REJECT(error, NULL, "`heatsim view` needs a config for --set to change")
                                       : HS_OK;
    if (!hs_recording_recognise(request->config)) return hs_play_create(show->loader, &show->play, error);
    if (request->override_count || request->has_device)
        return HS_REJECT(error, &(hs_origin){.file = request->config},
                         "--set and --device are for a config, and this is an HDF5 file");
    return hs_replay_create(request->config, false, &show->replay, error);
}

hs_status hs_command_view(const hs_options *options, hs_error *error) {
    const char *file = options->request.config;
    view_session show = {.loader = {load, &show, options->request}};
    hs_chooser_entry entries[HS_MOST_ENTRIES];
    const hs_viewer_options wanted = {file ? file : "Examples", options->paused, 1, entries,
                                      file ? 0 : hs_chooser_list(entries)};
    hs_viewer *viewer = NULL;
    hs_status status = open_file(&show, error);
    if (status == HS_OK) status = hs_viewer_open(&wanted, &viewer, error);
    if (status == HS_OK) status = hs_viewer_show(viewer, feed_viewer, &show, error);
    hs_play_destroy(show.play);
    hs_replay_destroy(show.replay);
    return status;
}
