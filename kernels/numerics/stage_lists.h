// The heat flows that the stencil of numerics/stage.h leaves out. Each list adds its part of a cell's slope, times a
// factor, to the stage's `out`. No cell appears twice in a list, so its entries can run in parallel.
#pragma once

#include "numerics/stage.h"

// A link that is not linear in one Kirchhoff potential: it joins two materials or crosses a barrier, and a conductivity
// depends on temperature. Links across a periodic seam are listed too.
typedef struct {
    hs_cut_link shape; // from the cell on its low side
    int64_t other;
    bool is_linear;            // in the potential, with the `conductance` that it was given
    double watts, conductance; // at the latest stage: into the low cell, and W/K
    int32_t hints[2];
} hs_listed_link;

// One of a cell's boundary faces, or one end of a listed link.
typedef struct {
    double area; // for a link, 1 at its low end and -1 at its high end
    hs_face_depth depth;
    int64_t link;  // negative for a boundary face
    int32_t load;  // the index of a face's boundary values
    int32_t table; // of its heat flux, or negative
    int64_t beam;  // the index of the beams' flux on it, or negative
} hs_listed_face;

typedef struct {
    int64_t cell, first_face;
    int32_t face_count, hint;
    double per_volume;
    double coefficients; // the sum of the stencil's for this cell
    double m;            // the part that the stencil leaves out, because θ is not the temperature
} hs_listed_cell;

// Consecutive cells of one material, each with one listed face, which has a table. They differ only in their beams.
enum { HS_LONGEST_FACE_RUN = 32 };
typedef struct {
    int64_t first, beam; // of the first cell; the others' follow
    int32_t count, axis, load, table;
    double area_per_volume;
    double coefficients; // the largest sum of the stencil's
} hs_face_run;

typedef struct {
    hs_lookup flux;            // into a face whose `flux` is zero, against its cell's potential
    double length, resistance; // of the half cell, at the nominal conductivity
} hs_flux_table;

typedef struct {
    hs_stage_task stage;
    double factor;
    bool with_totals; // the rates and the range status are wanted
    const hs_boundary_values *loads;

    hs_listed_link *links;
    hs_listed_cell *cells;
    const hs_listed_face *faces;
    const hs_flux_table *fluxes;
    const hs_face_run *runs;
    const double *beams; // W/m². A face feels that heat, but the beam's own spot or list delivers it.

    const hs_load_entry *entries; // of a source
    bool is_known;                // each entry's weight is its watts; or for HS_GATHER, `last` holds temperatures
    int32_t power_sum;            // the index of the sum to which the source's power is added, times the next member
    double power_weight;
} hs_stage_list_task;

HS_INLINE hs_thermal_state hs_stage_thermal_state(const hs_stage_task *t, int64_t i, int32_t *hint) {
    return hs_thermal_state_at(&t->grid.laws[t->grid.materials[i]], t->grid.knots, t->grid.reference,
                               hs_stage_enthalpy(t, i), hint);
}

HS_INLINE void hs_task_listed_links(const hs_stage_list_task *t, int64_t number, hs_totals *totals) {
    (void)totals;
    const hs_stage_grid *grid = &t->stage.grid;
    hs_listed_link *link = &t->links[number];
    const int64_t cells[2] = {link->shape.cell, link->other};
    const int axis = link->shape.axis;
    if (link->is_linear) {
        link->watts = link->conductance * (hs_cell_potential(&t->stage, cells[1], axis, 0) -
                                           hs_cell_potential(&t->stage, cells[0], axis, 0));
        return;
    }
    hs_half_cell halves[2];
    double offsets[2];
    for (int end = 0; end < 2; end++) {
        offsets[end] = hs_stage_thermal_state(&t->stage, cells[end], &link->hints[end]).offset;
        halves[end].law = &grid->laws[grid->materials[cells[end]]].conductivity[axis];
        halves[end].width = link->shape.lengths[end];
        halves[end].temperature = grid->reference + offsets[end];
    }
    link->conductance =
        link->shape.area * hs_face_conductance(&halves[0], &halves[1], grid->knots, link->shape.barrier);
    link->watts = link->conductance * (offsets[1] - offsets[0]);
}

// What a cell's faces add up to. Each conductance is the derivative of the outflow by the potential or by T.
typedef struct {
    double watts, by_potential, by_temperature;
} hs_listed_sums;

HS_RARE hs_surface_flux hs_solve_listed_face(const hs_stage_list_task *t, const hs_listed_face *face, int64_t cell,
                                             int32_t *hint) {
    const hs_stage_grid *grid = &t->stage.grid;
    const hs_half_cell half = {&grid->laws[grid->materials[cell]].conductivity[face->depth.axis], face->depth.length,
                               grid->reference + hs_stage_thermal_state(&t->stage, cell, hint).offset};
    const double beam = face->beam < 0 ? 0 : t->beams[face->beam];
    hs_boundary_values around = t->loads[face->load];
    around.coefficients[HS_LAW_flux] += beam;
    hs_surface_flux flux = hs_surface_solve(&around, grid->knots, grid->absolute_zero, &half, face->depth.barrier);
    if (t->with_totals) flux.conductance = hs_steeper_conductance(&half, grid->knots, flux.surface, flux.conductance);
    flux.inflow -= beam;
    return flux;
}

// A flux into a face raises its temperature as a higher potential in the cell would, so one table serves every flux.
// Returns false if the table has no row there.
HS_INLINE bool hs_add_tabulated_face(const hs_stage_list_task *t, const hs_listed_face *face, double potential,
                                     hs_listed_sums *sums) {
    const hs_flux_table *table = &t->fluxes[face->table];
    const double given = t->loads[face->load].coefficients[HS_LAW_flux],
                 beam = face->beam < 0 ? 0 : t->beams[face->beam];
    const hs_looked_up flux =
        hs_look_up(&table->flux, potential - table->flux.centre + (given + beam) * table->resistance);
    if (flux.slope != flux.slope) return false;
    sums->watts += face->area * (given + flux.value);
    sums->by_potential -= face->area * hs_lesser(flux.slope, 0);
    return true;
}

HS_INLINE void hs_add_listed_cell(const hs_stage_list_task *t, hs_listed_cell *cell, const hs_listed_face *faces,
                                  hs_totals *totals) {
    const hs_stage_grid *grid = &t->stage.grid;
    const int material = grid->materials[cell->cell];
    const double enthalpy = hs_stage_enthalpy(&t->stage, cell->cell);
    hs_listed_sums sums = {0, 0, 0};
    double steepest = 0; // of the cell's potentials against its enthalpy
    const int32_t face_count = cell->face_count;
    for (int32_t i = 0; i < face_count; i++) {
        const hs_listed_face *face = faces + i;
        if (face->link >= 0) {
            const hs_listed_link *link = &t->links[face->link];
            sums.watts += face->area * link->watts;
            sums.by_potential += link->is_linear ? link->conductance : 0;
            sums.by_temperature += link->is_linear ? 0 : link->conductance;
            continue;
        }
        if (face->table >= 0) {
            const hs_potential potential = hs_potential_at(grid, material, (int)face->depth.axis, enthalpy);
            steepest = hs_greater(steepest, potential.slope);
            if (hs_add_tabulated_face(t, face, potential.value, &sums)) continue;
        }
        const hs_surface_flux flux = hs_solve_listed_face(t, face, cell->cell, &cell->hint);
        sums.watts += face->area * flux.inflow;
        sums.by_temperature += face->area * flux.conductance;
        hs_totals_max(totals, HS_RANGE_STATUS, (double)flux.range_status);
    }
    hs_thermal_state own = {0, 1, 1, HS_IN_RANGE};
    if (cell->m != 0 || (t->with_totals && sums.by_temperature != 0))
        own = hs_stage_thermal_state(&t->stage, cell->cell, &cell->hint);
    t->stage.out[cell->cell] += t->factor * (sums.watts * cell->per_volume - cell->m * own.offset);
    if (!t->with_totals) return;
    for (int axis = 0; axis < grid->potentials && (steepest == 0 || grid->potentials > 1); axis++)
        steepest = hs_greater(steepest, hs_potential_at(grid, material, axis, enthalpy).slope);
    hs_totals_max(totals, HS_CELL_RATE,
                  steepest * (cell->coefficients + sums.by_potential * cell->per_volume) +
                      hs_bounded_rate(cell->m + sums.by_temperature * cell->per_volume, own.sensible));
}

HS_INLINE void hs_task_listed_cells(const hs_stage_list_task *t, int64_t number, hs_totals *totals) {
    hs_add_listed_cell(t, &t->cells[number], t->faces + t->cells[number].first_face, totals);
}

// Takes some of a run's cells as listed cells, each with a face of unit area.
HS_INLINE void hs_add_face_run(const hs_stage_list_task *t, const hs_face_run *run, int32_t from, int32_t to,
                               hs_totals *totals) {
    for (int32_t i = from; i < to; i++) {
        hs_listed_cell cell = {run->first + i, 0, 1, -1, run->area_per_volume, run->coefficients, 0};
        const hs_listed_face face = {1,          {t->fluxes[run->table].length, 0, run->axis},
                                     -1,         run->load,
                                     run->table, run->beam < 0 ? -1 : run->beam + i};
        hs_add_listed_cell(t, &cell, &face, totals);
    }
}

HS_INLINE void hs_task_face_runs(const hs_stage_list_task *t, int64_t number, hs_totals *totals) {
    hs_add_face_run(t, &t->runs[number], 0, t->runs[number].count, totals);
}

HS_INLINE void hs_task_listed_sources(const hs_stage_list_task *t, int64_t number, hs_totals *totals) {
    const hs_stage_grid *grid = &t->stage.grid;
    const hs_load_entry share = t->entries[number];
    const hs_law *law = &t->loads[share.load].law;
    hs_law_value power = {t->is_known ? 1 : law->value * (1 - t->loads[share.load].throttle), 0, HS_IN_RANGE};
    if (!t->is_known && (law->curve.count || law->slope != 0)) {
        int32_t hint = -1;
        const hs_thermal_state own = hs_stage_thermal_state(&t->stage, share.cell, &hint);
        power = hs_throttled_law_at(&t->loads[share.load], grid->knots, grid->reference + own.offset);
        hs_totals_max(totals, HS_RANGE_STATUS, (double)power.range_status);
        if (t->with_totals)
            hs_totals_max(totals, HS_SOURCE_RATE,
                          hs_bounded_rate(-share.weight * power.slope, share.volume * own.sensible));
    }
    t->stage.out[share.cell] += t->factor * (share.weight * power.value / share.volume);
    totals->sums[t->power_sum] += t->power_weight * share.weight * power.value;
}

// Gives the temperature offset of each entry's cell, for the couplers on the host.
HS_INLINE void hs_task_gather(const hs_stage_list_task *t, int64_t number, hs_totals *totals) {
    (void)totals;
    const int64_t cell = t->entries[number].cell;
    int32_t hint = -1;
    t->stage.out[number] = t->is_known ? t->stage.last[cell] : hs_stage_thermal_state(&t->stage, cell, &hint).offset;
}
