// Shows a simulation's field in the window between batches of steps, and paces the steps. It never changes the field.
#pragma once

#include "feed/view_sampler.h"
#include "run/simulation.h"

// Collects as many warnings as fit, one on each line, for the window to show. Initialise it to zero.
typedef struct {
    char text[4 * HS_MESSAGE_SIZE];
    bool is_quiet; // they are not printed too
} hs_warning_log;

typedef struct hs_watch hs_watch;

// The watch becomes the listener of the simulation's probes. The simulation must have a stepper, and must outlive the
// watch. *created must be destroyed even after a failure.
hs_status hs_watch_create(hs_scene_kind kind, hs_simulation *simulation, const hs_warning_log *log, hs_watch **created,
                          hs_error *error);
void hs_watch_destroy(hs_watch *watch); // accepts null

// The caller may add to the scene until hs_watch_begin.
hs_scene *hs_watch_scene(const hs_watch *watch);
const hs_run_so_far *hs_watch_so_far(const hs_watch *watch);
// Whether the steps are held back, for a short while, until the window has its first picture.
bool hs_watch_awaits_picture(const hs_watch *watch);

// Puts the model in the window.
void hs_watch_begin(hs_watch *watch, hs_link *link);
// After that, this takes over the past of an earlier model. A channel continues the trace of the same name.
void hs_watch_continue(hs_watch *watch, const hs_run_so_far *so_far, const hs_scene *earlier);
// Call the first after resetting the field to time zero, and the second after changing it other than by stepping.
void hs_watch_rewind(hs_watch *watch);
void hs_watch_invalidate(hs_watch *watch);

// Draws a picture if one is due, and gives the number of steps to take next. If that is zero, it first waits briefly.
hs_status hs_watch_update(hs_watch *watch, const hs_window_message *from_window, const hs_state *state, bool ended,
                          int64_t *steps, hs_error *error);
// After that, this is the longest step that keeps to the pace if the steps adapt, in seconds. Otherwise it is infinite.
double hs_watch_longest_step(const hs_watch *watch);
// For a run that writes a result. Waits until steps are due or `must_go_on` returns true, and returns how many steps to
// take. Errors are shown in the window, and do not stop the run.
int64_t hs_watch_wait_for_steps(hs_watch *watch, const hs_state *state, bool (*must_go_on)(void));
