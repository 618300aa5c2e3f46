// The history of a run in the window: moments spread over the time so far, which can be saved as a result.
#pragma once

#include "feed/moment.h"

enum { HS_MOST_HISTORY = 256 };
// The memory for a history, and as much again for the moments that an undo goes back to.
static const double HS_MOMENTS_BYTES = 256 << 20;

// What has been done to a run since time zero.
typedef struct {
    int physics;     // tells apart the models that the run has had, if they differ in more than their thermometers
    bool is_altered; // the run is no longer what its config alone would give
} hs_lineage;

// It starts zeroed.
typedef struct {
    struct {
        hs_moment *moment;
        hs_lineage lineage;
    } frames[HS_MOST_HISTORY];
    int count;
    double interval; // between frames, s
    bool is_due;     // the next moment is kept, however soon it comes
} hs_history;

// Keeps the simulation's present moment if a frame is due, and there is memory for it. A history that is full drops
// every second frame.
void hs_history_follow(hs_history *history, hs_simulation *simulation, hs_scene *scene, hs_lineage lineage);
// After that, returns the seconds from a time until the next frame is due. It is infinite if no frames are kept.
double hs_history_wait(const hs_history *history, double time);
// Drops the frames from a time on, in seconds. Zero empties the history.
void hs_history_cut(hs_history *history, double time);
// Writes the frames and the present moment as a result of the simulation's model, at a path that must not exist.
hs_status hs_history_write(const hs_history *history, hs_simulation *simulation, hs_lineage lineage, const char *path,
                           hs_error *error);
