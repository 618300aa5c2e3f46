#include "problem/curves.h"

#include "problem/expression.h"

// An expression is tried at least every SPACING, up to DENSE_END; beyond that each panel is twice as wide as the last.
static const double SPACING = 0.25, PANEL = 16, DENSE_END = 4096, HOTTEST = 0x1p30;
static const double ACCURACY = 4e-7, NARROWEST = 1e-9, LARGEST = 1e100;
static const double TABLE_SLACK = 1e-6; // K beyond a table's end that still count as within it
static const double STEEP = 0.02;       // of a conductivity, per kelvin
enum { SAMPLES = 64, MOST_IN_PANEL = 20000, MOST_IN_CURVE = 500000, MOST_KNOTS = 20000000 };

typedef struct {
    hs_problem *problem;
    const hs_value *value;
    hs_error *error;
    int64_t first, budget; // the curve's first knot; the list's length at which a panel has too many
    double floor;          // the size below which accuracy is not relative
} tabulator;

static hs_status add_knot(hs_problem *problem, hs_knot knot, hs_error *error) {
    if (problem->knots.count == MOST_KNOTS)
        return HS_REJECT(error, NULL, "the functions of T need more than %d points between them", MOST_KNOTS);
    HS_LIST_PUSH(problem->knots, knot, error);
    return HS_OK;
}

static void set_slopes(const hs_problem *problem, hs_curve curve) {
    for (hs_knot *knot = problem->knots.items + curve.first;
         knot + 1 < problem->knots.items + curve.first + curve.count; knot++)
        knot->slope = knot[1].at > knot->at ? (knot[1].value - knot->value) / (knot[1].at - knot->at) : 0;
}

static hs_curve since(const hs_problem *problem, int64_t first) {
    return (hs_curve){(int32_t)first, (int32_t)(problem->knots.count - first)};
}

// NaN where it is not allowed.
static double sample(const tabulator *t, double temperature) {
    const double number = hs_value_when(t->value, NULL, 0, temperature);
    return hs_value_allows(t->value, number) && fabs(number) < LARGEST ? number : NAN;
}

// A knot in line with the last two takes the place of the last.
static hs_status extend(tabulator *t, double at, double number, hs_verdict verdict) {
    hs_problem *problem = t->problem;
    const hs_knot knot = {at, number, 0, .verdict = verdict};
    if (problem->knots.count - t->first >= 2) {
        hs_knot *last = &problem->knots.items[problem->knots.count - 1];
        const hs_knot *before = last - 1;
        const double line = before->value + (number - before->value) * (last->at - before->at) / (at - before->at);
        const bool straight =
            fabs(line - last->value) <= 1e-12 * fabs(last->value) && (at < DENSE_END || number == before->value);
        if (before->verdict == last->verdict && (straight || (isnan(before->value) && isnan(last->value)))) {
            *last = knot;
            return HS_OK;
        }
    }
    return add_knot(problem, knot, t->error);
}

static bool is_straight(const tabulator *t, double from, double first, double to, double last) {
    const int parts = (int)fmin(fmax((to - from) / SPACING, 4), SAMPLES);
    if (isnan(first) != isnan(last)) return false;
    for (int i = 1; i < parts; i++) {
        const double number = sample(t, from + (to - from) * i / parts), line = first + (last - first) * i / parts;
        if (isnan(number) != isnan(line) || fabs(number - line) > ACCURACY * fmax(fabs(number), t->floor)) return false;
    }
    return true;
}

// Adds the knots from `from` up to, but not including, `to`.
static hs_status bisect(tabulator *t, double from, double first, double to, double last) {
    if (t->problem->knots.count >= t->budget) return extend(t, from, NAN, HS_TOO_INTRICATE);
    // The sliver at the edge of what is allowed counts as sound, or round-off could put a run that starts there
    // outside.
    if (to - from <= NARROWEST * fmax(fabs(to) / DENSE_END, 1) || is_straight(t, from, first, to, last))
        return extend(t, from, first, isnan(first) && isnan(last) ? HS_INVALID : HS_SOUND);
    const double middle = (from + to) / 2, number = sample(t, middle);
    HS_TRY(bisect(t, from, first, middle, number));
    return bisect(t, middle, number, to, last);
}

static hs_status add_panel(tabulator *t, double from, double to) {
    t->floor = 0;
    for (int i = 0; i <= SAMPLES; i++)
        t->floor = fmax(t->floor, 1e-4 * fabs(sample(t, from + (to - from) * i / SAMPLES)));
    t->budget = hs_min(t->problem->knots.count + MOST_IN_PANEL, t->first + MOST_IN_CURVE);
    return bisect(t, from, sample(t, from), to, sample(t, to));
}

// A load keeps its nearest allowed value. A property, which may have run down to zero there, takes the one nearest to
// the nominal temperature, so that an iteration which strays there can come back.
static void fill_gaps(const hs_problem *problem, const hs_value *value) {
    hs_knot *knots = problem->knots.items + value->curve.first;
    double last = NAN, nearest = INFINITY, usual = 1;
    for (int32_t i = 0; i < value->curve.count; i++) {
        if (isnan(last)) last = knots[i].value;
        const bool is_inner = i > 0 && i + 1 < value->curve.count && !isnan(knots[i - 1].value + knots[i + 1].value);
        const double distance = fabs(knots[i].at - problem->nominal) + (is_inner ? 0 : HOTTEST);
        if (!isnan(knots[i].value) && distance < nearest) nearest = distance, usual = knots[i].value;
    }
    const double own = hs_value_when(value, NULL, 0, problem->nominal);
    if (hs_value_allows(value, own)) usual = own;
    for (int32_t i = 0; i < value->curve.count; i++) {
        if (isnan(knots[i].value)) knots[i].value = value->positive || isnan(last) ? usual : last;
        last = knots[i].value;
    }
}

double hs_curve_at(const hs_problem *problem, hs_curve curve, double temperature) {
    return hs_law_at(&(hs_law){.curve = curve}, problem->knots.items, temperature).value;
}

hs_status hs_curve_of_expression(hs_problem *problem, hs_value *value, hs_error *error) {
    tabulator t = {problem, value, error, .first = problem->knots.count};
    double from = problem->units.absolute_zero;
    const double coldest = sample(&t, from);
    HS_TRY(
        add_knot(problem, (hs_knot){from - 1, coldest, 0, .verdict = isnan(coldest) ? HS_INVALID : HS_SOUND}, error));
    while (from < HOTTEST) {
        const double to = from < DENSE_END ? (floor(from / PANEL) + 1) * PANEL : 2 * from;
        HS_TRY(add_panel(&t, from, to));
        from = to;
    }
    for (int i = 1; i <= 2; i++)
        HS_TRY(add_knot(problem, (hs_knot){i * from, sample(&t, from), 0, .verdict = HS_TOO_INTRICATE}, error));
    value->curve = since(problem, t.first);
    fill_gaps(problem, value);
    set_slopes(problem, value->curve);
    value->constant = hs_curve_at(problem, value->curve, problem->nominal);
    return HS_OK;
}

hs_status hs_curve_of_table(hs_problem *problem, hs_value *value, hs_error *error) {
    const hs_table *table = &value->table;
    const int64_t first = problem->knots.count, last = table->rows - 1;
    const double low = table->times[0] - TABLE_SLACK, high = table->times[last] + TABLE_SLACK;
    HS_TRY(add_knot(problem, (hs_knot){low - 1, table->values[0], 0, .verdict = HS_BEYOND_TABLE}, error));
    HS_TRY(add_knot(problem, (hs_knot){low, table->values[0], 0, .verdict = HS_SOUND}, error));
    for (int64_t row = 0; row <= last; row++) {
        if (row && table->hold)
            HS_TRY(add_knot(problem, (hs_knot){.at = table->times[row], table->values[row - 1]}, error));
        HS_TRY(add_knot(problem, (hs_knot){.at = table->times[row], table->values[row]}, error));
    }
    for (int i = 0; i < 2; i++)
        HS_TRY(add_knot(problem, (hs_knot){high + i, table->values[last], 0, .verdict = HS_BEYOND_TABLE}, error));
    value->curve = since(problem, first);
    set_slopes(problem, value->curve);
    value->constant = hs_curve_at(problem, value->curve, problem->nominal);
    return HS_OK;
}

// The capacity's curve has the specific heat's knots, and one more at each end of melting, and beyond both.
static hs_status list_storage(hs_problem *problem, const hs_material *material, double density, hs_error *error) {
    const hs_substance *substance = &material->substance;
    const hs_law law = {material->specific_heat.constant, .curve = material->specific_heat.curve};
    const double extras[] = {substance->solidus - 1, substance->solidus, substance->liquidus, substance->liquidus + 1};
    int extra = substance->latent > 0 ? 0 : 4;
    for (int32_t own = 0; own < law.curve.count || extra < 4;) {
        hs_knot knot = own < law.curve.count ? problem->knots.items[law.curve.first + own] : (hs_knot){.at = INFINITY};
        if (extra < 4 && extras[extra] < knot.at) {
            const hs_reading reading = hs_law_at(&law, problem->knots.items, extras[extra]);
            knot =
                (hs_knot){extras[extra], reading.value, extra == 2, .verdict = reading.verdict}; // marks the liquidus
            extra++;
        } else {
            own++;
        }
        knot.value *= density;
        HS_TRY(add_knot(problem, knot, error));
    }
    return HS_OK;
}

// Whether a conductivity has a step or a peak: a stretch that is steep, and much steeper than others on both sides.
static bool is_abrupt(const hs_problem *problem, hs_curve curve) {
    double gentlest = INFINITY, cliff = 0;
    for (int32_t i = 0; i + 1 < curve.count; i++) {
        const hs_knot *knot = problem->knots.items + curve.first + i;
        const double steepness = fabs(knot[1].value - knot->value) / (knot[1].at - knot->at);
        const bool is_edge = (i > 0 && knot[-1].verdict == HS_INVALID) || knot[1].verdict == HS_INVALID;
        if (is_edge || knot->verdict > HS_BEYOND_TABLE || isnan(steepness)) continue;
        if (cliff > 2 * steepness) return true;
        if (steepness > fmax(2 * gentlest, STEEP * fmin(knot->value, knot[1].value))) cliff = fmax(cliff, steepness);
        gentlest = fmin(gentlest, steepness);
    }
    return false;
}

static hs_law conductivity_law(const hs_problem *problem, const hs_material *material, int axis) {
    const hs_curve curve = material->varying[axis].curve;
    const hs_law law = {material->conductivity[axis], .curve = curve, .abrupt = is_abrupt(problem, curve)};
    for (int32_t i = 1; law.abrupt && i < curve.count; i++) {
        hs_knot *knot = problem->knots.items + curve.first + i;
        knot->heat = knot[-1].heat + hs_integral_above(knot - 1, knot->at);
    }
    return law;
}

hs_status hs_material_finish(hs_problem *problem, hs_material *material, double density, hs_error *error) {
    hs_substance *substance = &material->substance;
    for (int axis = 0; axis < 3; axis++) substance->conductivity[axis] = conductivity_law(problem, material, axis);
    substance->capacity = material->capacity;
    if (!material->specific_heat.curve.count && substance->latent == 0) return HS_OK;

    const int64_t first = problem->knots.count;
    HS_TRY(list_storage(problem, material, density, error));
    substance->storage = since(problem, first);
    set_slopes(problem, substance->storage);
    hs_knot *knots = problem->knots.items + first;
    for (int32_t i = 1; i < substance->storage.count; i++) {
        const bool is_liquidus = knots[i].heat != 0;
        knots[i].heat =
            knots[i].at > knots[i - 1].at ? hs_heat_above(substance, &knots[i - 1], knots[i].at) : knots[i - 1].heat;
        if (knots[i - 1].at < substance->solidus && knots[i].at == substance->solidus)
            substance->solid_heat = knots[i].heat;
        if (is_liquidus && substance->liquidus == substance->solidus) knots[i].heat += substance->latent;
        if (is_liquidus) substance->liquid_heat = knots[i].heat;
    }
    return HS_OK;
}
