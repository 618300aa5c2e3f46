// The view sampler. It makes the pictures and cursor readouts that the window asks for, from any source of a field.
#pragma once

#include "feed/field_source.h"
#include "link.h"

// What is shown of a run's past.
typedef struct {
    hs_traces traces;
    double range[2]; // of the field's values; both are NaN until one is known
} hs_run_so_far;

// Set the first three members, and zero the rest. The feed keeps the next six up to date, and frees `section`.
typedef struct {
    hs_link *link;
    const hs_scene *scene;
    hs_field_source field_source;

    double reference;
    hs_playback_status playback;
    hs_run_so_far so_far;
    bool stale;             // any of these, or the field, has changed since the last picture
    bool has_new_materials; // the source gives other materials than it did for the last picture
    bool is_solver_behind;  // a whole batch of steps is already due

    hs_section section; // of the outline, in the slice on view
    hs_view shown;
    hs_gauge_settings gauged;
    int cursor[2];
    double low, high;
    bool is_uniform;   // that range has been widened
    double due, moved; // hs_clock times: when a changing field is next drawn, and when the view last changed
    double rationed;   // when it is next drawn if the solver needs all the time
} hs_view_sampler;

// Draws a picture and reads the cursor's value, if either is due. A changing field (`in_motion`) is drawn seldom enough
// that the pictures take a small share of the time. If the field is not finite, it draws what it can and then fails.
hs_status hs_view_sampler_update(hs_view_sampler *sampler, const hs_view_settings *settings, bool in_motion,
                                 hs_error *error);
