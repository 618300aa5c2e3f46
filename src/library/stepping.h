// Sets a simulation's values, and advances it by durations that are not known beforehand.
#pragma once

#include "library/session.h"

hs_status hs_session_set(hs_session *session, const char *key, double number, hs_error *error);

// Begins an advance by a duration in the config's unit. It takes no step.
hs_status hs_session_aim(hs_session *session, double duration, hs_error *error);
// Steps until that advance is finished, or for about this many seconds on the wall clock.
hs_status hs_session_step(hs_session *session, double seconds, hs_error *error);

double hs_session_time(const hs_session *session); // in the config's unit
