#include "feed/play.h"

#include "base/clock.h"
#include "feed/brush.h"
#include "post/fields.h"
#include "run/sampling.h"
#include "solve/start.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const double POLL_SECONDS = 0.1;

// A loaded model and the state of its run.
typedef struct {
    hs_loaded loaded;
    hs_stepper *stepper; // allocated separately, because the watch points to it
    hs_watch *watch;
    hs_sampling *sampling; // null until the first iteration after a start or restart
    hs_state state;
    bool may_pass_end; // the run may continue past its end time
    bool failed;
} live_run;

struct hs_play {
    hs_loader loader;
    hs_link *link;
    live_run current;
    hs_error load_error; // why the current files failed to load; empty if they loaded
    uint64_t stamp_loaded, stamp_seen;
    double next_poll;
    hs_window_message from_window;
    hs_held_cells held; // by the brush
};

static const hs_problem *problem_of(const live_run *run) {
    return run->loaded.watched.model->problem;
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

static void free_run(const hs_play *play, live_run *run) {
    hs_sampling_destroy(run->sampling);
    hs_watch_destroy(run->watch);
    if (run->stepper) hs_stepper_free(run->stepper);
    free(run->stepper);
    if (run->loaded.owner) play->loader.release(run->loaded.owner);
}

static hs_status set_initial_state(live_run *run, const hs_snapshot *start, hs_error *error) {
    const hs_model *model = run->loaded.watched.model;
    if (!run->stepper) {
        run->stepper = calloc(1, sizeof *run->stepper);
        if (!run->stepper) return HS_OUT_OF_MEMORY(error);
        HS_TRY(hs_stepper_create(run->loaded.schedule, run->loaded.placement, run->loaded.warnings, start, run->stepper,
                                 error));
    } else if (start->state.reference == run->state.reference) {
        HS_TRY(hs_stepper_restart(run->stepper, &model->mesh->grid, start, error));
    } else {
        return HS_FAIL(error, "the initial field's file has changed, and the model has not been loaded again");
    }
    hs_sampling_destroy(run->sampling);
    run->sampling = NULL;
    run->state = start->state;
    run->may_pass_end = run->failed = false;
    return HS_OK;
}

static hs_status go_to_start(live_run *run, hs_error *error) {
    hs_snapshot start = {0};
    hs_status status = hs_snapshot_allocate(run->loaded.watched.model, run->loaded.schedule->scheme, &start, error);
    if (status == HS_OK)
        status = hs_start_fill(run->loaded.watched.model, run->loaded.placement, run->loaded.warnings, &start, error);
    if (status == HS_OK) status = set_initial_state(run, &start, error);
    hs_snapshot_free(&start);
    return status;
}

static hs_status start_run(const hs_play *play, live_run *run, hs_error *error) {
    HS_TRY(play->loader.load(play->loader.context, &run->loaded, error));
    HS_TRY(go_to_start(run, error));
    return hs_watch_create(HS_SCENE_CONFIG, &run->loaded.watched, run->stepper, &run->watch, error);
}

hs_status hs_play_create(hs_loader loader, hs_play **play, hs_error *error) {
    *play = calloc(1, sizeof **play);
    if (!*play) return HS_OUT_OF_MEMORY(error);
    (*play)->loader = loader;
    HS_TRY(start_run(*play, &(*play)->current, error));
    (*play)->stamp_loaded = (*play)->stamp_seen = stamp_files(problem_of(&(*play)->current));
    return HS_OK;
}

void hs_play_destroy(hs_play *play) {
    if (!play) return;
    free_run(play, &play->current);
    free(play->held.cells.items);
    free(play);
}

// A save during the load must still trigger another reload, so the stamp from before the load is kept. The new model's
// files, which may be a different set, are stamped afresh only if nothing was saved meanwhile.
static void reload(hs_play *play) {
    live_run next = {0};
    hs_error error;
    play->stamp_loaded = play->stamp_seen;
    if (start_run(play, &next, &error) != HS_OK) {
        free_run(play, &next);
        fprintf(stderr, "error: %s\n", error.message);
        hs_error_set(&play->load_error, NULL, "%s\nThe model from before this change is still shown.", error.message);
        hs_link_send_error(play->link, play->load_error.message);
        return;
    }
    if (stamp_files(problem_of(&play->current)) == play->stamp_loaded)
        play->stamp_loaded = play->stamp_seen = stamp_files(problem_of(&next));
    free_run(play, &play->current);
    play->current = next;
    play->load_error.message[0] = '\0';
    hs_watch_begin(next.watch, play->link);
}

// An editor may save in several operations, so the files are reloaded only after one poll with no further change.
static void follow_files(hs_play *play) {
    if (hs_clock() < play->next_poll) return;
    const uint64_t before = play->stamp_seen;
    play->stamp_seen = stamp_files(problem_of(&play->current));
    if (play->stamp_seen == before && before != play->stamp_loaded) reload(play);
    play->next_poll = hs_clock() + POLL_SECONDS;
}

static bool is_past_end(const live_run *run) {
    return problem_of(run)->time.steady || run->state.time >= problem_of(run)->time.end ||
           hs_schedule_is_finished(run->loaded.schedule, &run->state);
}

// Lets the run continue past its end time. It refuses if convection varies in time, because the step's stability limit
// was found only for the convection up to the end.
static void continue_past_end(hs_play *play) {
    const hs_problem *problem = problem_of(&play->current);
    if (problem->time.steady) return;
    const bool safe = !play->current.loaded.watched.model->convection_varies;
    play->current.may_pass_end = safe;
    if (!safe && is_past_end(&play->current))
        hs_link_send_error(play->link,
                           "Convection that varies in time stops at time.end. Restart, or give a later end.");
}

static hs_status apply_command(hs_play *play, const hs_view_command *command, hs_error *error) {
    live_run *run = &play->current;
    if (command->kind == HS_VIEW_COMMAND_RESTART) {
        HS_TRY(go_to_start(run, error));
        hs_watch_rewind(run->watch);
        hs_link_send_error(play->link, play->load_error.message);
    } else if (command->kind == HS_VIEW_COMMAND_STROKE && problem_of(run)->time.steady) {
        hs_link_send_error(play->link, "The brush needs a model that runs in time, and this one is steady.");
    } else if (command->kind == HS_VIEW_COMMAND_STROKE) {
        HS_TRY(hs_brush_paint(run->loaded.watched.model, run->stepper, run->state.reference, &command->stroke, error));
        hs_watch_invalidate(run->watch);
    }
    if (command->kind == HS_VIEW_COMMAND_STROKE || (command->kind != HS_VIEW_COMMAND_RESTART && is_past_end(run)))
        continue_past_end(play);
    return HS_OK;
}

// Returns the most steps that may be taken now. Past the end time, the steps keep their last size without limit.
static int64_t plan_steps(live_run *run) {
    hs_state *state = &run->state;
    if (!is_past_end(run)) return hs_schedule_next(run->loaded.schedule, state).step - state->step;
    if (state->step == state->stretch_last_step) state->stretch_last_step = INT64_MAX;
    return INT64_MAX;
}

static void plot_probes(void *watch, double time, const double *temperatures) {
    hs_watch_plot(watch, time, temperatures);
}

static hs_status advance(live_run *run, int64_t steps, hs_error *error) {
    bool sample_is_due = false; // ignored, since no result is stored
    HS_TRY(hs_sampling_advance(run->sampling, &run->state, steps, error));
    return hs_sampling_arrive(run->sampling, &run->state, is_past_end(run) && !run->may_pass_end, &sample_is_due,
                              error);
}

static hs_status step_holding(live_run *run, const hs_held_cells *held, hs_error *error) {
    hs_status status = hs_stepper_hold(run->stepper, held, error);
    if (status == HS_OK) status = advance(run, 1, error);
    HS_TRY(hs_stepper_release(run->stepper, error));
    return status;
}

// One iteration of the feed's loop. While the brush is down it takes at most one step, so that every step starts from
// freshly painted cells.
static hs_status iterate(hs_play *play, hs_error *error) {
    live_run *run = &play->current;
    for (int i = 0; i < play->from_window.command_count; i++)
        HS_TRY(apply_command(play, &play->from_window.commands[i], error));
    if (!run->sampling)
        HS_TRY(hs_sampling_create(run->loaded.schedule, run->stepper,
                                  (hs_sample_client){.show_probes = plot_probes, .context = run->watch}, &run->state,
                                  NULL, &run->sampling, error));
    const bool holding = play->from_window.settings.brush_down && !problem_of(run)->time.steady;
    if (holding)
        HS_TRY(hs_brush_hold(run->loaded.watched.model, run->stepper, run->state.reference,
                             &play->from_window.settings.brush, &play->held, error));
    const int64_t most = plan_steps(run);
    const bool ended = run->failed || (is_past_end(run) && !run->may_pass_end);
    int64_t steps = 0;
    HS_TRY(hs_stepper_prepare(run->stepper, &run->state, error));
    HS_TRY(hs_watch_update(run->watch, &play->from_window, &run->state, ended, &steps, error));
    if (!steps) return HS_OK;
    return holding ? step_holding(run, &play->held, error) : advance(run, hs_min(steps, most), error);
}

void hs_play_feed(hs_play *play, hs_link *link) {
    play->link = link;
    hs_watch_begin(play->current.watch, link);
    for (hs_link_collect(link, &play->from_window); !play->from_window.closed;
         hs_link_collect(link, &play->from_window)) {
        hs_error error;
        if (iterate(play, &error) != HS_OK) {
            if (!play->current.failed) fprintf(stderr, "error: %s\n", error.message);
            if (!play->current.failed) hs_link_send_error(link, error.message);
            play->current.failed = true;
            hs_link_wait(link, POLL_SECONDS);
        }
        follow_files(play);
    }
}
