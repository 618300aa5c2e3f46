// Cell-centred finite volumes. Per unit area, two cells are joined by 1 / (d1/k1 + d2/k2 + contact resistance), where
// d is a cell's half width and k its conductivity along the axis. A void is joined to nothing.
#pragma once

#include "model/model.h"

// d/k, in m² K/W.
static inline double hs_half_resistance(const hs_model *model, int material, int axis, int64_t index) {
    return 0.5 * model->grid.widths[axis][index] / model->problem->materials[material].conductivity[axis];
}

double hs_contact_resistance(const hs_problem *problem, int first, int second);

// For each of the cells, what joins it to the solid cell beyond one side: per unit area, and in W/K.
void hs_links_per_area(const hs_model *model, hs_span cells, int side, double *links);
void hs_links(const hs_model *model, hs_span cells, int side, double *links);

// J/K; zero in voids.
void hs_capacities(const hs_model *model, hs_span cells, double *capacities);
