// Halos: copies of the cells at the other end of a periodic axis, which let a back end treat the axis as having ends.
#pragma once

#include "backend.h"
#include "base/window.h"

// The window that holds a grid and its halos.
hs_window hs_halo_window(int dimensions, const int64_t cells[3], const bool periodic[3]);
// Its part that holds some layers along an axis, and no halo there.
hs_window hs_halo_cut(hs_window window, int axis, hs_range layers);
// How many steps may pass between fills: the error from a halo's outer end moves in by one cell a step.
int64_t hs_halo_steps(const hs_window *window);
hs_status hs_halo_fill(const hs_backend *backend, hs_engine *engine, const hs_window *window, hs_error *error);
