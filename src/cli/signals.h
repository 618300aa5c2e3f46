// SIGINT and SIGTERM end the program at once, except while a run has something to lose. Then they ask it to stop.
#pragma once

#include "base/error.h"

#include <stdbool.h>

hs_status hs_signals_install(hs_error *error);
void hs_signals_defer(bool defer);
bool hs_signals_pending(void);
// 128 + the signal that came, or zero.
int hs_signals_exit_code(void);
