// Turns what depends on temperature alone into curves, whose knots the problem keeps in one list.
#pragma once

#include "problem/problem.h"

// From an expression, to within 1e-6 of its value, from absolute zero to a billion degrees. Where it gives what is not
// allowed, the curve says so and holds a harmless value, since the run may never get there.
hs_status hs_curve_of_expression(hs_problem *problem, hs_value *value, hs_error *error);
hs_status hs_curve_of_table(hs_problem *problem, hs_value *value, hs_error *error);
// Fills in the material's substance from its values.
hs_status hs_material_finish(hs_problem *problem, hs_material *material, double density, hs_error *error);

double hs_curve_at(const hs_problem *problem, hs_curve curve, double temperature);
