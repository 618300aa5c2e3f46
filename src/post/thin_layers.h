// Warnings about the few things that cut cells cannot do for a layer that is thinner than a cell. All ranks call these
// together.
#pragma once

#include "physics/model.h"

// Warns where properties that depend on temperature, or the rise inside a heated layer, are lost, because a layer is
// held by cells of another material.
hs_status hs_diagnose_held_layers(const hs_model *model, const hs_warnings *warnings, hs_error *error);
// Warns of thin layers that share a cell, and of a hairline void between two solids.
hs_status hs_diagnose_close_layers(const hs_mesh *mesh, const hs_warnings *warnings, hs_error *error);

// Names an owner, as mesh/zones.h numbers them.
static inline hs_phrase hs_owner_name(const hs_problem *problem, int owner) {
    return owner ? hs_phrase_format("\"%s\"", problem->regions[owner - 1].name) : hs_phrase_format("the domain");
}
