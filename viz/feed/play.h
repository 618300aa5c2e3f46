// The feed of `heatsim view CONFIG`: a model that runs for the window alone, and follows its files.
#pragma once

#include "feed/watch.h"
#include "solve/schedule.h"

typedef struct {
    hs_watched watched;
    const hs_schedule *schedule;
    const hs_placement *placement;
    const hs_warnings *warnings; // for those of the run
    void *owner;                 // of all these
} hs_loaded;

// How a config becomes a model. An owner that is not null is released whatever happens.
typedef struct {
    hs_status (*load)(const void *context, hs_loaded *loaded, hs_error *error);
    void (*release)(void *owner);
    const void *context;
} hs_loader;

typedef struct hs_play hs_play;

// Loads the first model. *play is to be destroyed whatever happens.
hs_status hs_play_create(hs_loader loader, hs_play **play, hs_error *error);
void hs_play_destroy(hs_play *play); // accepts null
// Returns when the window closes. Whatever goes wrong is shown there.
void hs_play_feed(hs_play *play, hs_link *link);
