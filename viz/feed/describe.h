// Builds the window's scene from a model.
#pragma once

#include "config/record.h"
#include "physics/snapshot.h"
#include "scene.h"

// Fills in a new scene with copies of all that it needs of a model.
hs_status hs_describe_model(const hs_model *model, const char *warnings, hs_scene *scene, hs_error *error);
// Prepares the part of a scene whose description is complete. hs_describe_model does this too.
hs_status hs_describe_part(hs_cell_materials materials, hs_scene *scene, hs_error *error);
// Adds what the user may edit. `earlier` is the scene of the model before an edit, or null.
hs_status hs_describe_config(const hs_config_record *config, const hs_scene *earlier, hs_scene *scene, hs_error *error);
