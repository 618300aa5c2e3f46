// A result's edges are rounded to 15 digits. So they are used only if they must be, and a run whose grid is still the
// one that its settings give keeps every bit of it. The lines of a chosen grid have no more digits than that.
#include "run/resumed_grid.h"

#include "io/recording.h"
#include "mesh/grid_lines.h"

static void release(hs_mesh *mesh) {
    hs_pool_free(&mesh->pool);
}

static bool spans_domain(const hs_problem *problem, const hs_model_description *result) {
    const hs_domain *domain = &problem->domain;
    const double unit = problem->units.length;
    bool spans = result->dimensions == domain->dimensions;
    for (int axis = 0; spans && axis < domain->dimensions; axis++) {
        const hs_axis *along = &result->axes[axis];
        spans = along->edges[0] == hs_units_from_si(domain->low[axis], unit) &&
                along->edges[along->cells] == hs_units_from_si(domain->low[axis] + domain->size[axis], unit);
    }
    return spans;
}

bool hs_grid_is_described(const hs_problem *problem, const hs_model_description *result, double slack) {
    HS_SCOPED(release) hs_mesh mesh = {.problem = problem};
    bool is_same = hs_grid_lines_place(&mesh, &(hs_error){""}) == HS_OK;
    for (int axis = 0; is_same && axis < result->dimensions; axis++) {
        is_same = mesh.grid.cells[axis] == result->axes[axis].cells;
        const double *edges = result->axes[axis].edges, unit = problem->units.length;
        for (int64_t i = 0; is_same && i <= mesh.grid.cells[axis]; i++)
            is_same = fabs(edges[i] - hs_units_from_si(mesh.grid.edges[axis][i], unit)) <=
                      slack * problem->domain.size[axis] / unit;
    }
    return is_same;
}

hs_status hs_described_grid_take(hs_comm *comm, const hs_model_description *result, hs_problem *problem,
                                 hs_error *error) {
    hs_domain *domain = &problem->domain;
    if (domain->cells[0]) return HS_OK;
    const bool differs = result->dimensions > 0 && spans_domain(problem, result) &&
                         (domain->is_chosen || !hs_grid_is_described(problem, result, 0));
    const int64_t stride = domain->is_chosen ? domain->refine : 1;
    for (int axis = 0; axis < domain->dimensions; axis++) {
        int64_t count = differs ? (result->axes[axis].cells + stride - 1) / stride + 1 : 0;
        HS_TRY(hs_comm_broadcast(comm, &count, sizeof count, error));
        if (!count) break;
        double *edges = NULL;
        HS_POOL_NEW(&problem->pool, edges, count, error);
        for (int64_t i = 0; differs && i + 1 < count; i++)
            edges[i] = hs_units_to_si(result->axes[axis].edges[i * stride], problem->units.length);
        edges[0] = domain->low[axis];
        edges[count - 1] = domain->low[axis] + domain->size[axis];
        HS_TRY(hs_comm_broadcast(comm, edges, (size_t)count * sizeof *edges, error));
        (domain->is_chosen ? domain->lines : domain->edges)[axis] = (hs_positions){edges, count};
    }
    return HS_OK;
}

hs_status hs_resumed_grid_take(hs_comm *comm, const char *path, hs_problem *problem, hs_error *error) {
    HS_SCOPED(hs_pool_free) hs_pool scratch = {0};
    hs_model_description result = {0};
    if (!hs_comm_is_first(comm) || hs_recording_description(path, &scratch, &result, &(hs_error){""}) != HS_OK)
        result.dimensions = 0;
    return hs_described_grid_take(comm, &result, problem, error);
}
