// Newton's method, with a Jacobian from finite differences. Each linearised problem has the limits of the outputs as
// bounds, and is solved by projected Gauss-Seidel iteration. A step to outputs that have no steady state is halved.
#include "solve/steady_control.h"

#include "base/scoped.h"
#include "physics/couplers/controllers.h"

// The error allowed at a sensor, as a share of what the outputs do to it, and of its distance from the nominal
// temperature.
static const double TOLERANCE = 1e-5, SOLVER_TOLERANCE = 1e-6;
// A *fan* multiplies a convection, which may be the only way out for the heat. So it slows by stages, and never quite
// stops.
static const double STEEPEST_FALL = 1.0 / 16, SLOWEST_FAN = 1e-7;
enum { MOST_ITERATIONS = 60, MOST_FAILURES = 40, FIRST_GUESSES = 7, MOST_SWEEPS = 20000 };

typedef struct {
    double outputs[HS_MOST_CONTROLLERS];
    double excesses[HS_MOST_CONTROLLERS]; // the error, less that which a proportional controller needs for its output
    double rises[HS_MOST_CONTROLLERS];    // of the sensor
    bool is_solved;
} operating_point;

typedef struct {
    const hs_problem *problem;
    hs_steady_plant plant;
    int count;
    bool is_fan[HS_MOST_CONTROLLERS];
    double (*jacobian)[HS_MOST_CONTROLLERS]; // of the excesses by the outputs
} control_search;

static hs_status evaluate(const control_search *search, operating_point *point, hs_error *error) {
    double sensed[HS_MOST_CONTROLLERS];
    HS_TRY(search->plant.solve(search->plant.context, point->outputs, &point->is_solved, sensed, error));
    for (int i = 0; i < search->count && point->is_solved; i++) {
        const hs_controller *controller = &search->problem->controllers[i];
        const bool droops = controller->gain > 0 && controller->integral_time == 0;
        point->excesses[i] =
            hs_controller_error(controller, 0, sensed[i]) - (droops ? point->outputs[i] / controller->gain : 0);
        point->rises[i] = sensed[i] - search->problem->nominal;
    }
    return HS_OK;
}

// Tries ever weaker heaters and coolers, with the fans at full speed, and at last the other loads at full power too.
static hs_status find_first_point(const control_search *search, operating_point *point, hs_error *error) {
    for (int guess = 1; guess <= FIRST_GUESSES && !point->is_solved; guess++) {
        for (int i = 0; i < search->count; i++) {
            const bool is_full =
                search->is_fan[i] || (guess == FIRST_GUESSES && search->problem->controllers[i].cooling);
            point->outputs[i] = is_full ? 1 : pow(10, -guess);
        }
        HS_TRY(evaluate(search, point, error));
    }
    return point->is_solved ? HS_OK : HS_FAILED;
}

// Each output is moved towards safety first: a fan up, and any other down.
static hs_status find_jacobian(const control_search *search, const operating_point *base, hs_error *error) {
    double slowest = 1;
    for (int k = 0; k < search->count; k++) slowest = fmin(slowest, search->is_fan[k] ? base->outputs[k] : 1);
    for (int k = 0; k < search->count; k++) {
        const double output = base->outputs[k];
        double change = search->is_fan[k] ? 0.02 * output : -0.1 * fmax(output, 0.01 * slowest);
        if (output + change != hs_output_limited(output + change)) change = -change;
        operating_point moved = *base;
        for (int attempt = 0; attempt < 3; attempt++, change *= -0.25) {
            moved.outputs[k] = output + change;
            HS_TRY(evaluate(search, &moved, error));
            if (moved.is_solved) break;
        }
        if (!moved.is_solved) return HS_FAILED;
        for (int i = 0; i < search->count; i++)
            search->jacobian[i][k] = (moved.excesses[i] - base->excesses[i]) / change;
    }
    return HS_OK;
}

// An output that does not reduce its own excess goes to the limit towards which that drives it.
static void solve_linearised(const control_search *search, const operating_point *base, double *outputs) {
    bool has_moved = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && has_moved; sweep++) {
        has_moved = false;
        for (int i = 0; i < search->count; i++) {
            double excess = base->excesses[i];
            for (int k = 0; k < search->count; k++) excess += search->jacobian[i][k] * (outputs[k] - base->outputs[k]);
            const double stiffness = -search->jacobian[i][i], before = outputs[i];
            const double lowest = search->is_fan[i] ? fmax(STEEPEST_FALL * base->outputs[i], SLOWEST_FAN) : 0;
            outputs[i] = fmax(hs_output_limited(stiffness > 0 ? before + excess / stiffness : excess > 0), lowest);
            has_moved |= fabs(outputs[i] - before) > 1e-11 * before;
        }
    }
}

// Returns the first controller that is neither at its target nor saturated, or HS_UNSET.
static int find_unsettled(const control_search *search, const operating_point *point) {
    for (int i = 0; i < search->count; i++) {
        double allowed = SOLVER_TOLERANCE * fabs(point->rises[i]) + 1e-9;
        for (int k = 0; k < search->count; k++)
            allowed += TOLERANCE * fmin(fabs(search->jacobian[i][k] * point->outputs[k]), fabs(point->rises[i]) + 1);
        const bool can_follow =
            point->excesses[i] > 0 ? point->outputs[i] < 1 : point->outputs[i] > (search->is_fan[i] ? SLOWEST_FAN : 0);
        if (can_follow && !(fabs(point->excesses[i]) <= allowed)) return i;
    }
    return HS_UNSET;
}

hs_status hs_steady_control_solve(const hs_model *model, hs_steady_plant plant, hs_error *error) {
    const hs_problem *problem = model->problem;
    HS_SCOPED(hs_pool_free) hs_pool scratch = {0};
    control_search search = {problem, plant, .count = problem->controller_count};
    HS_POOL_NEW(&scratch, search.jacobian, search.count, error);
    HS_EACH_TERM(model, term) {
        if (term->control && term->boundary && !hs_value_is_zero(term->coefficient))
            search.is_fan[term->control - problem->controllers] = true;
    }
    operating_point base = {0};
    HS_TRY(find_first_point(&search, &base, error));
    int unsettled = 0;
    for (int iteration = 0, failures = 0; iteration < MOST_ITERATIONS && failures < MOST_FAILURES; iteration++) {
        HS_TRY(find_jacobian(&search, &base, error));
        operating_point next = base;
        solve_linearised(&search, &base, next.outputs);
        HS_TRY(evaluate(&search, &next, error));
        for (; !next.is_solved && failures < MOST_FAILURES; failures++) {
            for (int i = 0; i < search.count; i++) next.outputs[i] = (next.outputs[i] + base.outputs[i]) / 2;
            HS_TRY(evaluate(&search, &next, error));
        }
        if (!next.is_solved) break;
        unsettled = find_unsettled(&search, &next);
        if (unsettled == HS_UNSET) return HS_OK;
        base = next;
    }
    hs_error_set(error, &problem->controllers[unsettled].origin,
                 "no steady output was found. Check that `cooling` says which way the load acts, and that it acts more "
                 "on its own sensor than on the others. A state that only the controller keeps from running away needs "
                 "a transient run");
    return HS_FAILED;
}
