// The conductance formula in 3D, DEPTH steps per pass, for a table of kinds. It takes spots, but no loads and no peak.
//
// A block takes a tile up through the planes. In the turn that plane z comes in, level l steps plane z - 1 - l, and
// the result is the plane above for level l + 1. A level's neighbours within its plane date from the turn before, so
// one barrier a turn serves all levels.
//
// Stale values lie in the halo, in the padding and beyond the first and last planes. They are finite, and whichever
// of them touch a cell that counts do so through a conductance of zero.
#include "cuda/drive.cuh"

#include <cuda_pipeline_primitives.h>

namespace HS_PRECISION {
namespace {

// A thread has a pack of cells in each of ROWS rows, and LANES threads side by side make a band of the tile.
constexpr int THREADS = 256, WIDTH = 64, LANES = WIDTH / PACK, BANDS = THREADS / LANES;
// Another row or another level would spill registers.
constexpr int ROWS = 4, HEIGHT = BANDS * ROWS, DEPTH = 3;

struct Shared {
    Kind table[MAX_KINDS];
    Pack incoming[ROWS][THREADS];     // a thread reads only what it copied itself
    Pack edges[2][DEPTH][2][THREADS]; // for even and odd turns, each level's first and last rows
};

// The kinds of a thread's cells in one plane, a byte each.
struct Words {
    unsigned south, rows[ROWS];
};

// What a row of a thread's cells needs to be stepped.
struct Faces {
    Kind kinds[PACK];
    Real west, south[PACK], below[PACK]; // the conductances on the low sides
};

// A thread's cells, from (x, y) on, as they rise through the planes.
class Column {
  public:
    HS_DEVICE Column(const CellPass &pass, Shared &memory, int x, int y)
        : p(pass), shared(memory), start(int64_t(y) * pass.grid.pitch + x) {}

    HS_DEVICE void fetch(int z) const {
        const Real *from = p.in + at(z);
        UNROLL for (int y = 0; y < ROWS; y++, from += p.grid.pitch)
            __pipeline_memcpy_async(&shared.incoming[y][threadIdx.x], from, sizeof(Pack));
        __pipeline_commit();
    }

    HS_DEVICE Words words(int z) const {
        const uint8_t *from = p.cells.kind + at(z);
        Words found;
        found.south = kinds_of_pack(first_band() ? from : from - p.grid.pitch);
        UNROLL for (int y = 0; y < ROWS; y++, from += p.grid.pitch) found.rows[y] = kinds_of_pack(from);
        return found;
    }

    // Hands the levels' edges to the bands on either side, for turn z. A barrier must follow.
    HS_DEVICE void share_edges(int z) {
        edges = shared.edges[z & 1];
        UNROLL for (int l = 0; l < DEPTH; l++) {
            store(&edges[l][0][threadIdx.x], centre[l][0]);
            store(&edges[l][1][threadIdx.x], centre[l][ROWS - 1]);
        }
    }

    HS_DEVICE void take_in(int z) {
        __pipeline_wait_prior(0);
        UNROLL for (int y = 0; y < ROWS; y++) load(moving[y], &shared.incoming[y][threadIdx.x]);
        fetch(z + 1);
    }

    // Where all the levels' planes have the same kinds, one look at the table serves them all.
    HS_DEVICE void step_alike(const Words &own) {
        Faces faces;
        UNROLL for (int y = 0; y < ROWS; y++) {
            look_up(faces, own, y);
            UNROLL for (int x = 0; x < PACK; x++) faces.below[x] = faces.kinds[x].gz;
            UNROLL for (int l = 0; l < DEPTH; l++) step_row(l, y, faces);
        }
    }

    template <class Heat> HS_DEVICE void step_unlike(int z, Words own, const Heat &heat) {
        UNROLL for (int l = 0; l < DEPTH; l++) {
            const Words below = words(z - 2 - l);
            Faces faces;
            UNROLL for (int y = 0; y < ROWS; y++) {
                look_up(faces, own, y);
                UNROLL for (int x = 0; x < PACK; x++) faces.below[x] = z - 1 - l > 0 ? kind(below.rows[y], x).gz : 0;
                step_row(l, y, faces);
            }
            heat(l, own, moving);
            own = below;
        }
    }

    // Writes the last level's result in the rows that have a bit set, with zeros from cell `cells` on.
    HS_DEVICE void give(int z, unsigned rows, int cells) {
        if (cells < PACK) {
            UNROLL for (int k = 0; k < ROWS * PACK; k++) if (k % PACK >= cells) moving[k / PACK][k % PACK] = 0;
        }
        Real *to = p.out + at(z);
        UNROLL for (int y = 0; y < ROWS; y++, to += p.grid.pitch) if (rows >> y & 1) store(packs(to), moving[y]);
    }

  private:
    static HS_DEVICE bool first_band() { return threadIdx.x < LANES; }
    HS_DEVICE int64_t at(int z) const {
        return start + int64_t(min(max(z, 0), p.grid.nz - 1)) * p.grid.ny * p.grid.pitch;
    }
    HS_DEVICE const Kind &kind(unsigned word, int x) const { return shared.table[word >> 8 * x & 255]; }

    // After the first row, `faces` must hold the row before. South and west of the tile lies the grid's edge, or halo.
    HS_DEVICE void look_up(Faces &faces, const Words &own, int y) const {
        const unsigned word = afresh(own.rows[y]), south = y > 0 ? 0 : afresh(own.south);
        UNROLL for (int x = 0; x < PACK; x++) {
            faces.south[x] = y > 0 ? faces.kinds[x].gy : first_band() ? 0 : kind(south, x).gy;
            faces.kinds[x] = kind(word, x);
        }
        const Real west = from_left(faces.kinds[PACK - 1].gx);
        faces.west = threadIdx.x % LANES ? west : 0;
    }

    // A level's rows go in order, and so do a row's levels.
    HS_DEVICE void step_row(int l, int y, const Faces &faces) {
        Real(&own)[PACK] = centre[l][y];
        Real beyond[PACK];
        if (y == 0) {
            load(beyond, &edges[l][1][(threadIdx.x - LANES) % THREADS]);
            UNROLL for (int x = 0; x < PACK; x++) rise_south[l][x] = own[x] - beyond[x];
        }
        if (y == ROWS - 1) load(beyond, &edges[l][0][(threadIdx.x + LANES) % THREADS]);
        const Real(&north)[PACK] = y == ROWS - 1 ? beyond : centre[l][(y + 1) % ROWS];
        const Real east = from_right(own[0]);
        Real rise_west = own[0] - from_left(own[PACK - 1]), g_west = faces.west;
        UNROLL for (int x = 0; x < PACK; x++) {
            const Kind &k = faces.kinds[x];
            const Real c = own[x], above = moving[y][x];
            const Real rise_east = (x < PACK - 1 ? own[x + 1] : east) - c, rise_north = north[x] - c,
                       rise_above = above - c;
            Real flow = hs_axis_flow(hs_own_flow(k.m, k.q, c), k.gx, rise_east, g_west, rise_west);
            flow = hs_axis_flow(flow, k.gy, rise_north, faces.south[x], rise_south[l][x]);
            flow = hs_axis_flow(flow, k.gz, rise_above, faces.below[x], rise_below[l][y][x]);
            moving[y][x] = hs_stepped(k.w, flow, c), own[x] = above;
            rise_west = rise_east, g_west = k.gx, rise_south[l][x] = rise_north, rise_below[l][y][x] = rise_above;
        }
    }

    const CellPass &p;
    Shared &shared;
    const int64_t start;
    Pack (*edges)[2][THREADS] = nullptr;
    Real centre[DEPTH][ROWS][PACK] = {}, rise_below[DEPTH][ROWS][PACK] = {}, rise_south[DEPTH][PACK] = {};
    Real moving[ROWS][PACK] = {}; // the plane that passes from level to level
};

// The planes [lo, hi) hold all of a thread's cells that a spot heats during the pass.
HS_DEVICE Span find_heated_planes(const CellPass &p, int x0, int y0) {
    Span planes = {0, p.grid.nz, 0};
    NO_UNROLL for (int64_t k = p.drive.first_spot[0]; k < p.drive.first_spot[DEPTH]; k++) {
        const Spot &spot = p.drive.spots[k];
        if (!overlaps(spot, 0, x0, PACK) || !overlaps(spot, 1, y0, ROWS)) continue;
        if (!spot.beam) planes.lo = min(planes.lo, spot.low[2]), planes.hi = max(planes.hi, spot.high[2]);
        NO_UNROLL for (int i = 0; spot.beam && i < ROWS * PACK; i++) {
            const int top = p.drive.tops[int64_t(y0 + i / PACK) * p.grid.nx + min(x0 + i % PACK, p.grid.nx - 1)];
            if (top >= 0) planes.lo = min(planes.lo, top), planes.hi = max(planes.hi, top + 1);
        }
    }
    return planes;
}

template <bool SPOTS> __global__ __launch_bounds__(THREADS, 1) void wavefront(const CellPass p) {
    HS_SHARED_MEMORY(Shared, shared);
    static_assert(THREADS >= MAX_KINDS, "each thread copies one kind");
    if (int(threadIdx.x) < p.cells.kinds) shared->table[threadIdx.x] = p.cells.table[threadIdx.x];

    const Grid grid = p.grid;
    const int halo = round_up(DEPTH, ALIGNMENT);
    const unsigned across = tile_count(grid.pitch, WIDTH, halo), down = tile_count(grid.ny, HEIGHT, DEPTH);
    const Span sx = tile_span(int(blockIdx.x % across), grid.pitch, WIDTH, halo);
    const Span sy = tile_span(int(blockIdx.x / across % down), grid.ny, HEIGHT, DEPTH);
    const int lo = int(blockIdx.x / across / down) * p.planes_per_block, hi = min(lo + p.planes_per_block, grid.nz);
    const int x0 = sx.origin + int(threadIdx.x % LANES) * PACK, y0 = sy.origin + int(threadIdx.x / LANES) * ROWS;
    unsigned given = 0;
    UNROLL for (int y = 0; y < ROWS; y++) given |=
        unsigned(y0 + y >= sy.lo && y0 + y < sy.hi && x0 >= sx.lo && x0 < sx.hi) << y;

    Column column(p, *shared, x0, y0);
    int z = max(lo - DEPTH, 0);
    column.fetch(z);
    Words last = column.words(z); // of the plane before z

    const Span heated = SPOTS ? find_heated_planes(p, x0, y0) : Span{};
    const auto is_heated = [&](int plane) { return plane >= heated.lo && plane < heated.hi; };
    const auto heat = [&](int l, const Words &own, Real(&next)[ROWS][PACK]) {
        if (!is_heated(z - 1 - l)) return;
        UNROLL for (int y = 0; y < ROWS; y++) {
            Kind kinds[PACK];
            UNROLL for (int x = 0; x < PACK; x++) kinds[x] = shared->table[afresh(own.rows[y]) >> 8 * x & 255];
            apply_spots(next[y], kinds, p, l, x0, y0 + y, z - 1 - l);
        }
    };
    // Says whether any of the tile's kinds in the plane that came in differ from those below.
    const auto turn = [&](auto alike) {
        column.take_in(z);
        const Words fresh = column.words(z);
        if constexpr (decltype(alike)::value)
            column.step_alike(last);
        else
            column.step_unlike(z, last, heat);
        column.give(z - DEPTH, z - DEPTH >= lo ? given : 0, grid.nx - x0);
        unsigned changed = is_heated(z);
        UNROLL for (int y = 0; y < ROWS; y++) changed |= last.rows[y] ^ fresh.rows[y];
        last = fresh;
        column.share_edges(++z);
        // The second vote changes nothing, but tells the compiler that a warp stays together, which saves registers.
        return __any_sync(~0U, __syncthreads_or(changed != 0));
    };
    column.share_edges(z);
    __syncthreads();
    // A change of kinds takes DEPTH turns to pass the levels. The grid's floor counts as one.
    NO_UNROLL for (int alike_from = DEPTH + 1; z < hi + DEPTH; alike_from = z + DEPTH) {
        NO_UNROLL while (z < min(alike_from, hi + DEPTH)) {
            if (turn(Flag<false>{})) alike_from = z + DEPTH;
        }
        NO_UNROLL while (z < hi + DEPTH && !turn(Flag<true>{})) {}
    }
    __pipeline_wait_prior(0);
}

} // namespace

Shape<CellPass> wavefront_shape(bool spots) {
    const void *const entry = spots ? HS_KERNEL_ENTRY(wavefront<true>) : HS_KERNEL_ENTRY(wavefront<false>);
    return {{{"indexed wavefront", entry, THREADS, sizeof(Shared)}}, WIDTH, HEIGHT, DEPTH, 0.5};
}

} // namespace HS_PRECISION
