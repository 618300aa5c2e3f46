// Builds the window's scene from a model.
#pragma once

#include "physics/snapshot.h"
#include "scene.h"

// Fills in a new scene with copies of all that it needs of a model.
hs_status hs_describe_model(const hs_model *model, const char *warnings, hs_scene *scene, hs_error *error);
// Prepares the part of a scene whose description is complete. hs_describe_model does this too.
hs_status hs_describe_part(hs_cell_materials materials, hs_scene *scene, hs_error *error);
