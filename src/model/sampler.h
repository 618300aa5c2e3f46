// Values of position, at cell centres. Only one thread at a time may sample.
#pragma once

#include "model/model.h"

// Reads the value's file, if it has one. `units` is null unless the values are temperatures.
hs_status hs_sampler_open(const hs_model *model, const hs_value *value, const hs_units *units, hs_sampler *sampler,
                          hs_error *error);
void hs_sampler_close(hs_sampler *sampler); // accepts a zeroed one

void hs_sampler_read(const hs_model *model, const hs_sampler *sampler, hs_span cells, double *values);
// The same, rejecting values that are not finite or not allowed.
hs_status hs_sampler_read_checked(const hs_model *model, const hs_sampler *sampler, hs_span cells, double *values,
                                  hs_error *error);

// The pixel under a cell's centre, with the picture stretched over the domain and its top at high y.
const uint16_t *hs_picture_at(const hs_model *model, const hs_picture *picture, hs_index cell);
