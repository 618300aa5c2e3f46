// Gives the first rank access to every cell of a grid that is split among ranks. Only that rank touches a run's files,
// and it asks the others for their cells one piece at a time. No rank therefore holds the whole grid, and no parallel
// file system is needed.
#pragma once

#include "base/worker.h"
#include "post/outputs.h"

// All ranks call this together. The first rank runs `job`, while the others answer its requests from their own
// snapshots. The gather functions below may be called only from within such a job.
hs_status hs_gather_run(const hs_model *model, const hs_snapshot *snapshot, hs_job *job, void *context,
                        hs_error *error);

enum { HS_GATHER_PIECE = 1 << 16 }; // the most values in one call; few enough to stay in cache

// These work like hs_output_read and hs_mesh_materials, but for the cells of any rank.
void hs_gather_field(const hs_model *model, const hs_snapshot *snapshot, int field, int64_t first, int64_t count,
                     double *values);
void hs_gather_materials(const hs_model *model, int64_t first, int64_t count, int16_t *materials);
// Gives the part of each cell's volume that is solid. It is zero in a void cell.
void hs_gather_solid_shares(const hs_model *model, int64_t first, int64_t count, float *shares);
// Gives the volume of solid that has each cell's temperature, over the cell's own volume.
void hs_gather_held_shares(const hs_model *model, int64_t first, int64_t count, double *shares);
// Reads the temperatures and the materials of the listed cells, which must all lie in one layer.
void hs_gather_listed(const hs_model *model, const hs_snapshot *snapshot, const int64_t *cells, int64_t count,
                      double *temperatures, double *materials);

// All ranks call this together, outside a job. It moves the other ranks' freezings to the end of the first rank's list.
hs_status hs_gather_freezings(hs_comm *comm, hs_freezings *freezings, hs_error *error);

// These read and write a range of a raw array, in the model's precision, for checkpoints.
void hs_gather_array(const hs_model *model, const hs_snapshot *snapshot, int array, int64_t first, int64_t count,
                     void *values);
void hs_scatter_array(const hs_model *model, const hs_snapshot *snapshot, int array, int64_t first, int64_t count,
                      const void *values);
