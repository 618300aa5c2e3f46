// The constant coefficients of the conductance formula, for a window of the grid and one length of step.
#pragma once

#include "backend.h"
#include "base/window.h"
#include "model/model.h"

typedef struct {
    const hs_model *model;
    hs_window window;
    double reference; // of the fields' offsets
    double step;
} hs_lowering;

// Watts are multiplied by this power of two, and w divided by it. That changes no result, and keeps the products of
// any size of model well inside the range of single precision.
double hs_lowering_scale(const hs_model *model);

// Valid for as long as `lowering` is.
hs_cell_reader hs_lowering_reader(const hs_lowering *lowering);

// The m and q, unscaled, of the boundaries and sources that depend on neither time nor temperature.
void hs_lowering_constants(const hs_model *model, double reference, hs_span piece, double *m, double *q);
