// What the window shows, apart from the values. Once it is sent to the window it never changes, and both threads hold
// it.
#pragma once

#include "io/outline.h"

typedef enum {
    HS_SCENE_CONFIG, // a model that runs for the window alone
    HS_SCENE_RUN,    // a real run, which can only be watched
    HS_SCENE_RESULT,
} hs_scene_kind;

typedef struct {
    hs_pool pool;
    int holders;
    int serial; // tells the scenes of a window apart
    hs_scene_kind kind;
    hs_outline outline;
    const char *warnings; // lines; may be empty
    double absolute_zero;
    int gpu; // that holds the field, or -1
} hs_scene;

// An empty scene with one holder, or null when there is no memory.
hs_scene *hs_scene_create(hs_scene_kind kind);
hs_scene *hs_scene_hold(hs_scene *scene);
void hs_scene_release(hs_scene *scene); // accepts null
