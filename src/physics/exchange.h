// The heat exchange between a boundary face and its cell. With the linear laws, eliminating the surface temperature
// from the balance of numerics/surface.h gives the heat flux into the solid,
//
//     (flux + h (ambient - T)) / (1 + h R).
//
// A nonlinear face is described by its tangent at the cell's temperature.
#pragma once

#include "physics/snapshot.h"

// Gives the mean exchange of a linear condition between two times, which may be equal.
hs_status hs_exchange_between(const hs_condition *condition, double from, double to, hs_exchange *exchange,
                              hs_error *error);

// Gives the exchange of any condition at one time, where `cell` is the temperature of the cell behind the face.
hs_status hs_exchange_at(const hs_model *model, const hs_condition *condition, double time, double cell,
                         hs_exchange *exchange, hs_error *error);
// Prepares a snapshot for measurement. It fills the field's margins from the neighbouring ranks, and finds the readings
// and the varying exchanges at the snapshot's time and temperatures.
hs_status hs_exchanges_update(const hs_model *model, hs_snapshot *snapshot, hs_error *error);
// Whether that reads the temperatures.
static inline bool hs_exchanges_need_field(const hs_model *model) {
    return model->problem->nonlinear || hs_has_couplers(model->problem);
}
hs_status hs_exchange_update(const hs_model *model, hs_snapshot *snapshot, int64_t channel, hs_error *error);

// Returns the heat flux into a cell at this temperature, in W/m².
static inline double hs_exchange_inflow(hs_exchange exchange, double temperature) {
    return exchange.gain + exchange.conductance * (exchange.far - temperature);
}

// Returns the same for a cell whose stored offset from the reference temperature is zero.
static inline double hs_exchange_inflow_at_reference(hs_exchange exchange, double reference, hs_precision precision) {
    return exchange.gain + exchange.conductance * hs_stored_offset(exchange.far, reference, precision);
}
