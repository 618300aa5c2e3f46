// Chooses and launches the kernels of the four-operation formula.
#pragma once

#include "cuda/inputs.cuh"

namespace HS_PRECISION {

class UniformStepper {
  public:
    hs_status plan(const Queue &queue, const Grid &grid, const hs_engine_spec &spec, hs_error *error);
    hs_engine_info describe() const;
    void set(const hs_uniform &uniform);
    hs_status set_loads(Queue &queue, const hs_loads &loads, hs_error *error);
    hs_status advance(Queue &queue, Fields &fields, int64_t steps, const hs_step_loads *step_loads, hs_error *error);

  private:
    double plan_pipeline(const Queue &queue, const Shape<UniformPass> &large);
    hs_status launch_pipeline(const Queue &queue, hs_error *error) const;
    hs_status launch_tiles(const Queue &queue, int steps, bool last_column, hs_error *error) const;
    hs_status launch_edge_tiles(const Queue &queue, int steps, hs_error *error) const;

    enum { REFERENCE, TILES, PIPELINE } method = REFERENCE;
    Shape<UniformPass> tile = {}, pipeline = uniform_pipeline_shape();
    FaceUploads face_uploads;
    UniformPass pass = {};
};

} // namespace HS_PRECISION
