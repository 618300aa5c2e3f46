// The list of boundary faces: each exposed face of the solid goes to the last boundary that names it.
#pragma once

#include "model/model.h"

hs_status hs_faces_list(hs_model *model, hs_error *error);

// Calls `visit` for each run's part within the cells.
typedef void hs_face_visitor(void *context, const hs_face_run *run, hs_span part);
void hs_faces_visit(const hs_model *model, hs_span cells, hs_face_visitor *visit, void *context);
