// The whole grid, as the first rank sees it. That rank alone touches a run's files, and asks the others for their cells
// a piece at a time. So no rank holds the whole grid, and the files need no parallel file system.
#pragma once

#include "base/worker.h"
#include "model/snapshot.h"

// All ranks call this. The first does the job, which alone may make the calls below, while the others answer them from
// their own snapshots.
hs_status hs_whole_run(const hs_model *model, const hs_snapshot *snapshot, hs_job *job, void *context, hs_error *error);

enum { HS_WHOLE_PIECE = 1 << 16 }; // the most values in one call; few enough to stay in cache

// As hs_snapshot_read and hs_model_materials, for any cells.
void hs_whole_field(const hs_model *model, const hs_snapshot *snapshot, hs_field field, int64_t first, int64_t count,
                    double *values);
void hs_whole_materials(const hs_model *model, int64_t first, int64_t count, int16_t *materials);
// The temperatures of some cells that lie in one layer.
void hs_whole_pick(const hs_model *model, const hs_snapshot *snapshot, const int64_t *cells, int64_t count,
                   double *temperatures);

typedef enum { HS_RAW_FIELD, HS_RAW_PEAK, HS_RAW_HEAT, HS_RAW_ARRAYS } hs_raw;
void *hs_raw_array(const hs_snapshot *snapshot, hs_raw array); // null if it has none
void hs_whole_get(const hs_model *model, const hs_snapshot *snapshot, hs_raw array, int64_t first, int64_t count,
                  void *values);
void hs_whole_put(const hs_model *model, const hs_snapshot *snapshot, hs_raw array, int64_t first, int64_t count,
                  const void *values);
