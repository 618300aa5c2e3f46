// A copy of the couplers' state that outlives its model. Each part is kept under its name, so that a model with other
// ports can go on from it.
#pragma once

#include "physics/snapshot.h"

typedef struct hs_coupler_copy hs_coupler_copy;

// The snapshot must have had hs_exchanges_update. The copy comes from the pool.
hs_status hs_coupler_copy_take(const hs_model *model, const hs_snapshot *snapshot, hs_pool *pool,
                               hs_coupler_copy **copy, hs_error *error);
// Sets the couplers of a snapshot that has its field and its time. Nodes keep their temperatures, and controllers their
// outputs and integrals. Streams and enclosures have no memory, and are solved for the field.
hs_status hs_coupler_copy_restore(const hs_coupler_copy *copy, const hs_model *model, hs_snapshot *snapshot,
                                  hs_error *error);
// Returns what one of any problem's readings was when the copy was taken, or NaN.
double hs_coupler_copy_reading(const hs_coupler_copy *copy, const hs_coupler_reading *reading);
