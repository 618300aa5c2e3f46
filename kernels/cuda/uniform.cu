// Takes many steps of the four-operation formula in one pass:
//
//     T += rate (south + west + east + north - 4 T)
//
// This is the forward-time, centred-space (FTCS) scheme. Both kernels use temporal blocking on overlapping tiles, and
// the pipeline does so as a wavefront (Nguyen et al., "3.5-D Blocking Optimization for Stencil Computations on Modern
// CPUs and GPUs", 2010).
#include "cuda/faces.cuh"

#include <cuda_pipeline_primitives.h>

namespace HS_PRECISION {
namespace {

// ---- The pipeline, for large grids. A block moves up a strip that is 32 V cells wide, one row per iteration. Each of
// its WARPS warps holds L time levels in registers, and passes rows to the next warp through shared memory. A pass
// always takes exactly L * WARPS steps. The grid's width must be a whole number of packs.

template <bool NEAR_END, int V, int L>
HS_DEVICE void push_row(Real (&row)[V], Real (&c)[L][V], Real (&half)[L][V], const UniformPass &p, int y, bool west,
                        bool east, Ghost side) {
    UNROLL for (int l = 0; l < L; l++) { // `row` is row y - l of level l, and c[l] the row before it
        if (NEAR_END && y - l == 0) {
            UNROLL for (int x = 0; x < V; x++) c[l][x] = ghost(p.south, row[x]);
        }
        if (NEAR_END && y - l == p.grid.ny) {
            UNROLL for (int x = 0; x < V; x++) row[x] = ghost(p.north, c[l][x]);
        }
        Real right = from_right(c[l][0]);
        if (east) right = ghost(side, c[l][V - 1]);
        const Real last = right + row[V - 1];
        Real before = from_left(last);
        if (west) before = c[l][0] + ghost(side, row[0]);
        UNROLL for (int x = 0; x < V; x++) {
            const Real after = x < V - 1 ? c[l][x + 1] + row[x] : last;
            const Real next = hs_second_half(p.rate, c[l][x], half[l][x], after);
            half[l][x] = hs_first_half(row[x], before);
            c[l][x] = row[x], row[x] = next, before = after;
        }
    }
}

constexpr int RING = 8; // rows in the ring buffer that receives copies from global memory

template <int V, int L, int WARPS> __global__ __launch_bounds__(WARPS * 32, 1) void pipeline(const UniformPass p) {
    constexpr int PACKS = V / PACK, ROW = 32 * PACKS, STEPS = L * WARPS, DELAY = STEPS + WARPS;
    static_assert(PACKS % 2 == 1, "an odd number of packs per lane has no bank conflicts");
    static_assert(STEPS % PACK == 0, "the halo is a whole number of packs");
    HS_SHARED_MEMORY(Pack, ring);
    Pack *handoff = ring + RING * ROW; // two rows for each warp's output
    const int nx = p.grid.nx, ny = p.grid.ny, pitch = p.grid.pitch;
    const int lane = int(threadIdx.x & 31), warp = int(threadIdx.x >> 5), across = tile_count(nx, 32 * V, STEPS);
    const Span sx = tile_span(blockIdx.x % across, nx, 32 * V, STEPS);
    const int lo = blockIdx.x / across * p.rows_per_block, hi = min(lo + p.rows_per_block, ny);
    if (lo >= hi) return;
    const bool west = sx.origin == 0 && lane == 0, east = sx.origin + 32 * V == nx && lane == 31;
    const Ghost side = lane ? p.east : p.west;

    // Threads share the copying of whole rows, a pack each.
    static_assert(ROW <= WARPS * 32, "a thread for each pack");
    int y = max(lo - STEPS, 0);
    const int x = sx.origin + int(threadIdx.x) * PACK;
    int64_t read = int64_t(y) * pitch + x;
    const int64_t lag = int64_t(DELAY + RING) * pitch; // of the row being written, behind the next to be read
    const int first_write = x >= sx.lo && x < sx.hi ? lo + DELAY : INT32_MAX;
    auto fetch = [&](int row) {
        if (threadIdx.x < ROW && row < ny)
            __pipeline_memcpy_async(ring + (row & (RING - 1)) * ROW + threadIdx.x, p.in + read, sizeof(Pack));
        __pipeline_commit();
        read += pitch;
    };
    for (int k = 0; k < RING - 1; k++) fetch(y + k);

    Real c[L][V] = {}, half[L][V] = {};
    const Pack *source = (warp ? handoff + 2 * (warp - 1) * ROW : ring) + lane * PACKS;
    const int slots = warp ? 1 : RING - 1;
    auto advance_row = [&](auto near_end) {
        __pipeline_wait_prior(RING - 2);
        __syncthreads();
        Real row[V];
        load(row, source + (y & slots) * ROW);
        fetch(y + RING - 1);
        if (y >= first_write && y < hi + DELAY)
            *packs(p.out + (read - lag)) = handoff[(2 * (WARPS - 1) + (y & 1)) * ROW + threadIdx.x];
        push_row<decltype(near_end)::value>(row, c, half, p, y - warp * (L + 1), west, east, side);
        y++;
        store(handoff + (2 * warp + (y & 1)) * ROW + lane * PACKS, row);
    };
    // NOLINTBEGIN(bugprone-infinite-loop): each call of advance_row advances y
    auto advance_interior = [&] { // after L + 1 iterations each row is back in its own registers
        NO_UNROLL while (y >= DELAY && y + L < ny && y < hi + DELAY) {
            UNROLL for (int k = 0; k <= L; k++) advance_row(BoolConstant<false>{});
        }
    };
    // Both branches run the same iterations. The first has fewer instructions, but spills registers in double
    // precision.
    if constexpr (SINGLE) {
        NO_UNROLL while (y < DELAY) advance_row(BoolConstant<true>{});
        advance_interior();
        NO_UNROLL while (y < hi + DELAY) advance_row(BoolConstant<true>{});
        // NOLINTEND(bugprone-infinite-loop)
    } else {
        NO_UNROLL for (;;) {
            advance_interior();
            if (y >= hi + DELAY) break;
            advance_row(BoolConstant<true>{});
        }
    }
    __pipeline_wait_prior(0);
}

// ---- Tiles, for smaller grids, any width and any number of steps.

template <int WARPS, int VX, int VY>
HS_DEVICE void step_tile(Real (&u)[VY][VX], const EdgeRows<VX, WARPS> &edges, const UniformPass &p, bool west,
                         bool east, Ghost side) {
    Real before[VX], beyond[VX];
    edges.south(beyond);
    if (edges.warp == 0) { // if this is not the grid's edge, the error stays within the halo
        UNROLL for (int x = 0; x < VX; x++) beyond[x] = ghost(p.south, u[0][x]);
    }
    Real left = from_left(u[0][VX - 1]);
    if (west) left = ghost(side, u[0][0]);
    UNROLL for (int x = 0; x < VX; x++) before[x] = beyond[x] + (x ? u[0][x - 1] : left);
    UNROLL for (int y = 0; y < VY; y++) {
        if (y == VY - 1) {
            edges.north(beyond);
            if (edges.warp == WARPS - 1) {
                UNROLL for (int x = 0; x < VX; x++) beyond[x] = ghost(p.north, u[y][x]);
            }
        }
        Real(&next)[VX] = y == VY - 1 ? beyond : u[y == VY - 1 ? y : y + 1];
        Real right = from_right(u[y][0]), after[VX];
        if (east) right = ghost(side, u[y][VX - 1]);
        UNROLL for (int x = 0; x < VX; x++) after[x] = (x < VX - 1 ? u[y][x + 1] : right) + next[x];
        if (y < VY - 1) left = from_left(next[VX - 1]);
        if (west) left = ghost(side, next[0]);
        const Real corner = u[y][0] + left;
        UNROLL for (int x = 0; x < VX; x++) {
            u[y][x] = hs_second_half(p.rate, u[y][x], hs_first_half(u[y][x], before[x]), after[x]);
        }
        UNROLL for (int x = 0; x < VX; x++) before[x] = x ? after[x - 1] : corner;
    }
}

// Returns the number of the nth tile along the grid's edge: first the bottom and top rows, then the ends of the others.
HS_DEVICE unsigned edge_tile(unsigned n, unsigned across, unsigned down) {
    if (across < 3 || down < 3 || n < across) return n;
    if (n < 2 * across) return n + (down - 2) * across;
    return (n / 2 - across + 1) * across + n % 2 * (across - 1);
}

template <int VX, int VY, int WARPS, int BLOCKS, bool FACES>
__global__ __launch_bounds__(WARPS * 32, BLOCKS) void tile(const UniformPass p) {
    HS_SHARED_MEMORY(Pack, shared);
    const int lane = int(threadIdx.x & 31), warp = int(threadIdx.x >> 5), halo = round_up(p.steps, PACK);
    const int across = tile_count(p.grid.nx, 32 * VX, halo) - p.first_column;
    const unsigned number =
        FACES ? edge_tile(blockIdx.x, across, tile_count(p.grid.ny, WARPS * VY, p.steps)) : blockIdx.x;
    const Span sx = tile_span(p.first_column + number % across, p.grid.nx, 32 * VX, halo);
    const Span sy = tile_span(number / across, p.grid.ny, WARPS * VY, p.steps);
    const int x0 = sx.origin + lane * VX, y0 = sy.origin + warp * VY;
    const bool west = x0 == 0, east = x0 + VX == p.grid.nx;
    const Ghost side = lane ? p.east : p.west;
    // If the width is not a whole number of packs, the last tile is unaligned, and loads and stores single cells.
    const bool aligned = sx.origin % PACK == 0;
    auto at = [&](int y) { return int64_t(y0 + y) * p.grid.pitch + x0; };

    Real u[VY][VX];
    if (aligned) {
        UNROLL for (int y = 0; y < VY; y++) load(u[y], packs(p.in + at(y)));
    } else {
        UNROLL for (int y = 0; y < VY; y++) {
            UNROLL for (int x = 0; x < VX; x++) u[y][x] = p.in[at(y) + x];
        }
    }
    const auto step = [&](int t) { step_tile(u, EdgeRows<VX, WARPS>(shared, t, u), p, west, east, side); };
    if constexpr (FACES) {
        const TileFaces<VX, VY, WARPS> faces(p.faces, shared + EdgeRows<VX, WARPS>::PACKS, x0, y0);
        if (!faces.any()) return; // what the tiles without faces wrote stands
        NO_UNROLL for (int t = 0; t < p.steps; t++) faces.step(u, t, [&] { step(t); });
    } else {
        NO_UNROLL for (int t = 0; t < p.steps; t++) step(t);
    }
    if (aligned) {
        UNROLL for (int y = 0; y < VY; y++) {
            if (y0 + y >= sy.lo && y0 + y < sy.hi) store(packs(p.out + at(y)), u[y], sx.lo - x0, sx.hi - x0);
        }
    } else {
        UNROLL for (int y = 0; y < VY; y++) {
            UNROLL for (int x = 0; x < VX; x++) {
                if (y0 + y >= sy.lo && y0 + y < sy.hi && x0 + x >= sx.lo) p.out[at(y) + x] = u[y][x];
            }
        }
    }
}

constexpr int WARPS = 8, SMALL_ROWS = SINGLE ? 8 : 6, LARGE_DEPTH = SINGLE ? 16 : 12;

template <int VX, int VY, int BLOCKS, bool FACES = false>
Shape<UniformPass> tile_shape(const char *name, int depth, double cost) {
    hs_cuda::Kernel kernel = {name, HS_KERNEL_ENTRY(tile<VX, VY, WARPS, BLOCKS, FACES>), WARPS * 32,
                              EdgeRows<VX, WARPS>::BYTES};
    if constexpr (FACES) kernel.shared_bytes += TileFaces<VX, VY, WARPS>::BYTES;
    return {{kernel}, 32 * VX, WARPS * VY, depth, cost};
}

} // namespace

Shape<UniformPass> uniform_pipeline_shape() {
    constexpr int V = SINGLE ? 20 : 10, L = SINGLE ? 3 : 4, STEPS = L * WARPS;
    const hs_cuda::Kernel kernel = {"uniform pipeline", HS_KERNEL_ENTRY(pipeline<V, L, WARPS>), WARPS * 32,
                                    (RING + 2 * WARPS) * 32 * V * sizeof(Real)};
    return {{kernel}, 32 * V, 2 * STEPS + WARPS, STEPS, 1};
}

Shape<UniformPass> uniform_large_shape() {
    return tile_shape<(SINGLE ? 8 : 4), (SINGLE ? 22 : 16), 1>("uniform large tile", LARGE_DEPTH, 1.5);
}

Shape<UniformPass> uniform_small_shape() {
    return tile_shape<4, SMALL_ROWS, 2>("uniform small tile", 8, 2);
}

Shape<UniformPass> uniform_edge_shape() {
    static_assert(WARPS * SMALL_ROWS > 2 * LARGE_DEPTH, "it follows the large tiles too");
    return tile_shape<4, SMALL_ROWS, 1, true>("uniform edge tile", LARGE_DEPTH, 2);
}

} // namespace HS_PRECISION
