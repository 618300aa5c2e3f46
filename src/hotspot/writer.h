// Writes a chip as a config, and its power trace as a CSV file. The caller checks the streams for errors.
#pragma once

#include "hotspot/chip.h"

#include <stdio.h>

typedef struct {
    const hs_domain *grid;
    const char *title, *powers_file; // any text
    bool is_transient;               // otherwise the run is steady, at the mean powers
} hs_chip_run;

void hs_chip_write_config(const hs_chip *chip, const hs_chip_run *run, FILE *out);
void hs_chip_write_powers(const hs_chip *chip, FILE *out);
