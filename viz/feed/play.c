#include "feed/play.h"

#include "base/clock.h"
#include "feed/brush.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const double POLL_SECONDS = 0.1;

// A loaded model and the state of its run.
typedef struct {
    hs_simulation simulation;
    hs_warning_log log;
    hs_watch *watch;
    bool may_pass_end; // the run may continue past its end time
    bool failed;
} live_run;

struct hs_play {
    hs_loader loader;
    hs_link *link;
    live_run *current;
    hs_error load_error; // why the current files failed to load; empty if they loaded
    uint64_t stamp_loaded, stamp_seen;
    double next_poll;
    hs_window_message from_window;
    hs_held_cells held; // by the brush
};

static const hs_problem *problem_of(const live_run *run) {
    return run->simulation.setup.problem;
}

// Returns a hash that changes when any input file is written or replaced.
static uint64_t stamp_files(const hs_problem *problem) {
    uint64_t stamp = 0;
    for (int i = 0; i < problem->input_file_count; i++) {
        struct stat file;
        if (stat(problem->input_files[i], &file) != 0 || !S_ISREG(file.st_mode)) file = (struct stat){0};
        const uint64_t parts[] = {file.st_ino, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
        for (int k = 0; k < 4; k++) stamp = (stamp + parts[k]) * 0x9e3779b97f4a7c15U;
    }
    return stamp;
}

static void free_run(live_run *run) {
    if (!run) return;
    hs_watch_destroy(run->watch);
    hs_simulation_close(&run->simulation);
    free(run);
}

// *started must be freed even after a failure.
static hs_status start_run(const hs_play *play, live_run **started, hs_error *error) {
    live_run *run = *started = calloc(1, sizeof *run);
    if (!run) return HS_OUT_OF_MEMORY(error);
    HS_TRY(play->loader.load(play->loader.context, &run->log, &run->simulation, error));
    HS_TRY(hs_simulation_rewind(&run->simulation, error));
    return hs_watch_create(HS_SCENE_CONFIG, &run->simulation, &run->log, &run->watch, error);
}

hs_status hs_play_create(hs_loader loader, hs_play **play, hs_error *error) {
    *play = calloc(1, sizeof **play);
    if (!*play) return HS_OUT_OF_MEMORY(error);
    (*play)->loader = loader;
    HS_TRY(start_run(*play, &(*play)->current, error));
    (*play)->stamp_loaded = (*play)->stamp_seen = stamp_files(problem_of((*play)->current));
    return HS_OK;
}

void hs_play_destroy(hs_play *play) {
    if (!play) return;
    free_run(play->current);
    free(play->held.cells.items);
    free(play);
}

// A save during the load must still trigger another reload, so the stamp from before the load is kept. The new model's
// files, which may be a different set, are stamped afresh only if nothing was saved meanwhile.
static void reload(hs_play *play) {
    live_run *next = NULL;
    hs_error error;
    play->stamp_loaded = play->stamp_seen;
    if (start_run(play, &next, &error) != HS_OK) {
        free_run(next);
        fprintf(stderr, "error: %s\n", error.message);
        hs_error_set(&play->load_error, NULL, "%s\nThe model from before this change is still shown.", error.message);
        hs_link_send_error(play->link, play->load_error.message);
        return;
    }
    if (stamp_files(problem_of(play->current)) == play->stamp_loaded)
        play->stamp_loaded = play->stamp_seen = stamp_files(problem_of(next));
    free_run(play->current);
    play->current = next;
    play->load_error.message[0] = '\0';
    hs_watch_begin(next->watch, play->link);
}

// An editor may save in several operations, so the files are reloaded only after one poll with no further change.
static void follow_files(hs_play *play) {
    if (hs_clock() < play->next_poll) return;
    const uint64_t before = play->stamp_seen;
    play->stamp_seen = stamp_files(problem_of(play->current));
    if (play->stamp_seen == before && before != play->stamp_loaded) reload(play);
    play->next_poll = hs_clock() + POLL_SECONDS;
}

// Lets the run continue past its end time. It refuses if convection varies in time, because the step's stability limit
// was found only for the convection up to the end.
static void continue_past_end(hs_play *play) {
    const hs_problem *problem = problem_of(play->current);
    if (problem->time.steady) return;
    const bool safe = !play->current->simulation.setup.model->convection_varies;
    play->current->may_pass_end = safe;
    if (!safe && hs_simulation_is_past_end(&play->current->simulation))
        hs_link_send_error(play->link,
                           "Convection that varies in time stops at time.end. Restart, or give a later end.");
}

static hs_status apply_command(hs_play *play, const hs_view_command *command, hs_error *error) {
    live_run *run = play->current;
    if (command->kind == HS_VIEW_COMMAND_RESTART) {
        HS_TRY(hs_simulation_rewind(&run->simulation, error));
        run->may_pass_end = run->failed = false;
        hs_watch_rewind(run->watch);
        hs_link_send_error(play->link, play->load_error.message);
    } else if (command->kind == HS_VIEW_COMMAND_STROKE && problem_of(run)->time.steady) {
        hs_link_send_error(play->link, "The brush needs a model that runs in time, and this one is steady.");
    } else if (command->kind == HS_VIEW_COMMAND_STROKE) {
        HS_TRY(hs_brush_paint(&run->simulation, &command->stroke, error));
        hs_watch_invalidate(run->watch);
    }
    if (command->kind == HS_VIEW_COMMAND_STROKE ||
        (command->kind != HS_VIEW_COMMAND_RESTART && hs_simulation_is_past_end(&run->simulation)))
        continue_past_end(play);
    return HS_OK;
}

// One iteration of the feed's loop. While the brush is down it takes at most one step, so that every step starts from
// freshly painted cells.
static hs_status iterate(hs_play *play, hs_error *error) {
    live_run *run = play->current;
    for (int i = 0; i < play->from_window.command_count; i++)
        HS_TRY(apply_command(play, &play->from_window.commands[i], error));
    int64_t steps = 0;
    HS_TRY(hs_simulation_plan_steps(&run->simulation, error));
    const bool holding = play->from_window.settings.brush_down && !problem_of(run)->time.steady;
    if (holding) HS_TRY(hs_brush_hold(&run->simulation, &play->from_window.settings.brush, &play->held, error));
    const bool ended = run->failed || (hs_simulation_is_past_end(&run->simulation) && !run->may_pass_end);
    HS_TRY(hs_watch_update(run->watch, &play->from_window, &run->simulation.state, ended, &steps, error));
    if (!steps) return HS_OK;
    return holding ? hs_simulation_step_holding(&run->simulation, &play->held, error)
                   : hs_simulation_advance(&run->simulation, steps, error);
}

void hs_play_feed(hs_play *play, hs_link *link) {
    play->link = link;
    hs_watch_begin(play->current->watch, link);
    for (hs_link_collect(link, &play->from_window); !play->from_window.closed;
         hs_link_collect(link, &play->from_window)) {
        hs_error error;
        if (iterate(play, &error) != HS_OK) {
            if (!play->current->failed) fprintf(stderr, "error: %s\n", error.message);
            if (!play->current->failed) hs_link_send_error(link, error.message);
            play->current->failed = true;
            hs_link_wait(link, POLL_SECONDS);
        }
        follow_files(play);
    }
}
