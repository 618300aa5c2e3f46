// The window. Only the program's first thread may call these.
#pragma once

#include "link.h"

typedef struct {
    const char *file; // that is shown; it names the window and its pictures
    bool paused;
    double speed;
} hs_viewer_options;

typedef struct hs_viewer hs_viewer;
typedef hs_status hs_feed(void *context, hs_link *link, hs_error *error);

// Says what is missing if there can be no window, and leaves *viewer null.
hs_status hs_viewer_open(const hs_viewer_options *options, hs_viewer **viewer, hs_error *error);
// Runs the feed on a second thread, and shows it until the user closes the window or the feed returns. Then destroys
// the viewer, waits for the feed, and gives its outcome.
hs_status hs_viewer_show(hs_viewer *viewer, hs_feed *feed, void *context, hs_error *error);
