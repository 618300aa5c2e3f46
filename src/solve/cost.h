// Estimates the time that a run's steps take on the CPU and on a GPU. The estimates depend only on their arguments, and
// measure nothing.
#pragma once

#include "backend.h"
#include "physics/snapshot.h"

typedef enum {
    // These kinds are linear explicit steps.
    HS_WORK_ONE_MATERIAL, // with the four-operation formula for one material
    HS_WORK_UNIFORM_2D,   // on a uniform grid, which has few distinct cells
    HS_WORK_GRADED_2D,    // on a graded or axisymmetric grid
    HS_WORK_UNIFORM_3D,
    HS_WORK_GRADED_3D,
    // The remaining kinds always use double precision.
    HS_WORK_NONLINEAR, // passes of the fused kernel
    HS_WORK_IMPLICIT,  // implicit steps of a linear model
    HS_WORK_STEADY,    // solves of a linear steady state
    HS_WORK_KINDS
} hs_work_kind;

typedef struct {
    double cells;                 // the cells that one rank owns
    double counts[HS_WORK_KINDS]; // the steps, or solves, of each kind
    hs_precision precision;       // of linear explicit steps
    double faces;                 // its share of the nonlinear faces
} hs_work;

hs_work_kind hs_work_kind_of(const hs_model *model, hs_scheme scheme);

// The seconds that the NVIDIA driver takes to start, and that a GPU then takes to create its context.
#define HS_DRIVER_SECONDS 1.5
#define HS_CONTEXT_SECONDS 0.5

// The reference GPU, an H200, whose rates are scaled to estimate those of others.
extern const hs_gpu hs_fast_gpu;

// Returns the seconds that the host takes to solve the network of couplers once.
double hs_cost_of_network(const hs_model *model);
double hs_cost_on_cpu(const hs_work *work, int threads);
// Returns seconds, excluding start-up. Of `gpu`, only `multiprocessors` and `double_slowdown` are used.
double hs_cost_on_gpu(const hs_work *work, const hs_gpu *gpu);
