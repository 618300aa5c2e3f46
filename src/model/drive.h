// What boundaries and sources do in each step, worked out on the host as data for the back end. Every value is its
// mean over the step, so a pulse delivers its energy however short it is.
#pragma once

#include "model/lowering.h"

typedef struct hs_driver hs_driver;

// The lowering must outlive the driver. Where nothing varies in time, and on failure, *driver is null.
hs_status hs_driver_create(const hs_lowering *lowering, hs_driver **driver, hs_error *error);
void hs_driver_destroy(hs_driver *driver); // accepts null

void hs_driver_clear(hs_driver *driver);
// Appends a step between two times, and adds what its sources give the solid to *energy.
hs_status hs_driver_add_step(hs_driver *driver, double from, double to, double *energy, hs_error *error);
// Whether the steps so far take enough memory that they should be run before more are added.
bool hs_driver_is_full(const hs_driver *driver);
hs_drive hs_driver_view(const hs_driver *driver);
