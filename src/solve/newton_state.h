// The state of Newton's method on a device, and the evaluation of the model's heat balance there.
#pragma once

#include "physics/snapshot.h"
#include "problem/curves.h"
#include "solve/linear.h"
#include "solve/stage_couplers.h"

// The results of the last evaluation of the residual. Flows are in watts.
typedef struct {
    double residual_norm, net; // the sums of |r| and of r over the cells
    double flow;               // half the sum of the magnitudes of all heat that enters, leaves or is stored
    double stored;             // the sum of the magnitudes of the heat that the cells store
    double noise, net_noise;   // the round-off in `residual_norm` and in `net`
    double power, power_in;    // of the sources that vary
    double diagonal, stiffest; // the sum of the diagonals; the largest diagonal plus face conductances, W/K
    double highest, lowest;    // offsets
    hs_range_status range_status;
} hs_evaluation;

// The state of solve/newton_limiter.h.
typedef struct {
    bool needed, *limits; // for any term; for each
    bool jumps;           // some power falls by a jump
    double *changes;      // the host's copy of Newton's changes
} hs_newton_limiter;

// A face between two materials, and then the state of solve/kirchhoff.h.
typedef struct {
    int64_t cells[2]; // of the model
    int axis;
} hs_interface;

typedef struct {
    double *scales, *on_device; // by material; null if no material has a Kirchhoff variable
    double *resistivities;      // by material: the highest at its interfaces
    HS_LIST(hs_interface) interfaces;
    bool has_interfaces; // on any rank
} hs_kirchhoff;

typedef struct {
    const hs_model *model;
    hs_method method;
    const hs_warnings *warnings;
    hs_workspace work;
    hs_balance_task task;
    hs_stage_loads stage_loads;
    hs_stage_couplers couplers;
    hs_newton_limiter limiter;
    hs_kirchhoff kirchhoff;
    hs_linear *linear;
    hs_evaluation found;
    hs_totals property_totals; // from the last HS_UPDATE_PROPERTIES
    double linear_rate;        // the rate for which the preconditioner is still valid, or NaN
    double hold_noise;         // W: the round-off in the residuals of cells that solve/hold.h holds
    double constant_noise;     // the round-off of the constant heat inputs, W
    int64_t iterations;
    hs_error fault; // of a mixed value, in the last evaluation on this rank
    bool is_faulty; // there was one on any rank
    hs_pool pool;
    double *offsets;        // room for the temperatures on the host
    hs_materials materials; // the host's copy of the device's; a table's marks are cleared after its warning
} hs_newton;

// Runs a task of numerics/balance.h over all cells. `totals` may be null.
hs_status hs_newton_run(hs_newton *newton, hs_task_kind kind, hs_balance_arguments args, hs_totals *totals,
                        hs_error *error);
// Downloads the temperatures to newton->offsets.
hs_status hs_newton_download_offsets(hs_newton *newton, hs_error *error);

// Updates the temperatures, the properties and the conductances. `rate` is as in numerics/balance.h.
hs_status hs_newton_update_properties(hs_newton *newton, double rate, hs_error *error);
// Linearises the mixed values, if there are any, at the device's temperatures.
hs_status hs_newton_fit_loads(hs_newton *newton, hs_error *error);
// Computes the residuals; the properties must be up to date. Without `with_norms`, only the powers and the range status
// in newton->found are set.
hs_status hs_newton_evaluate(hs_newton *newton, double rate, bool with_norms, hs_error *error);

// Solves the heat balance of a varying condition's face with the stage's values, given its cell's temperature.
hs_surface_flux hs_newton_surface(const hs_newton *newton, int64_t channel, double cell);

// Whether a nonlinear model has passed HS_RUNAWAY_TEMPERATURE.
bool hs_newton_runs_away(const hs_newton *newton);
