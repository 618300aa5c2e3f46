// Progress on stderr: a bar on a terminal, and occasional plain lines otherwise; or lines of JSON for a program.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool json, terminal, drawn;
    int64_t first_step, last_step;
    double cells;
    double started, next; // by the clock
} hs_progress;

hs_progress hs_progress_start(int64_t first_step, int64_t last_step, int64_t cells, bool json);
// Where steps adapt, guesses their number: at first the planned one, and later from the share of the time that is
// `done`.
void hs_progress_expect(hs_progress *progress, int64_t step, double done, int64_t planned);
void hs_progress_show(hs_progress *progress, int64_t step);
void hs_progress_clear(hs_progress *progress);
