// Records a film through ffmpeg. A thread hands it the latest picture at a steady rate, so the window never waits.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum { HS_NO_FILM, HS_FILM_MP4, HS_FILM_GIF } hs_film_format;

typedef struct hs_film hs_film;

// Names the film after `name`, as hs_new_file_claim does. `wake` is called once the film is done. *film is null after a
// failure.
hs_status hs_film_start(const char *name, hs_film_format format, const int size[2], void (*wake)(void), hs_film **film,
                        hs_error *error);
// Takes over a picture of the film's size that malloc has made. Its pixels are 0xAARRGGBB, with the rows going up.
void hs_film_show(hs_film *film, uint32_t *pixels);
void hs_film_stop(hs_film *film);
// Whether it has been stopped and its file is complete, or it has failed.
bool hs_film_is_done(hs_film *film);
// Stops the film, waits for its file and destroys it. The message says how it went, whatever the status.
hs_status hs_film_finish(hs_film *film, hs_error *message);
