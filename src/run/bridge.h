// Finds the figures of a thermal bridge, which problem/bridge.h defines.
#pragma once

#include "run/setup.h"

// Writes them among the readings of a snapshot that holds the steady state, so that its checkpoint keeps them. This
// solves the model once more, for fRsi. It does nothing without a bridge. All ranks call it together.
hs_status hs_bridge_solve(const hs_setup *setup, hs_snapshot *steady, hs_error *error);
