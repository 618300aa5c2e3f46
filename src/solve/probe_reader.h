// Reads the probes from a stepper, by fetching only the few cells around each. The values have the same bits as those
// that are measured from a snapshot.
#pragma once

#include "solve/stepper.h"

// It must start zeroed, and must be closed even after a failure.
typedef struct {
    const hs_model *model;
    hs_spans spans;           // the cells that the probes of all ranks need
    HS_LIST(hs_box) boxes;    // this rank's spans, as the stepper takes them
    int64_t cells, first_own; // the number of cells in all spans, and in those before this rank's
    void *fetched;            // their stored temperature offsets, in the order of the spans
    hs_snapshot sparse;       // a full-size snapshot in which only those cells are filled
} hs_probe_reader;

// All ranks call these two together.
hs_status hs_probe_reader_open(const hs_model *model, hs_scheme scheme, hs_probe_reader *reader, hs_error *error);
// Computes each probe's temperature from the stepper's field, with the boundary values at the state's time.
hs_status hs_probe_reader_read(hs_probe_reader *reader, const hs_stepper *stepper, const hs_state *state,
                               double *temperatures, hs_error *error);

void hs_probe_reader_close(hs_probe_reader *reader);
