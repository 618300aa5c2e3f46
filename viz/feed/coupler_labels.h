// Finds what the window shows of a model's couplers. It reads the record of the physics, which a result also has.
#pragma once

#include "scene.h"

// Sets the scene's channels and streams. It must have its probes and its quantities already.
hs_status hs_describe_couplers(const char *physics, hs_scene *scene, hs_error *error);
