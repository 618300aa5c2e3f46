// The feed for `heatsim view CONFIG`. It runs a model only for display, carries out the window's commands on it, and
// reloads it when its input files change.
#pragma once

#include "feed/live_run.h"

typedef struct hs_play hs_play;

// Loads the first model. The caller must destroy *play even if this fails.
hs_status hs_play_create(hs_loader loader, hs_play **play, hs_error *error);
void hs_play_destroy(hs_play *play); // accepts null
// Returns the chooser's entry that the user opens next, or -1 when the window closes. Whatever goes wrong is shown
// there.
int hs_play_feed(hs_play *play, hs_link *link);
