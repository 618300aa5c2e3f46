#include "physics/source_powers.h"

#include "comm/sums.h"
#include "physics/profile.h"
#include "problem/curves.h"

// Adds up a power that depends on temperature over a span of the source's cells.
static void add_span(const hs_model *model, const hs_snapshot *snapshot, const hs_term *term, hs_span span,
                     hs_sums *sums) {
    for (int64_t done = 0; done < span.count; done += HS_PIECE) {
        const hs_span piece = hs_span_piece(span, done);
        double weights[HS_PIECE], offsets[HS_PIECE], sum = 0;
        hs_profile_weights(model->mesh, term, piece, term->scale, weights);
        hs_snapshot_offsets(model, snapshot, piece, offsets);
        for (int32_t i = 0; i < piece.count; i++)
            sum += weights[i] * hs_curve_or_expression_at(model->problem, term->coefficient, NULL, snapshot->state.time,
                                                          snapshot->state.reference + offsets[i]);
        hs_sums_add(sums, 0, sum);
    }
}

static hs_status sum_over_cells(const hs_model *model, const hs_snapshot *snapshot, const hs_term *term, double *watts,
                                hs_error *error) {
    HS_SCOPED(hs_sums_free) hs_sums sums;
    HS_TRY(hs_sums_start(model->mesh->slab.comm, 1, &sums, error));
    for (hs_range own = HS_OWN_SPANS(model->mesh, term->cells->spans); own.low < own.high; own.low++)
        add_span(model, snapshot, term, term->cells->spans.items[own.low], &sums);
    HS_TRY(hs_sums_finish(&sums, error));
    *watts = sums.totals[0];
    return HS_OK;
}

double hs_source_given_power(const hs_term *term, double time) {
    if (term->coefficient->of_temperature) return NAN;
    return hs_value_at(term->coefficient, NULL, time) * (term->cells ? term->total : 1);
}

hs_status hs_source_powers_read(const hs_model *model, const hs_snapshot *snapshot, hs_error *error) {
    const hs_problem *problem = model->problem;
    for (int i = 0; i < problem->source_count; i++) {
        const hs_term *term = &model->terms[i];
        double watts = hs_source_given_power(term, snapshot->state.time);
        if (term->coefficient->of_temperature && term->cells)
            HS_TRY(sum_over_cells(model, snapshot, term, &watts, error));
        snapshot->settled.readings[problem->sources[i].reading] =
            watts * hs_control_factor(problem, &snapshot->settled, term->control);
    }
    return HS_OK;
}
