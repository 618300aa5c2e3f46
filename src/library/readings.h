// Reads a simulation at its present time, after solving it if it is steady. What these functions give belongs to the
// session.
#pragma once

#include "library/session.h"

hs_status hs_session_summary(hs_session *session, const char **json, hs_error *error);
// Gives the number at a dotted key of the summary.
hs_status hs_session_get(hs_session *session, const char *key, double *number, hs_error *error);

// These two fill the session's `numbers`.
hs_status hs_session_field(hs_session *session, const char *name, hs_error *error);
hs_status hs_session_edges(hs_session *session, int axis, hs_error *error);
