// Draws a model before it is solved: its materials, boundaries, sources, probes and grid, with a legend. The picture
// comes from rays through the true shapes, so one rank can draw it without the others.
#pragma once

#include "physics/model.h"

// Refuses a name whose ending is not that of a format that can be written.
hs_status hs_model_picture_check_name(const char *path, hs_error *error);
// Makes missing folders, and replaces any file of that name but the model's inputs.
// A figure goes into a document: it has no title, and in 3D its legend lies below, so that it is narrower.
hs_status hs_model_picture_write(const char *path, const hs_model *model, bool is_figure, hs_error *error);
