// Reads temperatures, heat fluxes and liquid fractions from a snapshot. Nothing here evaluates an expression, so an
// observer's thread may call it during the run.
#pragma once

#include "physics/snapshot.h"

typedef enum { HS_FIELD_TEMPERATURE, HS_FIELD_PEAK_TEMPERATURE, HS_FIELD_HEAT_FLUX, HS_FIELD_LIQUID_FRACTION } hs_field;

// Reads a field for `count` owned cells, starting at cell number `first`. Voids get NaN. The heat flux, in W/m², has
// one component for each of the grid's dimensions, and a cell's components are adjacent.
void hs_snapshot_read(const hs_model *model, const hs_snapshot *snapshot, hs_field field, int64_t first, int64_t count,
                      double *values);

// Returns the exchange of a boundary condition, with its far-field temperature as an offset.
hs_exchange hs_fields_exchange(const hs_snapshot *snapshot, const hs_condition *condition);
// Returns how much warmer a face is than the centre of its cell, when the flux `inflow` enters through it.
double hs_fields_rise_to_face(const hs_model *model, const hs_snapshot *snapshot, hs_index cell, int axis,
                              double inflow);
double hs_fields_liquid_fraction(const hs_model *model, const hs_snapshot *snapshot, int64_t cell); // from 0 to 1
// Gives the heat flux into each cell through one side, in W/m², by the same formulas as the solver.
void hs_fields_inflows(const hs_model *model, const hs_snapshot *snapshot, hs_span piece, int side, double *inflows);
