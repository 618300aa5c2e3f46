// Converts between heatsim and HotSpot, the thermal model of chips from the University of Virginia.
#pragma once

#include "base/memory.h"

typedef struct {
    const char *const *pairs; // HotSpot's flags, each followed by its value
    int count;
    const char *config; // the file to write
    bool is_transient, force;
} hs_hotspot_import;

// What an import has written.
typedef struct {
    const char *powers_file;
    int64_t blocks, layers, intervals, cells;
} hs_hotspot_imported;

// Writes a config, and beside it a CSV file of the powers. Without `force`, it replaces no file.
hs_status hs_hotspot_import_files(const hs_hotspot_import *request, const hs_warnings *warnings, hs_pool *pool,
                                  hs_hotspot_imported *imported, hs_error *error);

// What an export has written.
typedef struct {
    int64_t blocks, intervals; // there are no intervals in a steady file
} hs_hotspot_exported;

// Writes the blocks' mean temperatures: as HotSpot's steady file for a steady result, and otherwise as its trace.
hs_status hs_hotspot_export_file(const char *result, const char *path, bool force, hs_hotspot_exported *exported,
                                 hs_error *error);
