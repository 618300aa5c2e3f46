// Assembles the model of a problem, starting with its mesh.
#pragma once

#include "physics/model.h"

// All ranks call this together. The problem and the readers must outlive the model. A null `slab` means the whole grid.
// Destroy *result even if this fails.
hs_status hs_model_create(const hs_problem *problem, const hs_readers *readers, const hs_slab *slab, hs_model **result,
                          hs_error *error);
// Replaces a model with one on the same mesh, after the values of its problem's boundaries and sources have changed.
// If this fails, the result can only be destroyed or reassembled.
hs_status hs_model_reassemble(hs_model **model, hs_error *error);
void hs_model_destroy(hs_model *model); // accepts null

// Returns the bytes of the lists of faces and regions, including their values in a snapshot and in the step loads.
double hs_model_list_bytes(const hs_model *model);
