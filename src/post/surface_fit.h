// The temperatures of the cut patches, as the extremes read them. A patch's own temperature errs by a part of its rise
// above its cell, with either sign. That of a sliver can err by more than the whole rise, since it carries too little
// heat to matter to the solution. Those errors cancel in a mean by area, but an extreme would pick out the worst.
//
// So a plane is fitted, by area, to the patches around each one that lie on the same boundary and zone and face the
// same way. The patch moves towards that plane, but by no more than its own error could be, and never beyond those
// patches. A hot spot that stands out by more than that is kept.
#pragma once

#include "physics/snapshot.h"

typedef struct {
    int32_t patch; // among the cut patches
    float weight;
} hs_fit_term;

// All but `terms` have an entry for each cut patch.
typedef struct {
    hs_range *stencils; // of `terms`
    hs_fit_term *terms;
    double *doubts;      // how far a patch may move, as a multiple of its rise
    double *own, *rises; // its offset before the fit, with that of any heated coat, and how far that is from its cell's
    double *offsets;     // the result
} hs_surface_fit;

hs_status hs_surface_fit_create(const hs_mesh *mesh, hs_pool *pool, hs_surface_fit *fit, hs_error *error);
// Fills in fit->offsets. They are the same on every rank, up to three layers beyond its own.
void hs_surface_fit_update(const hs_model *model, const hs_snapshot *snapshot, const hs_surface_fit *fit);
