// The initial condition: the temperature and enthalpy fields at time zero.
#pragma once

#include "physics/snapshot.h"

// Fills a snapshot, whose arrays must be zeroed, with the initial fields and state. Temperatures are stored as offsets
// from the midpoint of their range. With a null snapshot, it only checks the values. A cell that has no initial value
// takes its temperature from `base`, whose field is in double precision, or takes the reference temperature of `base`
// if that has no field.
hs_status hs_initial_fill(const hs_model *model, const hs_snapshot *base, hs_snapshot *snapshot, hs_error *error);

// Temperatures that a run on one rank has reached already, in a model that has been changed since.
typedef struct {
    const double *temperatures; // of each cell, or NaN for one that is to take its initial value
    int regions;                // the regions beyond this many are new, so their own initial values apply
    double fallback;            // for a cell that has neither
} hs_carried_field;

// Works as hs_initial_fill does, with those temperatures in place of the initial ones.
hs_status hs_initial_carry(const hs_model *model, const hs_carried_field *carried, hs_snapshot *snapshot,
                           hs_error *error);

// Gives the initial temperature at a probe as the config states it, or NaN if that is not a number or an expression.
hs_status hs_initial_at_probe(const hs_model *model, const hs_probe *probe, double *temperature, hs_error *error);

// A run is planned with one value of each property, but a property's formula may give nonsense at the problem's nominal
// temperature. So this sets the model's material laws, each at the temperature nearest to the nominal one within the
// material's initial range.
hs_status hs_initial_set_properties(hs_model *model, hs_error *error);

// Returns the enthalpy, in J/m³, of a cell at the temperature reference + offset. A cell exactly at a sharp melting
// point is liquid.
double hs_initial_enthalpy(const hs_materials *materials, int material, double reference, double offset);
