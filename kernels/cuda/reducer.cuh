// Launches the kernel of extremes.cuh, and keeps its buffers.
#pragma once

#include "cuda/stepper.cuh"

namespace HS_PRECISION {

class Reducer {
  public:
    // `first` is the first cell of the first block. Returns when the target holds the results.
    hs_status reduce(Queue &queue, const Real *first, const Grid &grid, const hs_blocks &blocks,
                     const hs_extremes_target &target, hs_error *error);

  private:
    Memory cuts[3], results;
    hs_cuda::PinnedMemory arrived;
};

} // namespace HS_PRECISION
