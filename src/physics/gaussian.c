#include "physics/gaussian.h"

#include "problem/time_course.h"

static const double CUTOFF = 6; // in standard deviations
// The longest move between two spots, in the widths of hs_gaussian_width. It keeps the ripple along the path
// negligible.
static const double LONGEST_MOVE = 0.5;

typedef struct {
    double centre, sigma;
    bool radial;
} gaussian_1d;

// Returns an antiderivative of the Gaussian, up to a constant factor. A radial Gaussian is weighted by the radius.
static double integral(gaussian_1d curve, double position) {
    const double u = (position - curve.centre) / curve.sigma, plain = erf(u * M_SQRT1_2);
    return curve.radial ? curve.centre * sqrt(M_PI / 2) * plain - curve.sigma * exp(-u * u / 2) : plain;
}

static hs_range cells_reached(const hs_grid *grid, int axis, gaussian_1d curve) {
    // The range is widened by one ulp at each end, so that a spot whose width is lost in rounding still finds the cells
    // on both sides of a grid line.
    return hs_cells_touching(grid, axis, nextafter(curve.centre - CUTOFF * curve.sigma, -INFINITY),
                             nextafter(curve.centre + CUTOFF * curve.sigma, INFINITY));
}

static void add_weights(const hs_grid *grid, int axis, gaussian_1d curve, double *weights) {
    const double low = curve.centre - CUTOFF * curve.sigma, to = curve.centre + CUTOFF * curve.sigma;
    const double from = curve.radial ? fmax(low, 0) : low, whole = integral(curve, to) - integral(curve, from);
    const hs_range cells = cells_reached(grid, axis, curve);
    const double *edges = grid->edges[axis];
    double before = integral(curve, fmin(fmax(edges[hs_min(cells.low, grid->cells[axis])], from), to));
    for (int64_t i = cells.low; i < cells.high; i++) {
        const double after = integral(curve, fmin(fmax(edges[i + 1], from), to));
        weights[i] += (after - before) / whole;
        before = after;
    }
}

// On a periodic axis, the weights are summed over the Gaussian's periodic images.
static void add_periodic_weights(const hs_grid *grid, int axis, gaussian_1d curve, double *weights) {
    const double low = grid->edges[axis][0], period = grid->edges[axis][grid->cells[axis]] - low;
    if (curve.sigma > 2 * period) { // the sum of the images is then uniform to 1e-34
        for (int64_t i = 0; i < grid->cells[axis]; i++) weights[i] = grid->widths[axis][i] / period;
        return;
    }
    const double wrapped_centre = curve.centre - period * floor((curve.centre - low) / period);
    const int images = (int)(CUTOFF * curve.sigma / period) + 1;
    for (int image = -images; image <= images; image++) {
        curve.centre = wrapped_centre + image * period;
        add_weights(grid, axis, curve, weights);
    }
}

static void compute_axis_weights(const hs_model *model, const hs_gaussian *gaussian, int axis,
                                 hs_gaussian_weights *spread) {
    const hs_grid *grid = &model->mesh->grid;
    double *weights = spread->weights[axis];
    if (axis >= gaussian->axes) {
        spread->cells[axis] = (hs_range){0, 1};
        weights[0] = 1;
        return;
    }
    const bool radial = grid->axisymmetric && axis == 0;
    const gaussian_1d curve = {radial ? fabs(spread->centre[axis]) : spread->centre[axis],
                               fmax(gaussian->sigma[axis], hs_tolerance(&model->problem->domain, axis)), radial};
    const hs_range cells = grid->periodic[axis] ? (hs_range){0, grid->cells[axis]} : cells_reached(grid, axis, curve);
    for (int64_t i = cells.low; i < cells.high; i++) weights[i] = 0;
    (grid->periodic[axis] ? add_periodic_weights : add_weights)(grid, axis, curve, weights);
    spread->cells[axis] = cells;
}

// Sums the x weights of a row's solid cells. For a beam, it sums those of the columns that contain any solid.
static double solid_weight(const hs_model *model, const hs_gaussian_weights *spread, bool beam, int64_t row) {
    const hs_range cells = spread->cells[0];
    double sum = 0;
    if (!hs_mesh_has_voids(model->mesh)) return spread->sums[cells.high];
    if (beam) {
        const int32_t *tops = model->mesh->tops + row * model->mesh->grid.cells[0];
        for (int64_t x = cells.low; x < cells.high; x++) sum += tops[x] >= 0 ? spread->weights[0][x] : 0;
        return sum;
    }
    const hs_range spans = HS_SPANS_IN_ROW(model->mesh->all_solid_spans, row);
    const hs_span window = {row, (int32_t)cells.low, (int32_t)(cells.high - cells.low)};
    for (int64_t i = spans.low; i < spans.high; i++) {
        const hs_span part = hs_span_clip(model->mesh->all_solid_spans.items[i], window);
        if (part.count > 0) sum += spread->sums[part.x + part.count] - spread->sums[part.x];
    }
    return sum;
}

static double solid_share(const hs_model *model, const hs_gaussian *gaussian, hs_gaussian_weights *spread) {
    const hs_range *cells = spread->cells;
    if (cells[0].low >= cells[0].high) return 0;
    spread->sums[cells[0].low] = 0;
    for (int64_t x = cells[0].low; x < cells[0].high; x++)
        spread->sums[x + 1] = spread->sums[x] + spread->weights[0][x];
    const bool beam = gaussian->axes < model->mesh->grid.dimensions;
    double share = 0;
    for (int64_t z = cells[2].low; z < cells[2].high; z++)
        for (int64_t y = cells[1].low; y < cells[1].high; y++)
            share += spread->weights[2][z] * spread->weights[1][y] *
                     solid_weight(model, spread, beam, z * model->mesh->grid.cells[1] + y);
    return share;
}

hs_status hs_gaussian_weights_create(const hs_model *model, hs_pool *pool, hs_gaussian_weights *spread,
                                     hs_error *error) {
    *spread = (hs_gaussian_weights){.centre = {NAN, NAN, NAN}};
    for (int axis = 0; axis < 3; axis++) HS_POOL_NEW(pool, spread->weights[axis], model->mesh->grid.cells[axis], error);
    HS_POOL_NEW(pool, spread->sums, model->mesh->grid.cells[0] + 1, error);
    return HS_OK;
}

static void move_weights(const hs_model *model, const hs_gaussian *gaussian, double time, hs_gaussian_weights *spread) {
    bool moved = false;
    for (int axis = 0; axis < 3; axis++) {
        const double centre = axis < gaussian->axes ? hs_table_at(&gaussian->path[axis], time) : 0;
        if (centre == spread->centre[axis]) continue;
        spread->centre[axis] = centre;
        compute_axis_weights(model, gaussian, axis, spread);
        moved = true;
    }
    if (moved) spread->share = solid_share(model, gaussian, spread);
    spread->moves += moved;
}

double hs_gaussian_width(const hs_model *model, const hs_gaussian *gaussian, int axis) {
    return fmax(gaussian->sigma[axis], model->mesh->finest[axis] / 4);
}

static double distance_travelled(const hs_table *path, double from, double to) {
    double at = hs_table_at(path, from), distance = 0;
    for (int64_t row = hs_count_below(path->times, path->rows, nextafter(from, INFINITY));
         row < path->rows && path->times[row] < to; row++) {
        distance += fabs(path->values[row] - at);
        at = path->values[row];
    }
    return distance + fabs(hs_table_at(path, nextafter(to, -INFINITY)) - at);
}

double hs_gaussian_travel(const hs_model *model, const hs_gaussian *gaussian, double from, double to) {
    double widths = 0;
    for (int axis = 0; axis < gaussian->axes; axis++)
        widths += distance_travelled(&gaussian->path[axis], from, to) / hs_gaussian_width(model, gaussian, axis);
    return widths;
}

hs_sweep hs_sweep_start(const hs_model *model, const hs_gaussian *gaussian, const hs_value *power,
                        hs_gaussian_weights *spread, double from, double to, int most_parts) {
    const double parts = floor(hs_gaussian_travel(model, gaussian, from, to) / LONGEST_MOVE) + 1;
    return (hs_sweep){model, gaussian, power, spread, from, to, .parts = (int)fmin(parts, most_parts)};
}

static double end_of_parts(const hs_sweep *sweep, int parts) {
    return parts == sweep->parts ? sweep->to : sweep->from + (sweep->to - sweep->from) * parts / sweep->parts;
}

bool hs_sweep_next(hs_sweep *sweep, hs_error *error) {
    while (sweep->done < sweep->parts) {
        const hs_stage_times part =
            hs_whole_step(end_of_parts(sweep, sweep->done), end_of_parts(sweep, sweep->done + 1));
        sweep->done++;
        sweep->power = 1;
        if (sweep->source_power)
            sweep->status = hs_value_at_stage(sweep->source_power, NULL, &part, &sweep->power, error);
        if (sweep->status != HS_OK) return false;
        if (sweep->power == 0) continue;
        move_weights(sweep->model, sweep->gaussian, (part.from + part.to) / 2, sweep->spread);
        return true;
    }
    return false;
}
