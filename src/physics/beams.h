// The flux of the beams on a face at one time, for measuring a snapshot. Any thread may call these.
#pragma once

#include "physics/coupler_state.h"

// In W/m². physics/footprint.h says which beams a face's exchange sees.
typedef struct {
    double seen, unseen;
} hs_beam_flux;

// Returns false if no beam can be on a patch at this time.
bool hs_beams_may_light(const hs_model *model, const hs_patch *patch, double time);
// `temperature` is that of the cell. `couplers` is null for the full power.
hs_beam_flux hs_beam_flux_on(const hs_model *model, const hs_coupler_state *couplers, const hs_patch *patch,
                             int64_t cell, double time, double temperature);
