// Builds the window's scene from a model.
#pragma once

#include "physics/snapshot.h"
#include "scene.h"

// Fills in a new scene with copies of all that it needs of a model.
hs_status hs_describe_model(const hs_model *model, const char *warnings, hs_scene *scene, hs_error *error);
