// Measures the temperature statistics, heat flows and energies of a snapshot. Sums run along each row and then over the
// rows in order, so they give the same bits on any number of threads and ranks.
#pragma once

#include "post/melt_pool.h"
#include "post/statistics.h"
#include "post/surface_fit.h"

// Everything that is measured from a snapshot. The arrays are indexed like the problem's regions, boundaries and
// probes. Heat flows and energies are NaN if the problem has no watts, as when a material gives only its diffusivity.
typedef struct {
    hs_statistics solid;
    hs_statistics *regions;
    hs_statistics *surfaces;                // of the boundaries
    double *heat_flows;                     // through the boundaries, W into the solid
    double surface_inflow, surface_outflow; // W, summed over the faces where heat enters, and where it leaves
    double surface_conductance;             // from the cells to all fixed and ambient temperatures, W/K
    double *probes;
    double *readings;       // as problem->readings lists them
    double stored, sources; // J since time zero, in the solid and the nodes
    double imbalance;       // in a steady state, the net heat flow over the gross flow; otherwise NaN
    hs_melt_pool melt_pool; // NaN if nothing can melt
    hs_melt_pool_gauge gauge;
    hs_surface_fit surface_fit;
} hs_measures;

hs_status hs_measures_create(const hs_model *model, hs_pool *pool, hs_measures *measures, hs_error *error);
// Fails if the field is not finite.
hs_status hs_measures_take(const hs_model *model, const hs_snapshot *snapshot, hs_measures *measures, hs_error *error);
// Gives the means of some regions, where HS_UNSET is the whole solid. They are linear in the field, since nothing is
// fitted or limited. `measures` serves as room.
hs_status hs_measures_linear_means(const hs_model *model, const hs_snapshot *snapshot, hs_measures *measures,
                                   const int *regions, int64_t count, double *means, hs_error *error);
// The same for a snapshot that has only a field, as a result's frame does. Only the temperatures are then meaningful.
hs_status hs_measures_take_temperatures(const hs_model *model, const hs_snapshot *snapshot, hs_measures *measures,
                                        hs_error *error);
// Fills in a sample that holds only the probes. The other series get NaN.
void hs_measures_of_probes(const hs_model *model, const double *probes, hs_measures *measures);
