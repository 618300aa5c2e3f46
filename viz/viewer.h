// Opens and runs the viewer's window. Only the main thread may call these functions.
#pragma once

#include "link.h"

typedef struct {
    const char *file; // the file being shown; the window and its screenshots are named after it
    bool paused;
    double speed;
    const hs_chooser_entry *entries; // the models among which the user may choose, if there is no file
    int entry_count;
} hs_viewer_options;

typedef struct hs_viewer hs_viewer;
typedef hs_status hs_feed(void *context, hs_link *link, hs_error *error);

// If no window can be opened, the error says what is missing and *viewer is null.
hs_status hs_viewer_open(const hs_viewer_options *options, hs_viewer **viewer, hs_error *error);
// Runs the feed on a second thread, and shows it until the user closes the window or the feed returns. Then destroys
// the viewer, waits for the feed, and gives its outcome.
hs_status hs_viewer_show(hs_viewer *viewer, hs_feed *feed, void *context, hs_error *error);
