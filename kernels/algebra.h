// The part of a back end that steady, implicit and nonlinear runs use: arrays on the device, and tasks, each of which
// applies one formula to every cell or to every entry of a list. The formulas are in kernels/numerics, and src/solve
// decides their order. A back end supplies only the loops and the memory.
#pragma once

#include "base/blocks.h"
#include "base/error.h"
#include "numerics/balance.h"
#include "numerics/crossings.h"
#include "numerics/multigrid.h"
#include "numerics/slopes.h"
#include "numerics/stage_lists.h"

// Each row is X(kind, function without its hs_task_ prefix, the member of hs_task that it takes, whether it adds to the
// totals).
#define HS_LEVEL_TASKS(X)                                                                                              \
    X(HS_INVERT_DIAGONAL, invert_diagonal, level, false)                                                               \
    X(HS_COARSEN, coarsen, level, false)                                                                               \
    X(HS_RELAX_FROM_ZERO, relax_from_zero, level, false)                                                               \
    X(HS_RELAX, relax, level, false)                                                                                   \
    X(HS_RESIDUAL, residual, level, false)                                                                             \
    X(HS_ADOPT_RESIDUAL, adopt_residual, level, false)                                                                 \
    X(HS_ADOPT_CORRECTION, adopt_correction, level, false)                                                             \
    X(HS_RESTRICT_RESIDUAL, restrict_residual, level, false)                                                           \
    X(HS_SAVE_DIRECTION, save_direction, level, false)                                                                 \
    X(HS_SUBTRACT_FIRST_STEP, subtract_first_step, level, false)                                                       \
    X(HS_COMBINE_STEPS, combine_steps, level, false)                                                                   \
    X(HS_PROLONG, prolong, level, false)
#define HS_CELL_TASKS(X)                                                                                               \
    HS_LEVEL_TASKS(X)                                                                                                  \
    X(HS_K_CYCLE_DOTS, k_cycle_dots, level, true)                                                                      \
    X(HS_OPERATOR_TO_SINGLE, operator_to_single, krylov, false)                                                        \
    X(HS_SET_RIGHT_HAND_SIDE, set_right_hand_side, krylov, false)                                                      \
    X(HS_DOT_Z_AP, dot_z_ap, krylov, true)                                                                             \
    X(HS_UPDATE_DIRECTION, update_direction, krylov, false)                                                            \
    X(HS_APPLY_OPERATOR, apply_operator, krylov, true)                                                                 \
    X(HS_UPDATE_SOLUTION, update_solution, krylov, true)                                                               \
    X(HS_GUESS_STAGE, guess_stage, slopes, false)                                                                      \
    X(HS_LOCAL_ERROR, local_error, slopes, true)                                                                       \
    X(HS_KEEP_SLOPE, keep_slope, slopes, false)                                                                        \
    X(HS_UPDATE_PROPERTIES, update_properties, balance, true)                                                          \
    X(HS_CONDUCTANCES, conductances, balance, false)                                                                   \
    X(HS_BALANCE, balance, balance, true)                                                                              \
    X(HS_RESIDUAL_NORMS, residual_norms, balance, true)                                                                \
    X(HS_AITKEN_SUMS, aitken_sums, balance, true)                                                                      \
    X(HS_UPDATE, update, balance, false)                                                                               \
    X(HS_STAGE, stage, balance, false)                                                                                 \
    X(HS_ERROR_ESTIMATE, error_estimate, balance, true)                                                                \
    X(HS_ACCEPT, accept, balance, false)                                                                               \
    X(HS_EXPLICIT_STAGE, explicit_stage, stage, false)                                                                 \
    X(HS_SLOPE, slope, stage, true)                                                                                    \
    X(HS_CLEAR, clear, stage, false)                                                                                   \
    X(HS_TEMPERATURES, temperatures, stage, false)
#define HS_LIST_TASKS(X)                                                                                               \
    X(HS_CROSSINGS, crossings, crossing, false)                                                                        \
    X(HS_LISTED_LINKS, listed_links, list, false)                                                                      \
    X(HS_LISTED_CELLS, listed_cells, list, true)                                                                       \
    X(HS_FACE_RUNS, face_runs, list, true)                                                                             \
    X(HS_LISTED_SOURCES, listed_sources, list, true)                                                                   \
    X(HS_GATHER, gather, list, false)                                                                                  \
    X(HS_CUT_CONDUCTANCES, cut_conductances, balance, false)                                                           \
    X(HS_FACES, faces, balance, true) X(HS_SOURCES, sources, balance, true)

#define HS_TASK_KIND(kind, function, member, gathers) kind,
typedef enum { HS_CELL_TASKS(HS_TASK_KIND) HS_LIST_TASKS(HS_TASK_KIND) } hs_task_kind;

typedef struct {
    hs_task_kind kind;
    hs_lattice lattice; // the cells to loop over
    hs_range range;     // a part of those cells, or of a list's entries; zero means all cells
    union {
        hs_level_task level;
        hs_krylov_task krylov;
        hs_slope_task slopes;
        hs_balance_task balance;
        hs_crossing_task crossing;
        hs_stage_task stage;
        hs_stage_list_task list;
    };
} hs_task;

static inline hs_range hs_task_range(const hs_task *task) {
    const hs_range all = {0, hs_lattice_count(&task->lattice)};
    return task->range.high ? task->range : all;
}

typedef struct hs_space hs_space;

// Calls take effect in order, but may return before the device has finished. On one kind of device, the totals have the
// same bits for any number of threads.
typedef struct hs_algebra {
    // On failure *space is null.
    hs_status (*create)(int device, int threads, hs_space **space, hs_error *error);
    void (*destroy)(hs_space *space); // accepts null, and frees every array
    // Allocates zeroed memory on the device.
    hs_status (*allocate)(hs_space *space, size_t bytes, void **array, hs_error *error);
    // Allocates host memory that the device can reach.
    hs_status (*allocate_pinned)(hs_space *space, size_t bytes, void **array, hs_error *error);
    // Copies between device memory and pinned memory, in any combination. Returns when this and all earlier calls have
    // finished.
    hs_status (*copy)(hs_space *space, void *to, const void *from, size_t bytes, hs_error *error);
    hs_status (*upload)(hs_space *space, void *to, const void *from, size_t bytes, hs_error *error);
    hs_status (*download)(hs_space *space, void *to, const void *from, size_t bytes, hs_error *error);

    hs_status (*run)(hs_space *space, const hs_task *task, hs_error *error);
    // Runs a list of HS_LEVEL_TASKS on lattices of at most `cells` cells in one launch. The list itself is in device
    // memory.
    hs_status (*run_small)(hs_space *space, const hs_task *tasks, int count, int64_t cells, hs_error *error);
    // Takes the totals as `collect` does, but passes them to hs_step_lengths_update on the device, without a wait.
    hs_status (*update_lengths)(hs_space *space, hs_step_lengths *lengths, hs_dot_products products, hs_error *error);
    // Waits for the tasks, and returns the totals that they have accumulated since the last call.
    hs_status (*collect)(hs_space *space, hs_totals *totals, hs_error *error);
    // Finds the lowest and highest value in each block of cells, as the engine's `extremes` does, in a field of
    // doubles.
    hs_status (*extremes)(hs_space *space, const double *field, const hs_lattice *lattice, const hs_blocks *blocks,
                          const hs_extremes_target *target, hs_error *error);
    bool shares_memory; // tasks can write to the host's own arrays
} hs_algebra;

#ifdef __cplusplus
extern "C" {
#endif
extern const hs_algebra hs_cpu_algebra, hs_cuda_algebra;
#ifdef __cplusplus
}
#endif
