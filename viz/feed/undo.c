#include "feed/undo.h"

#include <stdlib.h>

void hs_run_point_free(hs_run_point *point) {
    hs_moment_release(point->moment);
    hs_pool_free(&point->pool);
    hs_scene_release(point->scene);
    *point = (hs_run_point){0};
}

static void free_step(hs_undo_step *step) {
    hs_draft_free(&step->draft);
    hs_run_point_free(&step->point);
}

// Takes the points from the oldest `count` steps, and drops any step that then has nothing left to undo.
static void forget_points(hs_undo_list *list, int64_t count) {
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++) {
        hs_undo_step *step = &list->items[i];
        if (i < count) {
            hs_run_point_free(&step->point);
            step->rewinds = false;
            step->bytes = 0;
        }
        if (step->rewinds || step->changes_config)
            list->items[kept++] = *step;
        else
            free_step(step);
    }
    list->count = kept;
}

static hs_status append(hs_undo_list *list, const hs_undo_step *step, hs_error *error) {
    HS_LIST_PUSH(*list, *step, error);
    return HS_OK;
}

hs_status hs_undo_push(hs_undo_list *list, hs_undo_step step, hs_error *error) {
    const hs_status status = append(list, &step, error);
    if (status != HS_OK) free_step(&step);
    int64_t first = list->count;
    for (double bytes = 0; first > 0 && bytes + list->items[first - 1].bytes <= HS_MOMENTS_BYTES;)
        bytes += list->items[--first].bytes;
    forget_points(list, first);
    return status;
}

void hs_undo_pop(hs_undo_list *list) {
    free_step(&list->items[--list->count]);
}

void hs_undo_forget_run(hs_undo_list *list) {
    forget_points(list, list->count);
}

void hs_undo_free(hs_undo_list *list) {
    while (list->count) hs_undo_pop(list);
    free(list->items);
    *list = (hs_undo_list){0};
}
