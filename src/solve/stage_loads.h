// The boundaries and sources that vary with time or temperature, as lists on the device that are set for each
// Runge-Kutta stage. A mixed value depends on temperature and on another variable, so it has no curve, and the host
// linearises it in every evaluation.
#pragma once

#include "physics/boundary_values.h"
#include "physics/coupler_state.h"
#include "solve/stage_spots.h"

typedef struct {
    HS_LIST(hs_load_entry) entries; // kept only for a source that the host must visit again
    hs_load_entry *on_device;
    int64_t count, room; // the entries in use on the device, and those allocated
} hs_load_entry_list;

// Cut patches, of which no two are on the same cell.
typedef struct {
    hs_load_entry_list list;
    HS_LIST(hs_face_depth) depths;
    hs_face_depth *depths_on_device;
} hs_cut_patch_list;

// A Gaussian's power at the two ends of a step, on the straight line that starts at its value and has its mean.
typedef struct {
    double ends[2];
    bool at_instants; // each stage takes the Gaussian where it then is, and not spread along its path
} hs_followed_power;

// Must start zeroed. Free it even if creating it fails.
typedef struct {
    const hs_workspace *work;
    const hs_model *model;
    const hs_coupler_state *couplers;
    HS_LIST(int32_t) coupled; // a channel for each of the loads that has a port
    hs_pool pool;
    bool is_fused; // the loads are for the fused kernel, which lists the boundary faces itself
    hs_load_entry_list faces[HS_SIDES], *sources; // by side, and by term; a boundary's is empty
    HS_LIST(hs_cut_patch_list) cut_patches;       // each cell's first one, then its second, and so on
    // The values of each term, then a flux of one, then of each condition and each source cell that needs its own.
    HS_LIST(hs_boundary_values) loads;
    int64_t fixed_loads, *load_of; // the count before the source cells' values; each varying condition's index
    // The same values at the two stages of the latest step. Each load copies those at the index that is its origin.
    hs_boundary_values *at_stages[2];
    int64_t *origins;
    const hs_controller **controls; // by load
    hs_stage_times evaluated;       // that step
    bool is_set, is_sent;           // any has been evaluated; any has reached the device
    hs_boundary_values *loads_on_device;
    int64_t load_room;
    bool mixed;                   // some value is mixed
    bool chords;                  // mixed powers are linearised by chords instead of tangents
    double time;                  // of the stage
    hs_gaussian_weights *spreads; // by term; null if there is no Gaussian
    int64_t *places;              // by cell: one more than its index in the Gaussian's list being built, or zero
    // A beam's entries put its whole power into the cells, and these take out what its faces give to their
    // surroundings. A nonlinear face gets the beam as a flux of its own instead, so its entry takes out all of it.
    hs_load_entry_list returned;
    double **incident;           // by term, and by receiver of a beam: its share of the weights in the source's list
                                 // These describe the Gaussians that hs_stage_loads_follow names.
    hs_followed_power *followed; // by term
    hs_stage_spots spots;
    double *beams, *beams_on_device; // their flux on each nonlinear face, by channel; null if no such face is lit
    double known_power;              // W into the solid, on all ranks
} hs_stage_loads;

hs_status hs_stage_loads_create(const hs_workspace *work, const hs_model *model, const hs_coupler_state *couplers,
                                bool is_fused, hs_stage_loads *stage_loads, hs_error *error);
void hs_stage_loads_free(hs_stage_loads *stage_loads);

// The values of a varying condition, as they were last set.
static inline hs_boundary_values *hs_stage_values(const hs_stage_loads *stage_loads, int64_t channel) {
    return &stage_loads->loads.items[stage_loads->load_of[channel]];
}

// The same, with the flux of any beam.
static inline hs_boundary_values hs_stage_face_values(const hs_stage_loads *stage_loads, int64_t channel) {
    hs_boundary_values around = *hs_stage_values(stage_loads, channel);
    if (stage_loads->beams) around.coefficients[HS_LAW_flux] += stage_loads->beams[channel];
    return around;
}

// Evaluates the loads a fraction of the way from the first stage of `when` to the second, by interpolating their
// values. If the model has ports, the device gets the loads only from hs_stage_loads_couple.
hs_status hs_stage_loads_set(hs_stage_loads *stage_loads, const hs_stage_times *when, double fraction, hs_error *error);
// Puts the ports' present values into the loads.
hs_status hs_stage_loads_couple(hs_stage_loads *stage_loads, hs_error *error);

// Whether a term is a Gaussian whose heat the host knows, and gives to the fused kernel as spots. Its list of entries
// then holds only watts that no spot gives.
static inline bool hs_stage_loads_follow(const hs_stage_loads *stage_loads, const hs_term *term) {
    return stage_loads->is_fused && term->gaussian && !term->coefficient->of_temperature;
}

// Says whether all such Gaussians start this step as they are at the instant of its first stage.
hs_status hs_stage_loads_start_at_instant(hs_stage_loads *stage_loads, const hs_stage_times *when, bool *at_instant,
                                          hs_error *error);

// Linearises the mixed values at these offsets. A value that is not allowed there counts as zero, and is described in
// `fault`, whose message is otherwise left empty.
hs_status hs_stage_loads_fit(hs_stage_loads *stage_loads, const double *offsets, double reference, hs_error *fault,
                             hs_error *error);
// Adds the loads to the cells' residuals and diagonals.
hs_status hs_stage_loads_apply(const hs_stage_loads *stage_loads, const hs_balance_task *balance, hs_error *error);
