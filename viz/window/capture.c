#include "window/capture.h"

#include "io/picture.h"
#include "new_file.h"
#include "window/gl.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

// Returns null if out of memory.
static uint32_t *read_pixels(const int crop[4]) {
    uint32_t *pixels = malloc((size_t)crop[2] * (size_t)crop[3] * sizeof *pixels);
    if (pixels) glReadPixels(crop[0], crop[1], crop[2], crop[3], GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, pixels);
    return pixels;
}

static void report(hs_controls *controls, hs_status status, const hs_error *message) {
    fprintf(stderr, "%s\n", message->message);
    hs_controls_notify(controls, message->message);
    controls->is_refusal = status != HS_OK;
}

static hs_status save_picture(const hs_controls *controls, hs_error *message) {
    const int *crop = controls->crop;
    hs_new_file file;
    HS_TRY(hs_new_file_claim(hs_controls_name(controls), ".png", &file, message));
    uint32_t *pixels = read_pixels(crop);
    const int cause =
        pixels ? hs_picture_write(file.path, pixels, crop[2], crop[3], -crop[2] * (int)sizeof *pixels) : ENOMEM;
    free(pixels);
    if (cause) return hs_new_file_fail(&file, cause, message);
    hs_error_set(message, NULL, "Saved %s", file.path);
    return HS_OK;
}

void hs_capture_save(hs_controls *controls) {
    hs_error message;
    report(controls, save_picture(controls, &message), &message);
}

void hs_recorder_close(hs_recorder *recorder, hs_controls *controls) {
    if (!recorder->film) return;
    hs_error message;
    report(controls, hs_film_finish(recorder->film, &message), &message);
    if (!recorder->is_stopped) controls->filming = HS_NO_FILM;
    *recorder = (hs_recorder){0};
}

void hs_recorder_follow(hs_recorder *recorder, hs_controls *controls, void (*wake)(void)) {
    if (recorder->film && !controls->filming) {
        hs_film_stop(recorder->film);
        recorder->is_stopped = true;
    }
    if (recorder->film && hs_film_is_done(recorder->film)) hs_recorder_close(recorder, controls);
    if (recorder->film || !controls->filming) return;
    hs_error error;
    for (int side = 0; side < 2; side++) recorder->size[side] = controls->crop[2 + side];
    controls->notice[0] = '\0';
    if (hs_film_start(hs_controls_name(controls), controls->filming, recorder->size, wake, &recorder->film, &error) ==
        HS_OK)
        return;
    controls->filming = HS_NO_FILM;
    report(controls, HS_FAILED, &error);
}

// A film has one size, so it ends when the picture's changes.
void hs_recorder_take(hs_recorder *recorder, hs_controls *controls) {
    if (!recorder->film || recorder->is_stopped) return;
    if (controls->crop[2] != recorder->size[0] || controls->crop[3] != recorder->size[1]) {
        controls->filming = HS_NO_FILM;
        hs_recorder_follow(recorder, controls, NULL);
        return;
    }
    uint32_t *pixels = read_pixels(controls->crop);
    if (pixels) hs_film_show(recorder->film, pixels);
}
