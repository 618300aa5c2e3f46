// The product with S, and Sinkhorn's symmetric scaling D S D, which gives its rows their sums.
#include "mesh/view_factors/matrix.h"

#include "base/clones.h"

enum { MOST_ITERATIONS = 300 };
static const double TOLERANCE = 1e-7, MOST_SCALE = 1e4;
static const double ROUNDING = 1e-7; // more than a float's, so that no row exceeds its area once it is stored

typedef double lanes __attribute__((vector_size(HS_VIEW_LANES * sizeof(double)), aligned(sizeof(double)), may_alias));
#define WIDENED(values) ((lanes){(values)[0], (values)[1], (values)[2], (values)[3]})

// Gives each column's product with the vector.
HS_AVX2_CLONE static void sum_columns(const hs_view_matrix *matrix, const double *vector) {
    const float *values = matrix->values;
    double *sums = matrix->sums;
    for (const hs_view_panel *panel = matrix->panels; panel < matrix->panels + matrix->panel_count; panel++) {
        const double *part = vector + panel->first;
        const int64_t width = panel->width, count = panel->count;
        for (int64_t column = 0; column < width; column += HS_VIEW_LANES) {
            lanes even = {0}, odd = {0};
            const float *next = values + column;
            for (int64_t i = 0; i + 1 < count; i += 2, next += 2 * width)
                even += WIDENED(next) * part[i], odd += WIDENED(next + width) * part[i + 1];
            if (count % 2) even += WIDENED(next) * part[count - 1];
            *(lanes *)(sums + column) = even + odd;
        }
        values += width * count, sums += width;
    }
}

// Adds each column, times the sum of its partner.
HS_AVX2_CLONE static void add_columns(const hs_view_matrix *matrix, double *product) {
    const float *values = matrix->values;
    const int32_t *partners = matrix->partners;
    const double *sums = matrix->sums;
    lanes *gathered = (lanes *)matrix->gathered;
    for (const hs_view_panel *panel = matrix->panels; panel < matrix->panels + matrix->panel_count; panel++) {
        const int64_t chunks = panel->width / HS_VIEW_LANES, count = panel->count;
        for (int64_t k = 0; k < chunks; k++, partners += HS_VIEW_LANES)
            gathered[k] = (lanes){sums[partners[0]], sums[partners[1]], sums[partners[2]], sums[partners[3]]};
        double *part = product + panel->first;
        for (int64_t i = 0; i < count; i++) {
            lanes sum = {0};
            for (int64_t k = 0; k < chunks; k++, values += HS_VIEW_LANES) sum += WIDENED(values) * gathered[k];
            part[i] += (sum[0] + sum[2]) + (sum[1] + sum[3]);
        }
    }
}

void hs_view_matrix_apply(const hs_view_matrix *matrix, const double *vector, double *product) {
    sum_columns(matrix, vector);
    for (int32_t i = 0; i < matrix->count; i++) product[i] = matrix->diagonal[i] * vector[i];
    add_columns(matrix, product);
}

// Finds the scales, and then lowers those of the rows that would still exceed their areas.
static void find_scales(const hs_view_matrix *matrix, const hs_view_element *elements, double *scales, double *rows) {
    for (int32_t i = 0; i < matrix->count; i++) scales[i] = 1;
    double worst = INFINITY;
    for (int iteration = 0; iteration < MOST_ITERATIONS && worst > TOLERANCE; iteration++) {
        hs_view_matrix_apply(matrix, scales, rows);
        worst = 0;
        for (int32_t i = 0; i < matrix->count; i++) {
            if (rows[i] == 0) continue;
            const double ratio = elements[i].area / (scales[i] * (rows[i] + elements[i].open));
            worst = hs_greater(worst, fabs(ratio - 1));
            scales[i] = hs_greater(hs_lesser(scales[i] * sqrt(ratio), MOST_SCALE), 1 / MOST_SCALE);
        }
    }
    hs_view_matrix_apply(matrix, scales, rows);
    for (int32_t i = 0; i < matrix->count; i++)
        if (rows[i] > 0) scales[i] = hs_lesser(scales[i], elements[i].area / rows[i]) * (1 - ROUNDING);
}

hs_status hs_view_matrix_balance(hs_view_matrix *matrix, hs_view_element *elements, hs_error *error) {
    HS_SCOPED(hs_pool_free) hs_pool scratch = {0};
    double *scales = NULL, *rows = NULL;
    HS_POOL_NEW(&scratch, scales, matrix->count, error);
    HS_POOL_NEW(&scratch, rows, matrix->count, error);
    find_scales(matrix, elements, scales, rows);
    float *value = matrix->values;
    for (const hs_view_panel *panel = matrix->panels; panel < matrix->panels + matrix->panel_count; panel++)
        for (int32_t i = panel->first; i < panel->first + panel->count; i++)
            for (int32_t column = 0; column < panel->width; column++, value++) *value = (float)(*value * scales[i]);
    for (int32_t i = 0; i < matrix->count; i++) matrix->diagonal[i] *= scales[i] * scales[i], scales[i] = 1;
    // What a row still lacks is open, unless all the element's rays met others. Then it returns to the element.
    hs_view_matrix_apply(matrix, scales, rows);
    for (int32_t i = 0; i < matrix->count; i++) {
        const double lack = hs_greater(elements[i].area - rows[i], 0);
        if (elements[i].open > 0)
            elements[i].open = lack;
        else
            matrix->diagonal[i] += lack;
    }
    return HS_OK;
}
