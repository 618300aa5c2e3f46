// Implements --device auto, which chooses the device on which a run will finish first.
#pragma once

#include "run/setup.h"

// Fills setup->estimates from the set-up's model and plan. All ranks must call it together.
hs_status hs_auto_device_estimate(hs_setup *setup, hs_error *error);
// Moves a set-up from the CPU to a GPU if the run will finish sooner there, and records the reason in setup->device.
// All ranks must call it together, and either all move or none does.
hs_status hs_auto_device_choose(const hs_warnings *warnings, hs_setup *setup, hs_error *error);
