// Newton's method, with a Jacobian from finite differences that Broyden's updates keep current. Each linearised problem
// has the limits of the outputs as bounds, and is solved by projected Gauss-Seidel iteration.
#include "solve/steady_control.h"

#include "base/scoped.h"
#include "physics/couplers/controllers.h"

static const double TOLERANCE = 1e-5; // of an output
// Without a controlled convection the solid may have no steady state, so an output nears zero by stages.
static const double STEEPEST_FALL = 1.0 / 16, NEAR_ZERO = 1e-4;
enum { MOST_ITERATIONS = 60, FRESH_JACOBIAN_EVERY = 8, MOST_SWEEPS = 20000 };

typedef struct {
    double outputs[HS_MOST_CONTROLLERS], errors[HS_MOST_CONTROLLERS];
} operating_point;

typedef struct {
    const hs_problem *problem;
    hs_steady_plant plant;
    double (*jacobian)[HS_MOST_CONTROLLERS]; // of the errors by the outputs
} control_search;

static hs_status evaluate(const control_search *search, operating_point *point, hs_error *error) {
    HS_TRY(search->plant.solve(search->plant.context, point->outputs, point->errors, error));
    for (int i = 0; i < search->problem->controller_count; i++)
        point->errors[i] = hs_controller_error(&search->problem->controllers[i], 0, point->errors[i]);
    return HS_OK;
}

static hs_status find_jacobian(const control_search *search, const operating_point *base, hs_error *error) {
    for (int k = 0; k < search->problem->controller_count; k++) {
        operating_point moved = *base;
        const double change = (base->outputs[k] > 0.5 ? -0.1 : 0.1) * fmax(base->outputs[k], 0.01);
        moved.outputs[k] += change;
        HS_TRY(evaluate(search, &moved, error));
        for (int i = 0; i < search->problem->controller_count; i++)
            search->jacobian[i][k] = (moved.errors[i] - base->errors[i]) / change;
    }
    return HS_OK;
}

static double linear_error(const control_search *search, const operating_point *base, const double *outputs, int i) {
    double error = base->errors[i];
    for (int k = 0; k < search->problem->controller_count; k++)
        error += search->jacobian[i][k] * (outputs[k] - base->outputs[k]);
    return error;
}

// An output that does not reduce its own error goes to the limit towards which that error drives it.
static void solve_linearised(const control_search *search, const operating_point *base, double *outputs) {
    double moved = INFINITY;
    for (int sweep = 0; sweep < MOST_SWEEPS && moved > 1e-12; sweep++) {
        moved = 0;
        for (int i = 0; i < search->problem->controller_count; i++) {
            const hs_controller *controller = &search->problem->controllers[i];
            const double droop = controller->gain > 0 && controller->integral_time == 0 ? 1 / controller->gain : 0;
            const double excess = linear_error(search, base, outputs, i) - droop * outputs[i];
            const double stiffness = droop - search->jacobian[i][i], before = outputs[i];
            const double lowest = base->outputs[i] > NEAR_ZERO ? STEEPEST_FALL * base->outputs[i] : 0;
            outputs[i] = fmax(hs_output_limited(stiffness > 0 ? before + excess / stiffness : excess > 0), lowest);
            moved = fmax(moved, fabs(outputs[i] - before));
        }
    }
}

static void update_jacobian(const control_search *search, const operating_point *base, const operating_point *next) {
    const int count = search->problem->controller_count;
    double square = 0;
    for (int k = 0; k < count; k++) square += pow(next->outputs[k] - base->outputs[k], 2);
    for (int i = 0; i < count; i++) {
        const double miss = next->errors[i] - linear_error(search, base, next->outputs, i);
        for (int k = 0; k < count; k++) search->jacobian[i][k] += miss * (next->outputs[k] - base->outputs[k]) / square;
    }
}

hs_status hs_steady_control_solve(const hs_problem *problem, hs_steady_plant plant, hs_error *error) {
    const int count = problem->controller_count;
    HS_SCOPED(hs_pool_free) hs_pool scratch = {0};
    control_search search = {problem, plant, NULL};
    HS_POOL_NEW(&scratch, search.jacobian, count, error);
    operating_point base = {0};
    for (int i = 0; i < count; i++) base.outputs[i] = problem->controllers[i].cooling ? 1 : 0.1;
    HS_TRY(evaluate(&search, &base, error));
    int unsettled = 0;
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        if (iteration % FRESH_JACOBIAN_EVERY == 0) HS_TRY(find_jacobian(&search, &base, error));
        operating_point next = base;
        solve_linearised(&search, &base, next.outputs);
        HS_TRY(evaluate(&search, &next, error));
        for (unsettled = 0; unsettled < count; unsettled++)
            if (fabs(next.outputs[unsettled] - base.outputs[unsettled]) > TOLERANCE * base.outputs[unsettled] + 1e-10)
                break;
        if (unsettled == count) return HS_OK;
        update_jacobian(&search, &base, &next);
        base = next;
    }
    hs_error_set(
        error, &problem->controllers[unsettled].origin,
        "no steady output was found; check that each controller's load acts more on its own sensor than on the "
        "others, and that `cooling` says which way, or run a long transient");
    return HS_FAILED;
}
