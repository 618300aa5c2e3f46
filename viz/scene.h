// A scene is everything that the window shows of a model except the field's values. Both threads hold references to it,
// and it never changes once it has been sent to the window.
#pragma once

#include "gauges.h"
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

// A number that follows the run: a probe's temperature, or a reading of a coupler.
typedef struct {
    const char *name;
    const char *series; // its path in the group `series` of a result
    const char *unit;   // null for a temperature
    double factor;      // takes its value to that unit
} hs_scene_channel;

// A stream's path, from its inlet on.
typedef struct {
    double (*points)[3];
    int count;
} hs_scene_path;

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

    // The probes come first, then the couplers' temperatures, and then their other readings.
    hs_scene_channel *channels;
    int channel_count, temperature_count;
    int omitted_readings; // of couplers, beyond HS_MOST_COUPLER_READINGS
    hs_scene_path *paths;
    int path_count;

    // Only a model that can be edited has these.
    const char *name; // of its file
    bool is_edit;     // it comes from a change that was made in the window
    hs_scene_parameter *parameters;
    const char **palette; // the materials that may be drawn
    int parameter_count, palette_count;
} hs_scene;

static inline int hs_scene_coupler_readings(const hs_scene *scene) {
    return scene->channel_count - scene->description.probe_count;
}

// Returns an empty scene with one reference, or null if out of memory.
hs_scene *hs_scene_create(hs_scene_kind kind);
hs_scene *hs_scene_retain(hs_scene *scene);
void hs_scene_release(hs_scene *scene); // accepts null
