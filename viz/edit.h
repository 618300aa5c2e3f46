// An edit: a change that the user makes to a model in the window. Positions and temperatures are in the user's units.
#pragma once

#include <stdbool.h>

typedef enum {
    HS_EDIT_BOX,         // between two corners
    HS_EDIT_DISC,        // about the first point
    HS_EDIT_STROKE,      // all that lies within the radius of the line through the points
    HS_EDIT_THERMOMETER, // puts the one of this name, or else a new one, at the first point; with no point, removes it
    HS_EDIT_PARAMETER,
} hs_edit_kind;

enum { HS_MOST_EDIT_POINTS = 64, HS_EDIT_NAME_SIZE = 104 };

typedef struct {
    hs_edit_kind kind;
    char name[HS_EDIT_NAME_SIZE]; // of the material, the thermometer or the parameter
    double value;                 // the parameter's, or the temperature at which a shape starts; NaN for none
    double radius;
    int point_count;
    double points[HS_MOST_EDIT_POINTS][3];
} hs_edit;

static inline bool hs_edit_is_shape(const hs_edit *edit) {
    return edit->kind <= HS_EDIT_STROKE;
}
