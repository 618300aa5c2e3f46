#include "model/measures.h"

#include "comm/sums.h"
#include "model/conduction.h"
#include "model/exchange.h"
#include "model/fields.h"
#include "model/offsets.h"
#include "model/probes.h"
#include "model/sources.h"

#include <string.h>

// The statistics lie in one array, which has these sets: the regions, the boundaries, and the solid.
static int set_count(const hs_problem *problem) {
    return problem->region_count + problem->boundary_count + 1;
}

// The sums are these three of each set, with a boundary's heat flow for its liquid; then the next three; then the
// probes.
enum { WEIGHTED, SIZE, LIQUID, FLOW = LIQUID, PER_SET };
enum { NET, ENTERING, HEAT, FIRST_PROBE };

static int64_t sum_of(int set, int which) {
    return (int64_t)set * PER_SET + which;
}

typedef struct {
    const hs_model *model;
    const hs_snapshot *snapshot;
    hs_statistics *sets;
    hs_sums sums;
    int64_t others; // the first sum that is no set's
} survey;

hs_status hs_measures_create(const hs_model *model, hs_pool *pool, hs_measures *measures, hs_error *error) {
    const hs_problem *problem = model->problem;
    HS_POOL_NEW(pool, measures->regions, set_count(problem), error);
    measures->surfaces = measures->regions + problem->region_count;
    HS_POOL_NEW(pool, measures->heat_flows, problem->boundary_count, error);
    HS_POOL_NEW(pool, measures->probes, problem->probe_count, error);
    return HS_OK;
}

// While statistics are gathered they hold offsets.
static const hs_statistics NOTHING_YET = {.min = INFINITY, .max = -INFINITY};

// Stands for a cell's centre in place of one of its sides.
enum { CENTRE = -1 };

static void locate(const hs_grid *grid, hs_span piece, int side, const double *values, double value,
                   double position[3]) {
    int32_t i = 0;
    while (i + 1 < piece.count && values[i] != value) i++;
    const hs_index cell = hs_index_of(grid, piece.row, piece.x + i);
    if (side == CENTRE)
        hs_cell_centre(grid, cell, position);
    else
        hs_face_centre(grid, cell, side, position);
}

static void gather(survey *all, int set, hs_span piece, int side, const double *values, const double *sizes) {
    const hs_grid *grid = &all->model->grid;
    hs_statistics *statistics = &all->sets[set];
    double lowest = statistics->min, highest = statistics->max, sum = 0, size = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(+ : sum, size)
    for (int32_t i = 0; i < piece.count; i++) {
        lowest = values[i] < lowest ? values[i] : lowest;
        highest = values[i] > highest ? values[i] : highest;
        sum += values[i] * sizes[i];
        size += sizes[i];
    }
    if (lowest < statistics->min) locate(grid, piece, side, values, statistics->min = lowest, statistics->min_at);
    if (highest > statistics->max) locate(grid, piece, side, values, statistics->max = highest, statistics->max_at);
    hs_sums_add(&all->sums, sum_of(set, WEIGHTED), sum);
    hs_sums_add(&all->sums, sum_of(set, SIZE), size);
}

static void merge_extremes(void *earlier, const void *later) {
    hs_statistics *into = earlier;
    const hs_statistics *other = later;
    if (other->min < into->min) into->min = other->min, memcpy(into->min_at, other->min_at, sizeof into->min_at);
    if (other->max > into->max) into->max = other->max, memcpy(into->max_at, other->max_at, sizeof into->max_at);
}

// `cells` is null for a boundary.
static void conclude(const survey *all, int set, const hs_cell_set *cells) {
    hs_statistics *statistics = &all->sets[set];
    const double *totals = all->sums.totals + sum_of(set, 0), reference = all->snapshot->state.reference;
    if (totals[SIZE] == 0) {
        *statistics = (hs_statistics){NAN, NAN, NAN, {NAN, NAN, NAN}, {NAN, NAN, NAN}, 0, 0};
        return;
    }
    double mean = totals[WEIGHTED] / totals[SIZE];
    if (isfinite(mean)) mean = fmin(fmax(mean, statistics->min), statistics->max); // against round-off
    statistics->mean = reference + mean;
    statistics->min += reference;
    statistics->max += reference;
    statistics->size = cells ? cells->volume : totals[SIZE];
    statistics->liquid = cells ? totals[LIQUID] : 0;
}

static void measure_cells(survey *all, int set, const hs_cell_set *cells) {
    const hs_model *model = all->model;
    const hs_grid grid = model->grid;
    const bool melts = hs_problem_melts(model->problem);
    const hs_range own = HS_OWN_SPANS(model, cells->spans);
    for (int64_t i = own.low; i < own.high; i++) {
        const hs_span span = cells->spans.items[i];
        const double row_factor = hs_row_factor(&grid, span.row);
        for (int64_t done = 0; done < span.count; done += HS_PIECE) {
            const hs_span piece = hs_span_piece(span, done);
            double offsets[HS_PIECE], volumes[HS_PIECE], liquid = 0;
            hs_fields_offsets(model, all->snapshot, piece, offsets);
            for (int32_t k = 0; k < piece.count; k++) volumes[k] = hs_column_factor(&grid, piece.x + k) * row_factor;
            gather(all, set, piece, CENTRE, offsets, volumes);
            for (int32_t k = 0; melts && k < piece.count; k++)
                liquid += volumes[k] * hs_fields_liquid(model, all->snapshot, piece.row * grid.cells[0] + piece.x + k);
            hs_sums_add(&all->sums, sum_of(set, LIQUID), liquid);
        }
    }
}

static void measure_faces(survey *all, const hs_face_run *run) {
    const hs_model *model = all->model;
    const hs_condition *condition = &model->conditions.items[run->condition];
    const int set = model->problem->region_count + condition->boundary;
    const bool fixed = model->problem->boundaries[condition->boundary].temperature.kind != HS_VALUE_ABSENT;
    const hs_exchange exchange = hs_fields_exchange(model, all->snapshot, run);
    for (int64_t done = 0; done < run->span.count; done += HS_PIECE) {
        const hs_span piece = hs_span_piece(run->span, done);
        hs_index cell = hs_index_of(&model->grid, piece.row, piece.x);
        double offsets[HS_PIECE], areas[HS_PIECE], flow = 0, entering = 0;
        hs_fields_offsets(model, all->snapshot, piece, offsets);
        for (int32_t i = 0; i < piece.count; i++, cell.at[0]++) {
            const double inflow = hs_exchange_inflow(exchange, offsets[i]);
            areas[i] = hs_face_area(&model->grid, cell, run->side);
            flow += areas[i] * inflow;
            entering += areas[i] * hs_greater(inflow, 0);
            offsets[i] = fixed ? exchange.far : offsets[i] + inflow * exchange.resistance;
        }
        hs_sums_add(&all->sums, all->others + NET, flow);
        hs_sums_add(&all->sums, all->others + ENTERING, entering);
        hs_sums_add(&all->sums, sum_of(set, FLOW), flow);
        gather(all, set, piece, run->side, offsets, areas);
    }
}

static void add_heat(const hs_model *model, const hs_snapshot *snapshot, hs_sums *sums, int64_t sum) {
    const hs_range own = HS_OWN_SPANS(model, model->solid.spans);
    for (int64_t i = own.low; model->problem->has_watts && i < own.high; i++) {
        const hs_span span = model->solid.spans.items[i];
        double span_heat = 0;
        for (int64_t done = 0; done < span.count; done += HS_PIECE) {
            const hs_span piece = hs_span_piece(span, done);
            double offsets[HS_PIECE], capacities[HS_PIECE];
            if (snapshot->heat) {
                const double *heat = snapshot->heat + hs_span_place(model, piece);
                for (int32_t k = 0; k < piece.count; k++)
                    span_heat +=
                        heat[k] * hs_column_factor(&model->grid, piece.x + k) * hs_row_factor(&model->grid, piece.row);
                continue;
            }
            hs_fields_offsets(model, snapshot, piece, offsets);
            hs_capacities(model, piece, capacities);
#pragma omp simd reduction(+ : span_heat)
            for (int32_t k = 0; k < piece.count; k++) span_heat += capacities[k] * offsets[k];
        }
        hs_sums_add(sums, sum, span_heat);
    }
}

hs_status hs_measure_heat(const hs_model *model, const hs_snapshot *snapshot, double *heat, hs_error *error) {
    hs_sums sums;
    hs_status status = hs_sums_start(model->slab.comm, 1, &sums, error);
    if (status == HS_OK) add_heat(model, snapshot, &sums, 0);
    if (status == HS_OK) status = hs_sums_finish(&sums, error);
    if (status == HS_OK) *heat = sums.totals[0];
    hs_sums_free(&sums);
    return status;
}

// W: the sum of all flows into the solid, and of those that are positive.
typedef struct {
    double net, entering;
} ledger;

static void add_constant_sources(const hs_model *model, ledger *flows) {
    for (int i = 0; i < model->problem->source_count; i++) {
        const hs_heater *heater = &model->heaters[i];
        if (!hs_heater_is_steady(heater)) continue;
        const double power = model->problem->sources[i].power.constant;
        flows->net += heater->total * power;
        flows->entering += (heater->total * power + heater->magnitude * fabs(power)) / 2;
    }
}

static void measure_energy(const hs_model *model, const hs_state *state, const double *totals, hs_measures *measures) {
    ledger constant = {0};
    add_constant_sources(model, &constant);
    measures->sources = state->source_energy + constant.net * state->time;
    if (model->method == HS_METHOD_STEADY) {
        const double net = totals[NET] + constant.net + state->power,
                     entering = totals[ENTERING] + constant.entering + state->power_in;
        measures->stored = 0;
        measures->imbalance = net == 0 ? 0 : net / fmax(fmax(entering, entering - net), state->least_flow);
    } else {
        measures->stored = totals[HEAT] - state->initial_heat;
        measures->imbalance = NAN;
    }
    if (!model->problem->has_watts) measures->stored = measures->sources = NAN;
}

static hs_status gather_all(survey *all, hs_error *error) {
    const hs_model *model = all->model;
    const hs_problem *problem = model->problem;
    const int sets = set_count(problem);
    HS_TRY(hs_sums_start(model->slab.comm, all->others + FIRST_PROBE + problem->probe_count, &all->sums, error));
    for (int i = 0; i < sets; i++) all->sets[i] = NOTHING_YET;
    measure_cells(all, sets - 1, &model->solid);
    for (int i = 0; i < problem->region_count; i++) measure_cells(all, i, &model->regions[i]);
    const hs_range faces = HS_OWN_SPANS(model, model->faces);
    for (int64_t i = faces.low; i < faces.high; i++) measure_faces(all, &model->faces.items[i]);
    for (int i = 0; i < problem->probe_count; i++)
        if (model->probes[i].count)
            hs_sums_add(&all->sums, all->others + FIRST_PROBE + i, hs_probe_read(model, all->snapshot, i));
    if (model->method != HS_METHOD_STEADY) add_heat(model, all->snapshot, &all->sums, all->others + HEAT);
    HS_TRY(hs_sums_finish(&all->sums, error));
    return hs_comm_fold(model->slab.comm, all->sets, sets, sizeof *all->sets, merge_extremes, error);
}

static void conclude_all(const survey *all, hs_measures *measures) {
    const hs_model *model = all->model;
    const hs_problem *problem = model->problem;
    const double *totals = all->sums.totals;
    const int solid = set_count(problem) - 1;
    conclude(all, solid, &model->solid);
    measures->solid = all->sets[solid];
    for (int i = 0; i < problem->region_count; i++) conclude(all, i, &model->regions[i]);
    for (int i = 0; i < problem->boundary_count; i++) {
        conclude(all, problem->region_count + i, NULL);
        measures->heat_flows[i] = problem->has_watts ? totals[sum_of(problem->region_count + i, FLOW)] : NAN;
    }
    for (int i = 0; i < problem->probe_count; i++) measures->probes[i] = totals[all->others + FIRST_PROBE + i];
    measure_energy(model, &all->snapshot->state, totals + all->others, measures);
}

hs_status hs_measures_take(const hs_model *model, const hs_snapshot *snapshot, hs_measures *measures, hs_error *error) {
    const hs_problem *problem = model->problem;
    const hs_state *state = &snapshot->state;
    survey all = {model, snapshot, measures->regions, .others = sum_of(set_count(problem), 0)};
    const hs_status status = gather_all(&all, error);
    if (status == HS_OK) conclude_all(&all, measures);
    hs_sums_free(&all.sums);
    HS_TRY(status);
    if (isfinite(measures->solid.mean) && isfinite(hs_rounded(measures->solid.max, problem->precision))) return HS_OK;
    return HS_FAIL(error,
                   "the temperature is no longer finite at t = %g %s (step %lld); look for a power, flux or "
                   "temperature that is far too large%s",
                   state->time / problem->units.time, problem->units.time_name, (long long)state->step,
                   problem->precision == HS_SINGLE ? " for single precision" : "");
}
