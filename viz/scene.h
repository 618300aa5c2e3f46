// A scene is everything that the window shows of a model except the field's values. Both threads hold references to it,
// and it never changes once it has been sent to the window.
#pragma once

#include "part.h"

typedef enum {
    HS_SCENE_CONFIG, // a model that runs for the window alone
    HS_SCENE_RUN,    // a run that writes a result, and can only be watched
    HS_SCENE_RESULT,
} hs_scene_kind;

typedef struct {
    const char *name;
    double value;
    double low, high; // the ends of its slider
} hs_scene_parameter;

typedef struct {
    hs_pool pool;
    int references;
    int serial; // tells the scenes of a window apart
    hs_scene_kind kind;
    hs_model_description description;
    hs_part part;
    const char *warnings; // lines; may be empty
    double absolute_zero;
    double metres;                      // in the unit of length
    int gpu;                            // the GPU that holds the field, or -1
    bool has_conductivities, has_watts; // without watts, they are diffusivities

    // Only a model that can be edited has these.
    const char *name; // of its file
    bool is_edit;     // it comes from a change that was made in the window
    hs_scene_parameter *parameters;
    const char **palette; // the materials that may be drawn
    int parameter_count, palette_count;
} hs_scene;

// Returns an empty scene with one reference, or null if out of memory.
hs_scene *hs_scene_create(hs_scene_kind kind);
hs_scene *hs_scene_retain(hs_scene *scene);
void hs_scene_release(hs_scene *scene); // accepts null
