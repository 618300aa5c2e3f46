// Lowering turns the model into the back end's constant coefficients, for one window of the grid and one step size.
// They are those of the cell-centred finite-volume method (physics/conduction.h) with forward Euler steps:
//
//     T += w (Σ g (T' - T) - m T + q).
//
// T is a cell's temperature offset, T' a neighbour's, and g the conductance between them. w is the step over the cell's
// heat capacity. m is the conductance to fixed and ambient temperatures, and q is the heat flow into the cell at T = 0.
// Every stepper gets the constant linear terms as m and q. The other terms are sparse corrections, which solve/loads.h
// lists for the stencil kernels, and solve/stage_loads.h for the tasks.
#pragma once

#include "backend.h"
#include "base/window.h"
#include "physics/coupler_state.h"

typedef struct {
    const hs_model *model;
    hs_window window;
    double reference; // the temperature from which the fields are offsets
    double step;
    const hs_coupler_state *couplers; // for the outputs of the controllers; may be null
} hs_lowering;

// Returns the power of two by which g, m and q are multiplied and w is divided. The scaling changes no result, and
// keeps the products well inside the range of single precision for a model of any size.
double hs_lowering_scale(const hs_model *model);

// The reader is valid for as long as `lowering` is.
hs_cell_reader hs_lowering_reader(const hs_lowering *lowering);

// Gives the coefficients of the four-operation formula, where physics/uniform.h says that it applies.
hs_uniform hs_lowering_uniform(const hs_lowering *lowering);

// Gives the unscaled m and q of the boundaries and sources that depend on neither time nor temperature.
void hs_lowering_constants(const hs_model *model, double reference, hs_span piece, double *m, double *q);
