// Chooses the kernels of the four-operation formula for a grid and a GPU, and launches them.
#include "cuda/uniform_stepper.cuh"

namespace HS_PRECISION {

static int columns(const Shape<UniformPass> &shape, int nx, int steps) {
    return tile_count(nx, shape.width, round_up(steps, PACK));
}

static double tile_cost(const Queue &queue, const Shape<UniformPass> &tile, const Grid &grid) {
    const int64_t down = tile_count(grid.ny, tile.height, tile.depth);
    return step_cost(queue, tile, down * columns(tile, grid.nx, tile.depth), tile.height);
}

// Chooses the rows per block of the pipeline, and returns its cost. Fewer rows keep more multiprocessors busy, but each
// block spends time filling and draining the pipeline.
double UniformStepper::plan_pipeline(const Queue &queue, const Shape<UniformPass> &large) {
    const Grid &grid = pass.grid;
    const int across = columns(pipeline, grid.nx / PACK * PACK, pipeline.depth);
    double least = INFINITY;
    for (int down = 1; down <= 4 * queue.multiprocessors(); down++) {
        const int64_t rows = divide_up(grid.ny, down);
        const double cost = step_cost(queue, pipeline, across * divide_up(grid.ny, rows), rows + pipeline.height);
        if (cost < least) least = cost, pass.rows_per_block = int(rows);
    }
    if (grid.nx % PACK == 0) return least;
    return least + step_cost(queue, large, tile_count(grid.ny, large.height, pipeline.depth), large.height);
}

hs_status UniformStepper::plan(const Queue &queue, const Grid &grid, const hs_engine_spec &spec, hs_error *error) {
    pass.grid = grid;
    if (spec.reference) return HS_OK;
    const Shape<UniformPass> small = uniform_small_shape(), large = uniform_large_shape();
    bool fits = false;
    HS_TRY(prepare_if_fits(queue, small, grid.nx, grid.ny, &fits, error));
    if (fits) method = TILES, tile = small;
    if (!fits || spec.shape == HS_CUDA_SMALL) return HS_OK;

    HS_TRY(prepare_if_fits(queue, large, grid.nx, grid.ny, &fits, error));
    if (fits && (spec.shape == HS_CUDA_LARGE || tile_cost(queue, large, grid) < tile_cost(queue, small, grid)))
        tile = large;
    if (!fits || spec.shape == HS_CUDA_LARGE) return HS_OK;

    // The pipeline needs the large tile for leftover steps, and for columns beyond the last whole pack.
    HS_TRY(prepare_if_fits(queue, pipeline, grid.nx, grid.ny, &fits, error));
    if (fits && (plan_pipeline(queue, large) < tile_cost(queue, tile, grid) || spec.shape == HS_CUDA_PIPELINE))
        method = PIPELINE, tile = large;
    return HS_OK;
}

hs_engine_info UniformStepper::describe() const {
    if (method == REFERENCE) return describe_one_step(uniform_step_kernel(false), 2 * sizeof(Real));
    return method == PIPELINE ? describe_shape(pipeline, pass.rows_per_block) : describe_shape(tile, tile.height);
}

void UniformStepper::set(const hs_uniform &uniform) {
    pass.rate = Real(uniform.rate);
    Ghost *const sides[] = {&pass.west, &pass.east, &pass.south, &pass.north};
    for (int k = 0; k < 4; k++) *sides[k] = {Real(uniform.sides[k].a), Real(uniform.sides[k].b)};
}

// The pipeline's pass is too deep for the edge tiles, which hold no halo that wide.
hs_status UniformStepper::set_loads(Queue &queue, const hs_loads &loads, hs_error *error) {
    if (loads.linear.load_count) return HS_FAIL(error, "the one-material formula takes no linear loads");
    if (loads.faces.load_count && method != REFERENCE) {
        bool fits = false;
        HS_TRY(prepare_if_fits(queue, uniform_edge_shape(), pass.grid.nx, pass.grid.ny, &fits, error));
        method = fits ? TILES : REFERENCE;
    }
    return face_uploads.set(queue, pass.grid, loads, error);
}

// The other tiles have stepped the whole grid without its faces. These recompute every cell that a face affects.
hs_status UniformStepper::launch_edge_tiles(const Queue &queue, int steps, hs_error *error) const {
    const Shape<UniformPass> edge = uniform_edge_shape();
    const int64_t across = columns(edge, pass.grid.nx, steps), down = tile_count(pass.grid.ny, edge.height, steps);
    const int64_t inner = hs_max(across - 2, 0) * hs_max(down - 2, 0);
    UniformPass tiled = pass;
    tiled.steps = steps;
    return queue.launch(edge.kernel, unsigned(across * down - inner), edge.kernel.threads, tiled, error);
}

hs_status UniformStepper::launch_tiles(const Queue &queue, int steps, bool last_column, hs_error *error) const {
    const int across = columns(tile, pass.grid.nx, steps), down = tile_count(pass.grid.ny, tile.height, steps);
    UniformPass tiled = pass;
    tiled.steps = steps, tiled.first_column = last_column ? across - 1 : 0;
    return queue.launch(tile.kernel, (across - tiled.first_column) * down, tile.kernel.threads, tiled, error);
}

// The pipeline treats the last whole pack as the end of the grid. If the grid is wider, one more column becomes wrong
// with each step. The last column of tiles always covers those columns, and is launched next to overwrite them.
hs_status UniformStepper::launch_pipeline(const Queue &queue, hs_error *error) const {
    UniformPass truncated = pass;
    truncated.grid.nx = pass.grid.nx / PACK * PACK;
    const int64_t blocks =
        columns(pipeline, truncated.grid.nx, pipeline.depth) * divide_up(pass.grid.ny, pass.rows_per_block);
    HS_TRY(queue.launch(pipeline.kernel, unsigned(blocks), pipeline.kernel.threads, truncated, error));
    return truncated.grid.nx == pass.grid.nx ? HS_OK : launch_tiles(queue, pipeline.depth, true, error);
}

hs_status UniformStepper::advance(Queue &queue, Fields &fields, int64_t steps, const hs_step_loads *step_loads,
                                  hs_error *error) {
    HS_TRY(face_uploads.send(queue, steps, step_loads, error));
    for (int64_t step = 0, taken = 0; step < steps; step += taken) {
        pass.in = fields.now, pass.out = fields.spare, pass.faces = face_uploads.from_step(step);
        const bool with_faces = pass.faces.channels != nullptr;
        if (method == REFERENCE) {
            taken = 1;
            HS_TRY(launch_by_cell(queue, uniform_step_kernel(with_faces), pass.grid.nx, pass.grid.ny, pass, error));
        } else if (method == PIPELINE && steps - step >= pipeline.depth) {
            taken = pipeline.depth;
            HS_TRY(launch_pipeline(queue, error));
        } else {
            taken = hs_min(steps - step, tile.depth);
            HS_TRY(launch_tiles(queue, int(taken), false, error));
            if (with_faces) HS_TRY(launch_edge_tiles(queue, int(taken), error));
        }
        fields.swap();
    }
    return HS_OK;
}

} // namespace HS_PRECISION
