// What a boundary condition does to a cell. The surface, at Ts, lies a resistance R from the cell's centre, at T:
//     flux + h (ambient - Ts) = (Ts - T) / R,   so the heat that enters is   (flux + h (ambient - T)) / (1 + h R).
// A fixed temperature is the limit of infinite h.
#pragma once

#include "model/model.h"

bool hs_boundary_of_time(const hs_boundary *boundary);
bool hs_boundary_of_position(const hs_boundary *boundary);

// The mean exchange of a linear condition between two times, which may be the same.
hs_status hs_exchange_between(const hs_problem *problem, const hs_condition *condition, double from, double to,
                              hs_exchange *exchange, hs_error *error);

// That of any condition at one time, beside a cell at this temperature.
hs_status hs_exchange_at(const hs_problem *problem, const hs_condition *condition, double time, double cell,
                         hs_exchange *exchange, hs_error *error);
// Readies a snapshot to be measured: fills its field's margins, and its exchanges for its time and its field.
hs_status hs_exchanges_update(const hs_model *model, hs_snapshot *snapshot, hs_error *error);
hs_status hs_exchange_update(const hs_model *model, hs_snapshot *snapshot, int64_t channel, hs_error *error);

// W/m² into a cell at this temperature.
static inline double hs_exchange_inflow(hs_exchange exchange, double temperature) {
    return exchange.gain + exchange.conductance * (exchange.far - temperature);
}
