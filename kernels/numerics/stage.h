// One stage of an explicit Runge-Kutta step, in a single pass over the cells. The state is the enthalpy H of a unit
// volume. The Kirchhoff potential θ is the integral of k dT over the nominal k, or simply the temperature offset if k
// is constant. Conduction within a material is linear in θ, so the slope of H is
//
//     F = the sum over the faces of c (θ' - θ) - m θ + q + the Gaussian spots,
//
// with constant coefficients, each of which is a conductance or a heat flow over the cell's volume. A table gives θ
// from H. What is not of this form is left to the lists of numerics/stage_lists.h.
//
// The tasks here take one cell at a time. A GPU runs them, and they are the reference for cpu/stage.c.
#pragma once

#include "numerics/balance.h"
#include "numerics/lookup.h"

typedef struct {
    hs_lookup potentials[3]; // θ of H, for the flow along each axis; without rows if θ is H * per_capacity
    double per_capacity;
    double nominal;        // the temperature from which θ counts, if k varies
    double coefficients;   // the largest sum of one cell's c and m
    double least_slope;    // of θ against H, which stands in for that of a cell that is melting
    double least_capacity; // a floor under the capacity by which an error in H is divided
} hs_stage_material;

// The coefficients of a cell. Those of its faces come first, by side. The last is the volume that the cell would have
// if it were whole, over that in which it stores heat; it is zero in a void.
enum { HS_COEFFICIENT_M = 6, HS_COEFFICIENT_Q, HS_COEFFICIENT_SPOT, HS_COEFFICIENTS };

// Consecutive cells of a row. In a *plain* piece they share one set of coefficients, except that those of the x faces
// are multiplied by the grid's `along`. Any other piece stores an array for each coefficient.
typedef struct {
    int32_t x, count;
    int64_t stored; // the index of its coefficients
    bool is_plain;
} hs_stencil_piece;

// Consecutive cells of one material, which may cover many rows. They end where the next run starts.
typedef struct {
    int64_t first;
    int32_t material;
} hs_material_run;

// Adds weights[0][x] * weights[1][y] * weights[2][z] to the slope of a whole cell. Indices are the lattice's. Each
// array of weights starts at `low`, and that for x is followed by HS_STAGE_PADDING zeros.
typedef struct {
    int32_t low[3], high[3];
    int64_t weights[3]; // indices into the grid's `spot_weights`
} hs_stage_spot;

// So many numbers after the end of `along`, `coefficients` and each array of cells may be read too.
enum { HS_STAGE_PADDING = 8 };

typedef struct {
    int16_t *materials; // by cell; negative for void
    hs_material_law *laws;
    hs_knot *knots;
    hs_stage_material *tables;
    int32_t material_count, rows_in_plane;
    int32_t potentials; // one, or the number of dimensions if some k(T) differs between axes
    double reference, absolute_zero, bias;

    hs_stencil_piece *pieces;
    hs_material_run *runs;
    int64_t *row_pieces, *row_runs; // the piece and the run in which each row starts
    double *coefficients, *along[2];
    hs_stage_spot *spots;
    double *spot_weights;
    int32_t spot_count;
} hs_stage_grid;

typedef struct {
    hs_stage_grid grid;
    const double *start, *start_slope; // H and F at the start of the step
    const double *last;                // the H at which F is found; if null, start + prediction * start_slope
    double prediction;
    double *out;
    int32_t isa; // an hs_isa, or negative for the reference; only the CPU reads it
    union {
        // out = start + of_last (last - start) + of_older (older - start) + of_slope F + of_start_slope start_slope.
        // `older` may be `out`. If `peak` is given, it is raised to `start`.
        struct {
            double of_last, of_older, of_slope, of_start_slope;
            const double *older;
            double *peak, *enthalpies;
        } stage; // HS_EXPLICIT_STAGE and HS_TEMPERATURES
        // out = F, or out += F. If `start` is given, `last` is the end of a step, whose error is estimated.
        struct {
            bool adds;
            double length;
            double of_bend, of_turn; // see hs_enthalpy_error
            double melting_range;    // K: the latent heat counts as spread over at most this range
            double least_error;      // K: a smaller error need not be found
        } slope;                     // HS_SLOPE
    };
} hs_stage_task;

// Indices of the maxima, beyond those of numerics/balance.h. The rates are reciprocals of a bounded Euler step.
enum { HS_STAGE_ERROR = HS_LOWEST + 1, HS_CELL_RATE, HS_SOURCE_RATE };

#define HS_JUST_UNDER_ONE (1 - 1e-12)

// ---- Materials.

typedef struct {
    double value;
    double slope; // against H
    int64_t range_status;
} hs_potential;

// Finds θ from the material's own laws. The slope leaves out the latent heat.
HS_INLINE hs_potential hs_exact_potential(const hs_stage_grid *grid, int material, int axis, double enthalpy) {
    const hs_material_law *law = &grid->laws[material];
    const hs_law *conductivity = &law->conductivity[axis];
    int32_t hint = -1;
    const hs_thermal_state own = hs_thermal_state_at(law, grid->knots, grid->reference, enthalpy, &hint);
    const double temperature = grid->reference + own.offset, nominal = grid->tables[material].nominal;
    const hs_law_value k = hs_law_at(conductivity, grid->knots, temperature);
    hs_potential potential = {own.offset, k.value / (conductivity->value * own.sensible),
                              k.range_status > own.range_status ? k.range_status : own.range_status};
    if (conductivity->curve.count)
        potential.value = (own.offset + (grid->reference - nominal)) *
                          hs_law_mean(conductivity, grid->knots, nominal, temperature) / conductivity->value;
    potential.value += grid->bias; // which keeps the tail of a heat front from reaching denormal numbers
    return potential;
}

// This is seldom needed, and is kept out of the loops.
HS_RARE hs_potential hs_untabulated_potential(const hs_stage_grid *grid, int material, int axis, double enthalpy) {
    return hs_exact_potential(grid, material, axis, enthalpy);
}

// The slope is at least the table's `least_slope`.
HS_INLINE hs_potential hs_potential_at(const hs_stage_grid *grid, int material, int axis, double enthalpy) {
    const hs_stage_material *table = &grid->tables[material];
    const hs_lookup *lookup = &table->potentials[axis];
    const double distance = enthalpy - lookup->centre;
    hs_looked_up found = {table->per_capacity * distance, table->per_capacity};
    if (lookup->rows) found = hs_look_up(lookup, distance);
    hs_potential potential = {found.value, found.slope, HS_IN_RANGE};
    if (found.slope != found.slope) potential = hs_untabulated_potential(grid, material, axis, enthalpy);
    potential.slope = hs_greater(potential.slope, table->least_slope);
    return potential;
}

// Notes the rate at which a material's cells respond, and whether its laws hold.
HS_INLINE void hs_note_potential(const hs_stage_grid *grid, int material, hs_potential potential, hs_totals *totals) {
    hs_totals_max(totals, HS_CELL_RATE, grid->tables[material].coefficients * potential.slope);
    hs_totals_max(totals, HS_RANGE_STATUS, (double)potential.range_status);
}

// Notes the temperature at an enthalpy, and whether the material's laws hold there.
HS_INLINE void hs_note_enthalpy(const hs_stage_grid *grid, int material, double enthalpy, hs_totals *totals) {
    const hs_material_law *law = &grid->laws[material];
    int32_t hint = -1;
    const hs_thermal_state own = hs_thermal_state_at(law, grid->knots, grid->reference, enthalpy, &hint);
    hs_totals_max(totals, HS_HIGHEST, own.offset);
    hs_totals_max(totals, HS_LOWEST, -own.offset);
    hs_totals_max(totals, HS_RANGE_STATUS, (double)own.range_status);
    for (int axis = 0; axis < 3; axis++)
        hs_totals_max(
            totals, HS_RANGE_STATUS,
            (double)hs_law_at(&law->conductivity[axis], grid->knots, grid->reference + own.offset).range_status);
}

// Estimates a step's error in one cell's enthalpy. The defect is of third order, as the step's own error is (Sommeijer,
// Shampine and Verwer, "RKC: an explicit solver for parabolic PDEs", J. Comput. Appl. Math., 1997). The change of slope
// counts with the weight `of_bend`, or `of_turn` if it changes sign: the cell then has an extreme between the step's
// ends, which the peak temperature would miss.
HS_INLINE double hs_enthalpy_error(const hs_stage_task *t, int64_t i) {
    const double first = t->start_slope[i], second = t->out[i];
    return hs_greater(fabs(hs_step_defect(t->slope.length / 2, t->start[i], t->last[i], first, second)),
                      (first * second < 0 ? t->slope.of_turn : t->slope.of_bend) * fabs(second - first));
}

// Notes that error in kelvin. Only a cell that could have the greatest so far needs its own heat capacity.
HS_INLINE void hs_note_error(const hs_stage_task *t, int64_t i, hs_totals *totals) {
    const int material = t->grid.materials[i];
    if (material < 0) return;
    const double heat = hs_enthalpy_error(t, i), least = t->grid.tables[material].least_capacity;
    hs_totals_max(totals, HS_STAGE_ERROR, t->slope.least_error);
    if (heat <= HS_JUST_UNDER_ONE * least * totals->maxima[HS_STAGE_ERROR]) return;
    const hs_material_law *law = &t->grid.laws[material];
    int32_t hint = -1;
    const hs_thermal_state own = hs_thermal_state_at(law, t->grid.knots, t->grid.reference, t->last[i], &hint);
    const double error =
        heat / hs_greater(least, hs_lesser(own.apparent, own.sensible + law->latent / t->slope.melting_range));
    hs_totals_max(totals, HS_STAGE_ERROR, error == error ? error : (double)INFINITY);
}

// ---- Cells.

HS_INLINE double hs_stage_enthalpy(const hs_stage_task *t, int64_t i) {
    return t->last ? t->last[i] : fma(t->prediction, t->start_slope[i], t->start[i]);
}

// `totals` may be null.
HS_INLINE double hs_cell_potential(const hs_stage_task *t, int64_t i, int axis, hs_totals *totals) {
    const int material = t->grid.materials[i];
    if (material < 0) return 0;
    const hs_potential potential = hs_potential_at(&t->grid, material, axis, hs_stage_enthalpy(t, i));
    if (totals) hs_note_potential(&t->grid, material, potential, totals);
    return potential.value;
}

// That of an x face in a plain piece lacks the piece's own factor.
HS_INLINE double hs_cell_coefficient(const hs_stage_grid *grid, const hs_stencil_piece *piece, int32_t x, int which) {
    if (!piece->is_plain) return grid->coefficients[piece->stored + (int64_t)which * piece->count + x - piece->x];
    return which < 2 ? grid->along[which][x] : grid->coefficients[piece->stored + which];
}

// Returns the factor of a spot that is common to a row, which is zero if the spot does not reach it.
HS_INLINE double hs_spot_row_factor(const hs_stage_grid *grid, const hs_stage_spot *spot, int32_t y, int32_t z) {
    if (y < spot->low[1] || y >= spot->high[1] || z < spot->low[2] || z >= spot->high[2]) return 0;
    return grid->spot_weights[spot->weights[1] + y - spot->low[1]] *
           grid->spot_weights[spot->weights[2] + z - spot->low[2]];
}

HS_INLINE double hs_cell_slope(const hs_stage_task *t, int dimensions, const hs_site *s, int64_t row,
                               hs_totals *totals) {
    const hs_stage_grid *grid = &t->grid;
    const int32_t x = s->at[0];
    const hs_stencil_piece *piece = grid->pieces + grid->row_pieces[row];
    while (piece->x + piece->count <= x) piece++;
    const double first = hs_cell_potential(t, s->i, 0, totals);
    double gains[3] = {0, 0, 0};
    for (int axis = 0; axis < dimensions; axis++) {
        const int potential = grid->potentials > 1 ? axis : 0;
        const double own = potential ? hs_cell_potential(t, s->i, potential, totals) : first;
        double coefficients[2], rises[2];
        for (int end = 0; end < 2; end++) {
            coefficients[end] = hs_cell_coefficient(grid, piece, x, 2 * axis + end);
            rises[end] = coefficients[end] == 0
                             ? 0
                             : hs_cell_potential(t, end ? s->high[axis] : s->low[axis], potential, 0) - own;
        }
        gains[axis] = hs_axis_gain(coefficients[0], rises[0], coefficients[1], rises[1]);
    }
    double slope = hs_summed_slope(hs_cell_coefficient(grid, piece, x, HS_COEFFICIENT_M),
                                   hs_cell_coefficient(grid, piece, x, HS_COEFFICIENT_Q), first,
                                   piece->is_plain ? grid->coefficients[piece->stored] : 1, gains, dimensions);
    for (const hs_stage_spot *spot = grid->spots; spot < grid->spots + grid->spot_count; spot++) {
        const double factor = hs_spot_row_factor(grid, spot, s->at[1], s->at[2]);
        if (factor != 0 && x >= spot->low[0] && x < spot->high[0])
            slope = fma(factor * hs_cell_coefficient(grid, piece, x, HS_COEFFICIENT_SPOT),
                        grid->spot_weights[spot->weights[0] + x - spot->low[0]], slope);
    }
    return slope;
}

HS_INLINE double hs_stage_value(const hs_stage_task *t, int64_t i, double slope) {
    const double start = t->start[i];
    double gain = hs_slope_gain(t->stage.of_slope, slope, t->stage.of_start_slope, t->start_slope[i]);
    if (t->last)
        gain = hs_add_stage(hs_add_stage(gain, t->stage.of_last, t->last[i], start), t->stage.of_older,
                            t->stage.older[i], start);
    return start + gain;
}

HS_INLINE void hs_finish_stage(const hs_stage_task *t, int64_t i, double slope) {
    t->out[i] = hs_stage_value(t, i, slope);
    if (t->stage.peak) t->stage.peak[i] = hs_greater(t->stage.peak[i], t->start[i]);
}

HS_INLINE int64_t hs_stage_row(const hs_stage_task *t, const hs_site *s) {
    return (int64_t)s->at[2] * t->grid.rows_in_plane + s->at[1];
}

HS_INLINE void hs_task_explicit_stage(const hs_stage_task *t, int dimensions, const hs_site *s, hs_totals *totals) {
    (void)totals;
    hs_finish_stage(t, s->i, hs_cell_slope(t, dimensions, s, hs_stage_row(t, s), 0));
}

HS_INLINE void hs_task_slope(const hs_stage_task *t, int dimensions, const hs_site *s, hs_totals *totals) {
    const double slope = hs_cell_slope(t, dimensions, s, hs_stage_row(t, s), totals);
    const int material = t->grid.materials[s->i];
    t->out[s->i] = t->slope.adds ? t->out[s->i] + slope : slope;
    if (material < 0) return;
    hs_note_enthalpy(&t->grid, material, t->last[s->i], totals);
    if (t->start) hs_note_error(t, s->i, totals);
}

HS_INLINE void hs_task_clear(const hs_stage_task *t, int dimensions, const hs_site *s, hs_totals *totals) {
    (void)dimensions, (void)totals;
    t->out[s->i] = 0;
}

// Returns the offset as a field stores it, in which zero marks a void.
HS_INLINE double hs_stored_temperature(const hs_stage_grid *grid, int material, double enthalpy) {
    int32_t hint = -1;
    if (material < 0) return 0;
    return hs_away_from_zero(
        hs_thermal_state_at(&grid->laws[material], grid->knots, grid->reference, enthalpy, &hint).offset, grid->bias);
}

// Takes the enthalpy of a stage whose F is zero, or `peak` if that is given and is greater. `out` gets its temperature
// offset, and `enthalpies` the enthalpy itself. Either may be null.
HS_INLINE void hs_task_temperatures(const hs_stage_task *t, int dimensions, const hs_site *s, hs_totals *totals) {
    (void)dimensions, (void)totals;
    double enthalpy = hs_stage_value(t, s->i, 0);
    if (t->stage.peak) enthalpy = hs_greater(enthalpy, t->stage.peak[s->i]);
    if (t->stage.enthalpies) t->stage.enthalpies[s->i] = enthalpy;
    if (t->out) t->out[s->i] = hs_stored_temperature(&t->grid, t->grid.materials[s->i], enthalpy);
}
