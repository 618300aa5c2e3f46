// Saves screenshots and films of the window. Both are of the controls' crop, and get new names in the working folder.
// A notice tells the user how that went.
#pragma once

#include "window/controls.h"

// Saves what has just been drawn.
void hs_capture_save(hs_controls *controls);

// It starts zeroed.
typedef struct {
    hs_film *film; // or null
    int size[2];
    bool is_stopped;
} hs_recorder;

// Starts, stops and completes films as the controls ask. Call it before the layout.
void hs_recorder_follow(hs_recorder *recorder, hs_controls *controls, void (*wake)(void));
// Adds what has just been drawn to any film.
void hs_recorder_take(hs_recorder *recorder, hs_controls *controls);
// Waits for any film to be complete.
void hs_recorder_close(hs_recorder *recorder, hs_controls *controls);
