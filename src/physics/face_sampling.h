// Samples a boundary's value that depends on both position and time. Each face has its own timeline, and there may be
// too many faces to find them all.
#pragma once

#include "physics/model.h"
#include "problem/time_course.h"

// Receives a face and the value's timeline at that face. The timeline is empty unless the value depends on position.
// The visitor adds the cost of its own work to the timeline's `work`.
typedef hs_status hs_face_timeline_visitor(void *context, const hs_condition *condition, hs_timeline *timeline,
                                           hs_error *error);

typedef struct {
    const hs_term *term;
    const hs_value *value; // one of that term's values; it must depend on time
    hs_face_timeline_visitor *visit;
    void *context;
} hs_face_scan;

// Visits the faces of a boundary, each on the rank that owns it. One face is enough unless the value depends on
// position. In that case it visits as many evenly spread faces as about `budget` units of work allow. *complete says
// whether all the faces were covered.
hs_status hs_load_sampling_of_faces(const hs_model *model, hs_face_scan survey, int64_t budget, bool *complete,
                                    hs_error *error);
// Visits the faces in the same way, with the budget for choosing time steps, and warns if some are left out.
hs_status hs_load_sampling_for_steps(const hs_model *model, hs_face_scan survey, const hs_warnings *warnings,
                                     hs_error *error);
