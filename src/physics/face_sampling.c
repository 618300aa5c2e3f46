#include "physics/face_sampling.h"

// Visits the faces whose positions in a shuffled order run from `first` to 2 * first. The order is the golden-ratio
// low-discrepancy sequence, which spreads the faces evenly and lines up with no row or column.
static hs_status visit_round(const hs_model *model, hs_face_scan survey, int64_t conditions, int64_t first,
                             int64_t *work, hs_error *error) {
    HS_SCOPED(hs_timeline_free) hs_timeline timeline = {0};
    for (int64_t i = 0; i < model->varying.count; i++) {
        const hs_condition *condition = hs_varying_condition(model, i);
        if (condition->term != survey.term || !hs_range_has((hs_range){0, conditions}, condition->ordinal)) continue;
        const int64_t shuffled =
            (int64_t)(fmod((double)condition->ordinal * (sqrt(5) - 1) / 2, 1) * (double)conditions);
        if (shuffled < first || shuffled > 2 * first) continue;
        if (survey.value->of_position)
            HS_TRY(hs_timeline_find(survey.value, condition->position, model->problem->time.end, &timeline, error));
        HS_TRY(survey.visit(survey.context, condition, &timeline, error));
        *work += timeline.work;
    }
    return HS_OK;
}

// Each round about doubles the number of faces visited, so another starts only if at most half the budget is spent.
hs_status hs_load_sampling_of_faces(const hs_model *model, hs_face_scan survey, int64_t budget, bool *complete,
                                    hs_error *error) {
    const int64_t conditions = survey.value->of_position ? survey.term->conditions : 1;
    *complete = true;
    for (int64_t done = 0, spent = 0; done < conditions; done = 2 * done + 1) {
        *complete = spent <= budget / 2;
        if (!*complete) break;
        int64_t work = 0;
        HS_TRY(visit_round(model, survey, conditions, done, &work, error));
        HS_TRY(hs_comm_add(model->mesh->slab.comm, &work, 1, error));
        spent += work;
    }
    return HS_OK;
}

hs_status hs_load_sampling_for_steps(const hs_model *model, hs_face_scan survey, const hs_warnings *warnings,
                                     hs_error *error) {
    enum { BUDGET = 6000000 };
    bool complete = true;
    HS_TRY(hs_load_sampling_of_faces(model, survey, BUDGET, &complete, error));
    if (!complete)
        hs_warn(warnings, &survey.value->origin,
                "this varies on too many faces for the automatic step to follow them all, so a change on only a few "
                "could go unseen; narrow the boundary with `within`, or give a short time.step");
    return HS_OK;
}
