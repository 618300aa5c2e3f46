// The kernels of one precision, their arguments, and the geometry that they share with the host.
// A pass is one trip over the grid, from `in` to `out`, of one step or many.
#pragma once

#include "cuda/kernel.cuh"
#include "numerics/stencil.h"

#include <stdint.h>

#define HS_PRECISION HS_REAL_NAME(hs_cuda)

namespace HS_PRECISION {

using hs_cuda::KernelOf;
using Real = hs_real;
constexpr bool SINGLE = HS_REAL_BITS == 32;

// The tuned kernels move 16 bytes of temperatures, or up to four kinds, at a time. They need a pitch that is the
// width rounded up to ALIGNMENT. The padding of both grids is zero between passes.
constexpr int PACK = 16 / sizeof(Real), ALIGNMENT = 4;

struct Grid {
    int nx, ny, nz, pitch;
};

// ---- Tiles along one axis. They overlap by two halos, which go stale at the rate of one cell a step.

__host__ __device__ inline int round_up(int n, int multiple) {
    return (n + multiple - 1) / multiple * multiple;
}

// Needs n >= size > 2 halo.
__host__ __device__ inline int tile_count(int n, int size, int halo) {
    return (n - 2 * halo - 1) / (size - 2 * halo) + 1;
}

// Where a tile starts, and the part [lo, hi) that it gives. The last tile is moved back to end on the grid's edge,
// so only a tile's outermost cells ever meet a boundary.
struct Span {
    int origin, lo, hi;
};

__host__ __device__ inline Span tile_span(int index, int n, int size, int halo) {
    const int start = index * (size - 2 * halo);
    return {start < n - size ? start : n - size, index ? start + halo : 0, start + size >= n ? n : start + size - halo};
}

// A kernel that does many steps per pass.
template <class Pass> struct Shape {
    KernelOf<Pass> kernel;
    int width, height; // of a block's cells; a pipeline's height is the rows that it spends filling and draining
    int depth;         // steps per pass
    double cost;       // time per cell and step, relative to the other shapes of its formula
};

// ---- The four-operation formula.

struct Ghost {
    Real a, b;
};

struct UniformPass {
    const Real *in;
    Real *out;
    Grid grid;
    Real rate;
    Ghost west, east, south, north;
    int steps, first_column; // tiles: the columns of tiles before the first are left out
    int rows_per_block;      // pipeline
};

KernelOf<UniformPass> uniform_step_kernel();
Shape<UniformPass> uniform_pipeline_shape();
Shape<UniformPass> uniform_large_shape();
Shape<UniformPass> uniform_small_shape();

// ---- The conductance formula.

struct alignas(16) Kind {
    Real gx, gy, w, m, q, gz;
};
constexpr int MAX_KINDS = 256;

// Either arrays or, when indexed, a byte per cell into a table. Padding has zeros, so an index there is of kind 0.
struct Cells {
    const Real *gx, *gy, *w, *m, *q, *gz;
    const uint8_t *kind;
    const Kind *table;
    int kinds;
};

struct Load {
    int x, end;
    int next_x; // where the row's next load starts, or INT_MAX
    int first_term, end_term;
};

struct Term {
    Real weight;
    int channel;
};

struct Channel {
    Real gain, loss;
};

struct Spot {
    int64_t weights[3]; // where the weight for index zero would be
    Real power;
    int low[3], high[3];
    bool beam;
};

// What varies in time. Steps count from the start of the pass.
struct Drive {
    const int *first_load; // of each row, and one more
    const Load *loads;
    const Term *terms;
    const int32_t *tops;
    const Channel *channels; // [step][channel]; null when no load applies
    int channel_count;
    const int64_t *first_spot; // of each step, and one more; null when no spot applies
    const Spot *spots;
    const Real *weights;
};

struct CellPass {
    const Real *in;
    Real *out;
    Real *peak; // or null
    Grid grid;
    Cells cells;
    Drive drive;
    int steps, halo;      // tiles
    const int *tiles;     // small tiles: which one each block takes; null for all of them
    int planes_per_block; // march and wavefront
};

// Only a kernel that is `driven` looks at the drive and the peak. Small tiles always are, and large ones never.
KernelOf<CellPass> cell_step_kernel(int dimensions, bool driven);
KernelOf<CellPass> march_kernel(bool indexed, bool driven);
Shape<CellPass> cell_large_shape(bool indexed);
Shape<CellPass> cell_small_shape(bool indexed);
// With `spots` the pass must have a list of them; without, it is ignored. The cost is relative to the indexed march.
Shape<CellPass> wavefront_shape(bool spots);

// ---- Boxes. Each end is the box's low corner in an array with the given strides.

struct BoxCopy {
    const Real *from;
    int64_t from_row, from_plane;
    Real *to;
    int64_t to_row, to_plane;
    int nx, ny, nz;
};

KernelOf<BoxCopy> box_copy_kernel();

} // namespace HS_PRECISION
