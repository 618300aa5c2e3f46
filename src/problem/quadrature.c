// The mean of a smooth expression over an interval of time, by adaptive Gauss-Kronrod quadrature (Kronrod, Nodes and
// Weights of Quadrature Formulas, 1965). With m the midpoint, h the half width, and x_i and w_i the nodes and weights,
//
//     mean = f(m) + sum of w_i (f(m - x_i h) - 2 f(m) + f(m + x_i h)).
//
// The 3-point Gauss rule and its 7-point Kronrod extension differ by about the error of the former, which is far larger
// than that of the latter. An interval is halved until they agree.
#include "problem/quadrature.h"

#include <float.h>
#include <math.h>

// Nodes are distances from the midpoint, in half widths. Weights are scaled to add up to one, and the midpoint's weight
// is implied by that.
static const double gauss_node = 0.77459666924148337704, gauss_weight = 5.0 / 18;
static const double kronrod_nodes[2] = {0.43424374934680255800, 0.96049126870802028342};
static const double kronrod_weights[2] = {0.40139741477596222291 / 2, 0.10465622602646726519 / 2};
static const double kronrod_weight_at_gauss_node = 0.26848808986833344073 / 2;

static const double tolerance = 1e-9;
// Where three values are this close to a straight line, the Gauss rule alone is exact to rounding.
static const double linearity_tolerance = 1e-6;
enum { MAX_HALVINGS = 4096, MAX_DEPTH = 50 };

typedef struct {
    double from, to;
    double mean, error;
    double size;   // the largest magnitude seen
    double change; // the largest difference seen from the middle's value
} mean_estimate;

// Returns the second difference over the midpoint and a mirrored pair of nodes, which is exactly zero for a constant.
// It also updates the result's `size` and `change`.
static double second_difference(hs_expression *expression, mean_estimate *result, double node, double at_middle) {
    const double half = (result->to - result->from) / 2, middle = result->from + half;
    const double before = hs_expression_limit_at(expression, middle - node * half);
    const double after = hs_expression_limit_at(expression, middle + node * half);
    result->size = fmax(result->size, fmax(fabs(before), fabs(after)));
    result->change = fmax(result->change, fmax(fabs(before - at_middle), fabs(after - at_middle)));
    return (before - at_middle) + (after - at_middle);
}

static mean_estimate estimate_mean(hs_expression *expression, double from, double to) {
    const double at_middle = hs_expression_limit_at(expression, from + (to - from) / 2);
    mean_estimate result = {.from = from, .to = to, .size = fabs(at_middle)};
    const double gauss_difference = second_difference(expression, &result, gauss_node, at_middle);
    double excess = gauss_weight * gauss_difference;
    if (fabs(gauss_difference) > linearity_tolerance * result.size) {
        double kronrod_excess = kronrod_weight_at_gauss_node * gauss_difference;
        for (int i = 0; i < 2; i++)
            kronrod_excess += kronrod_weights[i] * second_difference(expression, &result, kronrod_nodes[i], at_middle);
        result.error = fabs(kronrod_excess - excess);
        excess = kronrod_excess;
    }
    result.mean = at_middle + excess;
    return result;
}

// Whether halving this part would usefully reduce its error. It would not if the error in its integral is below
// `negligible`, which is too small to matter to the whole interval. Nor can halving remove the error from rounding the
// times of the nodes, which is what limits a short pulse late in a run.
static bool needs_halving(const mean_estimate *part, double negligible) {
    const double rounding = 2 * DBL_EPSILON * part->to * part->change;
    return part->error > tolerance * part->size && part->error * (part->to - part->from) > fmax(negligible, rounding);
}

// `halvings` limits the work on a formula that never converges, such as one dominated by rounding noise.
static double refine(hs_expression *expression, const mean_estimate *parent, double negligible, int halvings,
                     int depth) {
    if (!needs_halving(parent, negligible) || halvings < 1 || depth == MAX_DEPTH) return parent->mean;
    const double middle = parent->from + (parent->to - parent->from) / 2;
    const mean_estimate first = estimate_mean(expression, parent->from, middle);
    const mean_estimate second = estimate_mean(expression, middle, parent->to);
    negligible = fmax(negligible, 1e-3 * tolerance * fabs(parent->mean) * (parent->to - parent->from));
    halvings = needs_halving(&first, negligible) && needs_halving(&second, negligible) ? halvings / 2 : halvings - 1;
    const double early = refine(expression, &first, negligible, halvings, depth + 1);
    const double late = refine(expression, &second, negligible, halvings, depth + 1);
    return early + (late - early) * ((parent->to - middle) / (parent->to - parent->from));
}

double hs_expression_smooth_mean(hs_expression *expression, double from, double to) {
    // Between adjacent doubles a node could round up, to the far side of a switch.
    if (nextafter(from, to) == to) return hs_expression_limit_at(expression, from);
    const mean_estimate parent = estimate_mean(expression, from, to);
    return refine(expression, &parent, 0, MAX_HALVINGS, 0);
}
