// Every copy of a list of shapes, in a bounding volume hierarchy that finds those near a place.
#pragma once

#include "geometry/shape.h"

typedef struct {
    hs_bounds bounds;      // widened by the tolerance
    double shift[3];       // from the shape's first copy
    const hs_shape *shape; // or one part of it, as its type has prepared it
    int32_t item;          // the shape's index in the list
} hs_copy;

typedef HS_LIST(const hs_copy *) hs_copies;

typedef struct {
    hs_copy *copies;
    int64_t count;
    hs_bounds *nodes; // node i encloses nodes 2 i + 1 and 2 i + 2, which each have half of its copies
    double margin[3]; // by which each copy is widened
} hs_shape_tree;

// A null shape is left out, and so is a copy that lies outside the domain. `pictures` has each shape's picture, if it
// has one. The tree's memory comes from the context's pool.
hs_status hs_shape_tree_create(const hs_shape *const *shapes, const hs_placed_picture *pictures, int count,
                               hs_shape_context context, hs_shape_tree *tree, hs_error *error);

// Replaces `found` by the copies that may touch a box.
hs_status hs_shape_tree_find(const hs_shape_tree *tree, const hs_bounds *box, hs_copies *found, hs_error *error);
// Replaces `found` by the copies whose bounds a ray passes through.
hs_status hs_shape_tree_find_along(const hs_shape_tree *tree, const hs_ray *ray, hs_copies *found, hs_error *error);

// Tells how one copy lies in a box, which may be infinite.
hs_coverage hs_copy_coverage(const hs_shape_tree *tree, const hs_copy *copy, const hs_bounds *box);

// Appends the chords of a ray through one copy, as in hs_shape_type.
hs_status hs_copy_chords(const hs_copy *copy, const hs_ray *ray, hs_chords *chords, hs_error *error);
