// The part of the statistics that comes from layers thinner than a cell, whose pieces mesh/cut/layers.c has traced.
#pragma once

#include "post/measurement.h"

// Whether a coat or a contact lies between a patch and its cell.
bool hs_patch_is_on_layer(const hs_mesh *mesh, const hs_patch *patch);
// Measures the layers that the cells of a row hold. The rows must come in order.
void hs_layers_measure_row(hs_measurement *all, int64_t row);
void hs_layers_measure_surface(hs_measurement *all, const hs_patch *patch);
// Adds a region's layers to it, once the sums are finished.
void hs_layers_join_region(const hs_measurement *all, int region);
