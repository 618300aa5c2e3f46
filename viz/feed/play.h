// The feed for `heatsim view CONFIG`. It runs a model only for display, and reloads it when its input files change.
#pragma once

#include "feed/watch.h"

// Calls hs_simulation_load, with warnings that are added to the log.
typedef struct {
    hs_status (*load)(void *context, hs_warning_log *log, hs_simulation *simulation, hs_error *error);
    void *context;
} hs_loader;

typedef struct hs_play hs_play;

// Loads the first model. The caller must destroy *play even if this fails.
hs_status hs_play_create(hs_loader loader, hs_play **play, hs_error *error);
void hs_play_destroy(hs_play *play); // accepts null
// Returns when the window closes. Whatever goes wrong is shown there.
void hs_play_feed(hs_play *play, hs_link *link);
