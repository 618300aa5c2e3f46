// Starts simulations from the text of a config.
#pragma once

#include "loading.h"
#include "run/simulation.h"

// Leaves a zeroed simulation ready for its first step, on one thread of the CPU.
static inline void must_start(bench *test, const char *text, hs_simulation *simulation) {
    const hs_request request = {.config = save(test, "model.cfg", text),
                                .has_device = true,
                                .device = {HS_DEVICE_CPU, HS_UNSET},
                                .threads = 1,
                                .warnings = {count_warning, test}};
    if (hs_simulation_load(&request, simulation, &test->error) != HS_OK ||
        hs_simulation_start(simulation, &test->error) != HS_OK ||
        hs_simulation_prepare(simulation, false, &test->error) != HS_OK)
        fail_msg("%s", test->error.message);
}
