// The Kirchhoff transformation in Newton's method, for materials with an abrupt conductivity. Within one material,
// conduction is linear in u = (the integral of k dT) / scale, where the scale is a constant. With u as its unknown, the
// linear system is both symmetric and the true Jacobian, however tall a peak of k is. (It is only near the Jacobian if
// the axes' conductivities are not proportional.) Other materials keep T as their unknown, and have a scale of zero.
//
// A change of u is continuous across an interface only if the scale is the conductivity there. A material's scale is
// therefore the least conductivity on its interfaces, with which the iteration undershoots rather than overshoots.
#pragma once

#include "solve/newton_state.h"

hs_status hs_kirchhoff_prepare(hs_newton *newton, hs_error *error);
// Converts the conductances and the diagonal of the last evaluation to that system. They stay so until the properties
// are next updated.
hs_status hs_kirchhoff_linearise(hs_newton *newton, hs_error *error);
