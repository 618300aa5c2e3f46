// The feed of `heatsim view RESULT.h5`: the frames of a result, with those that a run adds meanwhile.
#pragma once

#include "link.h"

typedef struct hs_replay hs_replay;

// Starts at the first frame of a finished result, unless `from_end`, and at the newest of another. `path` must outlive
// *replay, which is to be destroyed whatever happens.
hs_status hs_replay_create(const char *path, bool from_end, hs_replay **replay, hs_error *error);
void hs_replay_destroy(hs_replay *replay); // accepts null
// Returns when the window closes. Whatever goes wrong is shown there.
void hs_replay_feed(hs_replay *replay, hs_link *link);
