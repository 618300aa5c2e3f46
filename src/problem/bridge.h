// The definitions of a thermal bridge's figures. With the heat flow Q between air at Ti and at Te,
//
//     conductance = Q / (Ti - Te),    psi or chi = conductance - Σ U size,    fRsi = (Tsi - Te) / (Ti - Te),
//
// where Tsi is the coldest inner surface. A planar model's figures are per metre of its thickness.
#pragma once

#include "problem/problem.h"

static inline bool hs_bridge_is_linear(const hs_problem *problem) {
    return problem->domain.dimensions == 2 && !problem->domain.axisymmetric;
}

static inline const char *hs_bridge_excess_name(const hs_problem *problem) {
    return hs_bridge_is_linear(problem) ? "psi" : "chi";
}

// Refuses a model that has no one conductance, since more than two temperatures drive it, or something else does.
hs_status hs_bridge_check(const hs_problem *problem, hs_error *error);

// Returns the temperature of the air on one face.
double hs_bridge_temperature(const hs_problem *problem, hs_bridge_face face);
double hs_bridge_difference(const hs_problem *problem); // Ti - Te
// Returns the heat flow, in W, of a conductance of one.
double hs_bridge_unit_flow(const hs_problem *problem);
// Returns an element's U, or its psi if it is a line.
double hs_flanking_transmittance(const hs_problem *problem, const hs_flanking *element);
