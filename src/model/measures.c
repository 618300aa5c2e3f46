#include "model/measures.h"

#include "model/conduction.h"
#include "model/exchange.h"
#include "model/fields.h"
#include "model/offsets.h"
#include "model/probes.h"
#include "model/sources.h"

hs_status hs_measures_create(const hs_model *model, hs_pool *pool, hs_measures *measures, hs_error *error) {
    const hs_problem *problem = model->problem;
    HS_POOL_NEW(pool, measures->regions, problem->region_count, error);
    HS_POOL_NEW(pool, measures->surfaces, problem->boundary_count, error);
    HS_POOL_NEW(pool, measures->heat_flows, problem->boundary_count, error);
    HS_POOL_NEW(pool, measures->probes, problem->probe_count, error);
    return HS_OK;
}

// While statistics are gathered they hold offsets, and `mean` is a weighted sum.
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

static void gather(const hs_grid *grid, hs_span piece, int side, const double *values, const double *sizes,
                   hs_statistics *statistics) {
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
    statistics->mean += sum;
    statistics->size += size;
}

static void conclude(hs_statistics *statistics, double reference) {
    if (statistics->size == 0) {
        *statistics = (hs_statistics){NAN, NAN, NAN, {NAN, NAN, NAN}, {NAN, NAN, NAN}, 0, 0};
        return;
    }
    double mean = statistics->mean / statistics->size;
    if (isfinite(mean)) mean = fmin(fmax(mean, statistics->min), statistics->max); // against round-off
    statistics->mean = reference + mean;
    statistics->min += reference;
    statistics->max += reference;
}

static hs_statistics measure_cells(const hs_model *model, const hs_snapshot *snapshot, const hs_cell_set *set) {
    const hs_grid grid = model->grid;
    const bool melts = hs_problem_melts(model->problem);
    hs_statistics statistics = NOTHING_YET;
    for (int64_t i = 0; i < set->spans.count; i++) {
        const hs_span span = set->spans.items[i];
        const double row_factor = hs_row_factor(&grid, span.row);
        for (int64_t done = 0; done < span.count; done += HS_PIECE) {
            const hs_span piece = hs_span_piece(span, done);
            double offsets[HS_PIECE], volumes[HS_PIECE];
            hs_fields_offsets(model, snapshot, piece, offsets);
            for (int32_t k = 0; k < piece.count; k++) volumes[k] = hs_column_factor(&grid, piece.x + k) * row_factor;
            gather(&grid, piece, CENTRE, offsets, volumes, &statistics);
            for (int32_t k = 0; melts && k < piece.count; k++)
                statistics.liquid +=
                    volumes[k] * hs_fields_liquid(model, snapshot, piece.row * grid.cells[0] + piece.x + k);
        }
    }
    conclude(&statistics, snapshot->state.reference);
    statistics.size = set->spans.count ? set->volume : 0;
    return statistics;
}

// W: the sum of all flows into the solid, and of those that are positive.
typedef struct {
    double net, entering;
} ledger;

static void measure_faces(const hs_model *model, const hs_snapshot *snapshot, const hs_face_run *run,
                          hs_measures *measures, ledger *flows) {
    const hs_condition *condition = &model->conditions.items[run->condition];
    const bool fixed = model->problem->boundaries[condition->boundary].temperature.kind != HS_VALUE_ABSENT;
    const hs_exchange exchange = hs_fields_exchange(model, snapshot, run);
    for (int64_t done = 0; done < run->span.count; done += HS_PIECE) {
        const hs_span piece = hs_span_piece(run->span, done);
        hs_index cell = hs_index_of(&model->grid, piece.row, piece.x);
        double offsets[HS_PIECE], areas[HS_PIECE], flow = 0;
        hs_fields_offsets(model, snapshot, piece, offsets);
        for (int32_t i = 0; i < piece.count; i++, cell.at[0]++) {
            const double inflow = hs_exchange_inflow(exchange, offsets[i]);
            areas[i] = hs_face_area(&model->grid, cell, run->side);
            flow += areas[i] * inflow;
            flows->entering += areas[i] * hs_greater(inflow, 0);
            offsets[i] = fixed ? exchange.far : offsets[i] + inflow * exchange.resistance;
        }
        flows->net += flow;
        measures->heat_flows[condition->boundary] += flow;
        gather(&model->grid, piece, run->side, offsets, areas, &measures->surfaces[condition->boundary]);
    }
}

static ledger measure_boundaries(const hs_model *model, const hs_snapshot *snapshot, hs_measures *measures) {
    for (int i = 0; i < model->problem->boundary_count; i++) {
        measures->surfaces[i] = NOTHING_YET;
        measures->heat_flows[i] = model->problem->has_watts ? 0 : NAN;
    }
    ledger flows = {0};
    for (int64_t i = 0; i < model->faces.count; i++)
        measure_faces(model, snapshot, &model->faces.items[i], measures, &flows);
    for (int i = 0; i < model->problem->boundary_count; i++)
        conclude(&measures->surfaces[i], snapshot->state.reference);
    return flows;
}

double hs_measure_heat(const hs_model *model, const hs_snapshot *snapshot) {
    double heat = 0;
    for (int64_t i = 0; model->problem->has_watts && i < model->solid.spans.count; i++) {
        const hs_span span = model->solid.spans.items[i];
        double span_heat = 0;
        for (int64_t done = 0; done < span.count; done += HS_PIECE) {
            const hs_span piece = hs_span_piece(span, done);
            double offsets[HS_PIECE], capacities[HS_PIECE];
            if (snapshot->heat) {
                const double *own = snapshot->heat + piece.row * model->grid.cells[0] + piece.x;
                for (int32_t k = 0; k < piece.count; k++)
                    span_heat +=
                        own[k] * hs_column_factor(&model->grid, piece.x + k) * hs_row_factor(&model->grid, piece.row);
                continue;
            }
            hs_fields_offsets(model, snapshot, piece, offsets);
            hs_capacities(model, piece, capacities);
#pragma omp simd reduction(+ : span_heat)
            for (int32_t k = 0; k < piece.count; k++) span_heat += capacities[k] * offsets[k];
        }
        heat += span_heat;
    }
    return heat;
}

static void add_constant_sources(const hs_model *model, ledger *flows) {
    for (int i = 0; i < model->problem->source_count; i++) {
        const hs_heater *heater = &model->heaters[i];
        if (!hs_heater_is_steady(heater)) continue;
        const double power = model->problem->sources[i].power.constant;
        flows->net += heater->total * power;
        flows->entering += (heater->total * power + heater->magnitude * fabs(power)) / 2;
    }
}

static void measure_energy(const hs_model *model, const hs_snapshot *snapshot, ledger flows, hs_measures *measures) {
    const hs_state *state = &snapshot->state;
    ledger constant = {0};
    add_constant_sources(model, &constant);
    measures->sources = state->source_energy + constant.net * state->time;
    if (model->method == HS_METHOD_STEADY) {
        const double net = flows.net + constant.net + state->power,
                     entering = flows.entering + constant.entering + state->power_in;
        measures->stored = 0;
        measures->imbalance = net == 0 ? 0 : net / fmax(fmax(entering, entering - net), state->least_flow);
    } else {
        measures->stored = hs_measure_heat(model, snapshot) - state->initial_heat;
        measures->imbalance = NAN;
    }
    if (!model->problem->has_watts) measures->stored = measures->sources = NAN;
}

hs_status hs_measures_take(const hs_model *model, const hs_snapshot *snapshot, hs_measures *measures, hs_error *error) {
    const hs_problem *problem = model->problem;
    const hs_state *state = &snapshot->state;
    measures->solid = measure_cells(model, snapshot, &model->solid);
    if (!isfinite(measures->solid.mean) || !isfinite(hs_rounded(measures->solid.max, problem->precision)))
        return HS_FAIL(error,
                       "the temperature is no longer finite at t = %g %s (step %lld); look for a power, flux or "
                       "temperature that is far too large%s",
                       state->time / problem->units.time, problem->units.time_name, (long long)state->step,
                       problem->precision == HS_SINGLE ? " for single precision" : "");
    for (int i = 0; i < problem->region_count; i++)
        measures->regions[i] = measure_cells(model, snapshot, &model->regions[i]);
    for (int i = 0; i < problem->probe_count; i++) measures->probes[i] = hs_probe_read(model, snapshot, i);
    measure_energy(model, snapshot, measure_boundaries(model, snapshot, measures), measures);
    return HS_OK;
}
