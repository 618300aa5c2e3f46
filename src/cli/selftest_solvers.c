// Tests the solvers' kernels on a GPU. The multigrid tasks run in sequence on the same input as on the CPU, and must
// give the same bits. The other tasks are tested by running small models. Those are compared within a tolerance,
// because their steps depend on sums that the devices add in different orders.
#include "base/clock.h"
#include "cli/bench_timing.h"
#include "cli/selftest.h"
#include "solve/hierarchy.h"

#include <stdlib.h>
#include <string.h>

static const double TOLERANCE = 1e-6; // relative to the largest value
// The most calls of the stepper. Each takes at least one substep, and these models need only a few. With a faulty
// kernel the substeps could shrink for ever.
enum { MAX_ADVANCE_CALLS = 64 };

enum { RESULT_ARRAYS = 1 + HS_CROSSING_ARRAYS }; // the field comes first

// The outcome of a job on one device.
typedef struct {
    double *values; // RESULT_ARRAYS arrays with a number for each cell; allocated and freed by the caller
    double updates, seconds;
} job_result;

// The side is odd, so that the cells at both ends of an axis have the same colour in red-black ordering.
static int grid_side(const hs_test_plan *plan) {
    return (int)hs_max(plan->size / 4, 16) | 1;
}

// ---- Multigrid.

typedef struct {
    hs_workspace work;
    hs_levels levels;
    float *numbers; // on the host, one for each cell
    hs_pool pool;
} multigrid_test;

static void release(multigrid_test *grid) {
    hs_workspace_close(&grid->work);
    free(grid->levels.items);
    hs_pool_free(&grid->pool);
}

// Fills the finest level with pseudo-random conductances and right-hand side, and builds the coarser levels. A
// slanted barrier makes strays.
static hs_status build_levels(multigrid_test *grid, int side, hs_error *error) {
    const bool periodic[3] = {false};
    const int64_t count = (int64_t)side * side;
    HS_TRY(hs_levels_add(&grid->work, &grid->levels, hs_lattice_of(2, (int64_t[]){side, side, 1}, periodic), error));
    hs_level *level = &grid->levels.items[0];
    HS_DEVICE_NEW(&grid->work, level->kept, count, error);
    HS_DEVICE_NEW(&grid->work, level->product, count, error);
    HS_DEVICE_COPY(&grid->work, level->lengths, (&(hs_step_lengths){.first = 0.3F, .second = 0.6F}), 1, error);
    float *const arrays[] = {level->g[0], level->g[1], level->m, level->b};
    for (int k = 0; k < 4; k++) {
        for (int64_t i = 0; i < count; i++) {
            const bool is_last_face = k < 2 && (k == 0 ? i % side : i / side) == side - 1;
            const bool is_barrier = k < 2 && i % side + i / side == side - 3;
            grid->numbers[i] = is_last_face ? 0 : (float)((is_barrier ? 1e-3 : 1) * (1 + hs_test_noise(4 * i + k)));
        }
        HS_TRY(hs_upload(&grid->work, arrays[k], grid->numbers, (size_t)count * sizeof(float), error));
    }
    return hs_levels_coarsen(&grid->work, &grid->levels, periodic, true, error);
}

// Each task's result feeds a later task, so a fault in any of them shows in the finest level's solution x.
static hs_status run_tasks(const multigrid_test *grid, float *scratch, job_result *result, hs_error *error) {
    static const struct {
        hs_task_kind kind;
        int level, colour;
    } TASKS[] = {{HS_INVERT_DIAGONAL, 0, 0},
                 {HS_INVERT_DIAGONAL, 1, 0},
                 {HS_RELAX_FROM_ZERO, 0, 0},
                 {HS_RELAX, 0, 1},
                 {HS_RESIDUAL, 0, 0},
                 {HS_ADOPT_RESIDUAL, 0, 0},
                 {HS_RESTRICT_RESIDUAL, 0, 0},
                 {HS_RELAX_FROM_ZERO, 1, 0},
                 {HS_RELAX, 1, 1},
                 {HS_PROLONG, 0, 0},
                 {HS_ADOPT_CORRECTION, 0, 0},
                 {HS_SAVE_DIRECTION, 0, 0},
                 {HS_SUBTRACT_FIRST_STEP, 0, 0},
                 {HS_RELAX, 0, 0},
                 {HS_COMBINE_STEPS, 0, 0},
                 {HS_K_CYCLE_DOTS, 0, 0},
                 {HS_RELAX, 0, 1},
                 {HS_COMBINE_STEPS, 0, 0}};
    const double start = hs_clock();
    result->updates = 0;
    for (size_t i = 0; i < sizeof TASKS / sizeof *TASKS; i++) {
        const hs_level *level = &grid->levels.items[TASKS[i].level];
        const hs_lattice lattice = level[TASKS[i].kind == HS_RESTRICT_RESIDUAL].lattice;
        const hs_task task = {TASKS[i].kind, lattice, .level = {level[0], level[1], scratch, TASKS[i].colour, false}};
        HS_TRY(hs_run(&grid->work, &task, NULL, error));
        result->updates += (double)hs_lattice_count(&lattice);
    }
    HS_TRY(hs_workspace_wait(&grid->work, error));
    result->seconds = hs_clock() - start;
    return HS_OK;
}

static hs_status run_multigrid(hs_device_choice device, int side, job_result *result, hs_error *error) {
    const hs_backend *backend = (device.kind == HS_DEVICE_CPU ? hs_cpu_backend : hs_cuda_backend)(HS_SINGLE);
    const hs_slab slab = hs_slab_whole(2, (int64_t[]){side, side, 1});
    HS_SCOPED(release) multigrid_test grid = {0};
    const int64_t count = (int64_t)side * side;
    float *scratch = NULL;
    HS_POOL_NEW(&grid.pool, grid.numbers, count, error);
    HS_TRY(hs_workspace_open(&(hs_placement){backend, .device = device.index}, &slab, 0, &grid.work, error));
    HS_TRY(build_levels(&grid, side, error));
    HS_DEVICE_NEW(&grid.work, scratch, count, error);
    for (int round = 0; round < 2; round++) HS_TRY(run_tasks(&grid, scratch, result, error)); // round 0 loads kernels
    HS_TRY(hs_download(&grid.work, grid.numbers, grid.levels.items[0].x, (size_t)count * sizeof(float), error));
    for (int64_t i = 0; i < count; i++) result->values[i] = grid.numbers[i];
    return HS_OK;
}

// ---- Models.

static void write_plate(FILE *config, int side, const char *conductivity, const char *rest) {
    fprintf(config,
            "units = { length = \"mm\"; };\n"
            "domain = { size = [%d, %d]; cells = [%d, %d]; material = \"a\"; };\n"
            "materials = { a = { conductivity = %s; density = 8000; specific_heat = 500; }; };\n"
            "initial = \"100 + 50*sin(x/5)*cos(y/7)\";\n"
            "sources = ( { name = \"lamp\"; power_density = \"1e4 * (1 - T/1000)\"; } );\n"
            "boundaries = ( { name = \"held\"; on = \"xmin\"; temperature = 100; },\n"
            "               { name = \"sky\"; on = \"ymax\"; emissivity = 0.8; ambient = 20; } );\n%s\n",
            side, side, side, side, conductivity, rest);
}

static void write_explicit(FILE *config, int side) {
    write_plate(config, side, "\"40 - T/20\"",
                "time = { step = 0.01; steps = 4; }; output = { sample_every = 0.04; };\n"
                "solver = { method = \"explicit\"; };");
}

// The hole cuts cells, the insert melts behind a contact, and a spot moves.
static void write_rkl2(FILE *config, int side) {
    fprintf(
        config,
        "units = { length = \"mm\"; };\ninitial = \"100 + 50*sin(x/5)*cos(y/7)\";\n"
        "domain = { size = [%d, %d]; cells = [%d, %d]; material = \"a\"; };\n"
        "materials = { a = { conductivity = \"40 - T/20\"; density = 8000; specific_heat = 500; };\n"
        "  b = { conductivity = 15; density = 7000; specific_heat = 400; latent_heat = 1e4; melting = [110, 120]; }; "
        "};\n"
        "regions = ( { name = \"insert\"; material = \"b\"; box = { from = [2, 11]; to = [12, 15]; }; },\n"
        "  { name = \"hole\"; material = \"void\"; circle = { center = [8, 6]; radius = 3.3; }; } );\n"
        "contacts = ( { between = [\"a\", \"b\"]; resistance = 1e-4; } );\n"
        "sources = ( { name = \"spot\"; power = 100; gaussian = { sigma = 2; path = ([0, 3, 3], [9, 9, 9]); }; } );\n"
        "boundaries = ( { name = \"sky\"; on = [\"all\", \"void\"]; emissivity = 0.8; ambient = 20; } );\n"
        "time = { step = 0.1; steps = 1; };\n"
        "output = { sample_every = 0.1; fields = [\"peak_temperature\", \"cooling_rate\"]; };\n"
        "solver = { method = \"rkl2\"; tolerance = 10; };\n",
        side, side, side, side);
}

static void write_coupled(FILE *config, int side) {
    fprintf(config,
            "units = { length = \"mm\"; };\ninitial = \"100 + 50*sin(x/5)*cos(y/7)\";\n"
            "domain = { size = [%d, %d]; cells = [%d, %d]; material = \"steel\"; };\n"
            "nodes = ( { name = \"bath\"; capacity = 1000; initial = 20; } );\n"
            "boundaries = ( { name = \"wet\"; on = \"all\"; convection = 5000; to = \"bath\"; } );\n"
            "time = { step = 0.01; steps = 2; }; output = { sample_every = 0.02; };\n",
            side, side, side, side);
}

static void write_implicit(FILE *config, int side) {
    write_plate(config, side, "40",
                "time = { step = 0.1; steps = 2; }; output = { sample_every = 0.2; };\n"
                "solver = { method = \"implicit\"; tolerance = 1; };");
}

// The hole cuts cells.
static void write_steady(FILE *config, int side) {
    write_plate(
        config, side, "\"40 - T/20\"",
        "regions = ( { name = \"hole\"; material = \"void\"; circle = { center = [8, 7]; radius = 3.3; }; } );\n"
        "time = \"steady\";");
}

// For the rate, each explicit step or linear-solver iteration counts as one update of every cell.
static hs_status run_model(hs_bench_model *model, hs_device_choice device, int side, job_result *result,
                           hs_error *error) {
    const hs_request request = {.has_device = true, .device = device};
    HS_SCOPED(hs_simulation_close) hs_simulation simulation = {0};
    const hs_snapshot *last = &simulation.snapshot;
    HS_TRY(hs_bench_load(&request, (hs_bench_case){model, side, HS_DOUBLE}, &simulation, error));
    const double start = hs_clock();
    HS_TRY(hs_simulation_start(&simulation, error));
    HS_TRY(hs_simulation_prepare(&simulation, false, error));
    for (int calls = 0; !hs_simulation_is_past_end(&simulation); calls++) {
        if (calls == MAX_ADVANCE_CALLS) return HS_FAIL(error, "its steps stay far too short");
        HS_TRY(hs_simulation_advance(&simulation, INT64_MAX, error));
    }
    HS_TRY(hs_simulation_read(&simulation, error));
    result->seconds = hs_clock() - start;
    result->updates = (double)side * side * (double)hs_max(last->state.step, last->state.iterations);
    const size_t count = (size_t)side * (size_t)side;
    if (simulation.stepper.self) HS_TRY(hs_stepper_read_crossings(&simulation.stepper, &simulation.snapshot, error));
    for (size_t i = 0; i < RESULT_ARRAYS; i++) {
        const void *array = i ? last->crossings[i - 1] : last->field;
        if (array) memcpy(result->values + i * count, array, count * sizeof(double));
    }
    return HS_OK;
}

// ---- Comparing.

static hs_test_outcome compare(const double *cpu, const double *gpu, int64_t count, double tolerance) {
    if (memcmp(cpu, gpu, (size_t)count * sizeof *cpu) == 0) return HS_TEST_SAME_BITS;
    double largest = 0;
    for (int64_t i = 0; i < count; i++) largest = fmax(largest, fabs(cpu[i]));
    for (int64_t i = 0; i < count; i++)
        if (!(fabs(gpu[i] - cpu[i]) < tolerance * largest)) return HS_TEST_DIFFERENT;
    return HS_TEST_WITHIN_TOLERANCE;
}

// A null model selects the multigrid tasks.
static hs_status run_job(hs_bench_model *model, hs_device_choice device, int side, job_result *result,
                         hs_error *error) {
    return model ? run_model(model, device, side, result, error) : run_multigrid(device, side, result, error);
}

// A faulty kernel may keep a solver from converging, so a job that fails on the GPU alone counts as a difference.
static hs_status test_family(const hs_test_plan *plan, const char *name, hs_bench_model *model, hs_error *error) {
    const int side = grid_side(plan);
    const int64_t count = (int64_t)side * side;
    HS_SCOPED(hs_pool_free) hs_pool scratch = {0};
    job_result cpu = {0}, gpu = {0};
    HS_POOL_NEW(&scratch, cpu.values, RESULT_ARRAYS * count, error);
    HS_POOL_NEW(&scratch, gpu.values, RESULT_ARRAYS * count, error);
    HS_TRY(run_job(model, (hs_device_choice){HS_DEVICE_CPU, HS_UNSET}, side, &cpu, error));
    hs_test_result result = {name, model ? HS_DOUBLE : HS_SINGLE, 2, {side, side, 1}, HS_TEST_DIFFERENT, NAN};
    hs_error failure;
    if (run_job(model, (hs_device_choice){HS_DEVICE_CUDA, plan->gpu}, side, &gpu, &failure) == HS_OK) {
        result.outcome = HS_TEST_SAME_BITS;
        for (int64_t first = 0; first < RESULT_ARRAYS * count; first += count)
            result.outcome = (hs_test_outcome)hs_max(
                result.outcome, compare(cpu.values + first, gpu.values + first, count, model ? TOLERANCE : 0));
        result.rate = gpu.updates / gpu.seconds;
    } else {
        hs_warn(plan->warnings, NULL, "the %s test failed on the GPU alone: %s", name, failure.message);
    }
    plan->report(plan->context, &result);
    return HS_OK;
}

hs_status hs_test_solvers(const hs_test_plan *plan, hs_error *error) {
    HS_TRY(test_family(plan, "multigrid", NULL, error));
    HS_TRY(test_family(plan, "nonlinear explicit", write_explicit, error));
    HS_TRY(test_family(plan, "rkl2", write_rkl2, error));
    HS_TRY(test_family(plan, "coupled", write_coupled, error));
    HS_TRY(test_family(plan, "implicit", write_implicit, error));
    return test_family(plan, "steady", write_steady, error);
}
