// The matrix S. It is a diagonal plus *blocks*: between two clusters of elements, S(i, j) = S(j, i) = u(i) v(j). The
// vectors u and v are the block's two *columns*. All the columns over one cluster are stored together as a *panel*.
#pragma once

#include "mesh/view_factors/survey.h"

enum { HS_VIEW_LANES = 4 };

typedef struct {
    int32_t first, count; // of its elements
    int32_t width;        // its columns, and zero ones up to a multiple of HS_VIEW_LANES
} hs_view_panel;

typedef struct {
    int32_t count; // of the elements
    double *diagonal;
    hs_view_panel *panels;
    int32_t panel_count;
    float *values;     // of each panel in turn, element by element
    int32_t *partners; // for each column, the other one of its block
    int64_t value_count, column_count;
    double *sums, *gathered; // working space, with a number for each column
} hs_view_matrix;

// Builds the matrix of these elements from the survey's entries, which it reorders. Its rows only roughly have the
// right sums. The memory comes from `pool`.
hs_status hs_view_matrix_build(hs_view_survey *survey, const hs_view_factors *factors, hs_pool *pool,
                               hs_view_matrix *matrix);

// Scales the rows and columns, and each element's `open`, so that they add up to its area.
hs_status hs_view_matrix_balance(hs_view_matrix *matrix, hs_view_element *elements, hs_error *error);

void hs_view_matrix_apply(const hs_view_matrix *matrix, const double *vector, double *product);
