#include "feed/view_sampler.h"

#include "base/clock.h"
#include "feed/gauging.h"
#include "io/colours.h"
#include "problem/problem.h"

#include <math.h>
#include <string.h>

// After each picture, the next is delayed by a multiple of the time that it took, within these bounds in seconds. At
// full speed the multiple is larger to favour the solver, and the time includes the window's own drawing.
static const double DELAY_FACTOR = 3, DELAY_FACTOR_AT_FULL_SPEED = 19, MIN_DELAY = 0.015, MAX_DELAY = 1;

static hs_status reduce(const hs_view_sampler *sampler, hs_blocks blocks, hs_extremes_target target, hs_error *error) {
    blocks.skips_zeros = sampler->field_source.has_voids;
    return sampler->field_source.extremes(sampler->field_source.context, &blocks, &target, error);
}

// Converts an offset from the reference to a value. The offset was a float, so digits beyond that precision are
// dropped.
static double value_of(const hs_view_sampler *sampler, double offset) {
    const double quantum = pow(10, ceil(log10(fmax(2e-7 * fabs(offset), 1e-12))));
    return round((sampler->reference + offset) / quantum) * quantum + 0.0;
}

static hs_status set_range(hs_view_sampler *sampler, const hs_extremes *blocks, int64_t count, hs_error *error) {
    float low = INFINITY, high = -INFINITY;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int64_t i = 0; i < count; i++) {
        low = blocks[i].low < low ? blocks[i].low : low;
        high = blocks[i].high > high ? blocks[i].high : high;
    }
    const bool has_values = !(low > high);
    if (!has_values) low = high = 0;
    if (!isfinite(low) || !isfinite(high))
        return HS_FAIL(error, "the temperature is no longer finite; look for a power, flux or temperature that is far "
                              "too large");
    sampler->low = value_of(sampler, low);
    sampler->high = value_of(sampler, high);
    double *range = sampler->so_far.range;
    range[0] = fmin(range[0], has_values ? sampler->low : NAN);
    range[1] = fmax(range[1], has_values ? sampler->high : NAN);
    const double highest = sampler->high;
    hs_colours_widen(&sampler->low, &sampler->high, 2e-5 * fmaxf(fabsf(low), fabsf(high)));
    sampler->is_uniform = sampler->high != highest;
    return HS_OK;
}

// Finds the range of the whole field, which it cuts into enough blocks to keep a GPU busy.
static hs_status find_range(hs_view_sampler *sampler, hs_error *error) {
    enum { ACROSS = 16, DOWN = 256 };
    const hs_axis *axes = sampler->scene->description.axes;
    int32_t cuts[3][DOWN + 1];
    hs_extremes results[ACROSS * DOWN];
    hs_blocks blocks = {{cuts[0], cuts[1], cuts[2]}, {(int32_t)hs_min(axes[0].cells / 512 + 1, ACROSS)}, false};
    blocks.counts[2] = (int32_t)hs_min(axes[2].cells, DOWN);
    blocks.counts[1] =
        (int32_t)hs_min(hs_min(axes[1].cells, DOWN), ACROSS * DOWN / blocks.counts[0] / blocks.counts[2]);
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i <= blocks.counts[axis]; i++)
            cuts[axis][i] = (int32_t)(axes[axis].cells * i / blocks.counts[axis]);
    HS_TRY(reduce(sampler, blocks, (hs_extremes_target){.array = results}, error));
    return set_range(sampler, results, hs_blocks_count(&blocks), error);
}

static int material_at(const hs_view_sampler *sampler, const int64_t at[3]) {
    return sampler->field_source.material(sampler->field_source.context,
                                          hs_model_description_cell(&sampler->scene->description, at));
}

// Cuts the view into blocks, and gives each the material of its middle cell.
static void cut_canvas(const hs_view_sampler *sampler, const hs_view *view, hs_canvas *canvas) {
    const int across = hs_side_axis(view->normal, 0), up = hs_side_axis(view->normal, 1);
    const hs_axis *axes = sampler->scene->description.axes;
    int32_t *counts = canvas->picture.counts;
    counts[0] = hs_camera_cut(&view->camera, 0, &axes[across], canvas->cuts[0]);
    counts[1] = hs_camera_cut(&view->camera, 1, &axes[up], canvas->cuts[1]);
    int64_t at[3] = {view->slice, view->slice, view->slice};
    int16_t *next = canvas->materials;
    for (int32_t y = 0; y < counts[1]; y++) {
        at[up] = (canvas->cuts[1][y] + canvas->cuts[1][y + 1]) / 2;
        for (int32_t x = 0; x < counts[0]; x++) {
            at[across] = (canvas->cuts[0][x] + canvas->cuts[0][x + 1]) / 2;
            *next++ = (int16_t)material_at(sampler, at);
        }
    }
}

static bool covers_grid(const hs_view_sampler *sampler, const hs_blocks *blocks) {
    bool covers = true;
    for (int axis = 0; axis < 3; axis++)
        covers &= blocks->cuts[axis][blocks->counts[axis]] - blocks->cuts[axis][0] ==
                  sampler->scene->description.axes[axis].cells;
    return covers;
}

static hs_status draw(hs_view_sampler *sampler, const hs_view *view, hs_canvas *canvas, hs_error *error) {
    HS_TRY(hs_view_cut(view, &sampler->scene->description, &sampler->section, error));
    canvas->recut |= sampler->has_new_materials || !hs_view_equal(view, &canvas->picture.view);
    sampler->has_new_materials = false;
    if (canvas->recut) cut_canvas(sampler, view, canvas);
    const int32_t slice[] = {view->slice, view->slice + 1};
    hs_blocks blocks = {{slice, slice, slice}, {1, 1, 1}, false};
    for (int side = 0; side < 2; side++) {
        blocks.cuts[hs_side_axis(view->normal, side)] = canvas->cuts[side];
        blocks.counts[hs_side_axis(view->normal, side)] = canvas->picture.counts[side];
    }
    const int64_t count = hs_blocks_count(&blocks);
    canvas->target.width = canvas->picture.counts[0];
    if (count) HS_TRY(reduce(sampler, blocks, canvas->target, error));
    if (!sampler->stale) return HS_OK;
    const bool shows_whole_grid = count && canvas->target.array && covers_grid(sampler, &blocks);
    return shows_whole_grid ? set_range(sampler, canvas->target.array, count, error) : find_range(sampler, error);
}

// The window makes every view of the solid from this one picture, so turning it asks nothing of the feed.
static hs_status draw_part(hs_view_sampler *sampler, hs_canvas *canvas, hs_error *error) {
    const hs_part *part = &sampler->scene->part;
    memcpy(canvas->picture.counts, part->texels, sizeof part->texels);
    canvas->recut = false;
    canvas->target.width = part->texels[0];
    HS_TRY(reduce(sampler, part->blocks, canvas->target, error));
    if (!sampler->stale) return HS_OK;
    return canvas->target.array ? set_range(sampler, canvas->target.array, hs_blocks_count(&part->blocks), error)
                                : find_range(sampler, error);
}

// A solid's pictures cost far more than a slice's. They are rationed at any speed that the solver cannot reach, however
// long that makes the delay.
static bool is_due(const hs_view_sampler *sampler) {
    const bool gives_way = sampler->shown.solid && sampler->is_solver_behind;
    return hs_clock() >= (gives_way ? fmax(sampler->rationed, sampler->due) : sampler->due);
}

static hs_status fill_canvas(hs_view_sampler *sampler, const hs_view_settings *settings, hs_canvas *canvas,
                             hs_error *error) {
    const int *pixels = hs_view_texels(&settings->view, sampler->scene);
    canvas->drawn = canvas->scene == sampler->scene->serial && settings->scene == canvas->scene &&
                    pixels[0] <= canvas->capacity[0] && pixels[1] <= canvas->capacity[1];
    if (!canvas->drawn) return HS_OK;
    const double start = hs_clock();
    hs_status status =
        settings->view.solid ? draw_part(sampler, canvas, error) : draw(sampler, &settings->view, canvas, error);
    const hs_gauged_field field = {sampler->scene, &sampler->field_source, sampler->reference,
                                   sampler->playback.quantity == 0 && !sampler->is_uniform};
    canvas->picture.gauges = (hs_gauges){0};
    if (status == HS_OK) status = hs_gauges_read(&field, settings, &canvas->picture.gauges, error);
    sampler->gauged = settings->gauges;
    const double now = hs_clock();
    const double rationed = DELAY_FACTOR_AT_FULL_SPEED * (now - start + settings->frame_seconds);
    const double delay = isinf(settings->speed) ? rationed : DELAY_FACTOR * (now - start);
    sampler->due = now + fmin(fmax(delay, MIN_DELAY), MAX_DELAY);
    sampler->rationed = now + rationed;
    if (!hs_view_equal(&sampler->shown, &settings->view) && sampler->shown.camera.pixels[0]) sampler->moved = now;
    sampler->stale = false;
    hs_picture_info *picture = &canvas->picture;
    picture->view = sampler->shown = settings->view;
    picture->position = sampler->section.position;
    picture->playback = sampler->playback;
    picture->reference = sampler->reference;
    picture->low = sampler->low;
    picture->high = sampler->high;
    picture->run_low = sampler->so_far.range[0];
    picture->run_high = sampler->so_far.range[1];
    hs_colours_widen(&picture->run_low, &picture->run_high, 2e-5 * fabs(picture->run_high - sampler->reference));
    picture->traces = sampler->so_far.traces;
    return status;
}

static hs_status read_block(const hs_view_sampler *sampler, int32_t cells[3][2], double *low, double *high,
                            hs_error *error) {
    hs_extremes found;
    const hs_blocks block = {{cells[0], cells[1], cells[2]}, {1, 1, 1}, false};
    HS_TRY(reduce(sampler, block, (hs_extremes_target){.array = &found}, error));
    *low = value_of(sampler, found.low > found.high ? 0 : found.low);
    *high = value_of(sampler, found.low > found.high ? 0 : found.high);
    return HS_OK;
}

// Gives the material that the outline puts in the cursor's pixel, and moves `at` to the cell whose value it shows.
static hs_status follow_outline(const hs_view_sampler *sampler, const hs_view_settings *settings, hs_readout *readout,
                                int64_t at[3], hs_error *error) {
    enum { REACH = 2, SIDE = 2 * REACH + 1 }; // the pixels around one decide whether a thin layer takes it
    const hs_view *view = &settings->view;
    const hs_model_description *description = &sampler->scene->description;
    const hs_pixel_grid grid =
        hs_camera_grid(&view->camera, settings->cursor[0] - REACH, settings->cursor[1] - REACH, SIDE, SIDE);
    int16_t pixels[SIDE * SIDE], near[HS_NEAR_CELLS];
    HS_TRY(hs_section_paint(&sampler->section, &grid, pixels, error));
    const int material = pixels[REACH * SIDE + REACH];
    double offset[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        const double *edges = description->axes[axis].edges + at[axis];
        if (axis != view->normal) offset[axis] = (readout->at[axis] - edges[0]) / (edges[1] - edges[0]) - 0.5;
    }
    for (int i = 0; i < HS_NEAR_CELLS; i++) {
        int64_t cell[3];
        bool is_shown = hs_near_step(i, view->normal) == 0;
        for (int axis = 0; axis < 3; axis++) {
            cell[axis] = at[axis] + hs_near_step(i, axis);
            is_shown &= cell[axis] >= 0 && cell[axis] < description->axes[axis].cells;
        }
        near[i] = (int16_t)(is_shown ? material_at(sampler, cell) : HS_VOID);
    }
    const int chosen = hs_cell_for_point(near, offset, material);
    for (int axis = 0; axis < 3; axis++) at[axis] += hs_near_step(chosen, axis);
    readout->material = material == HS_SLIT || near[chosen] == HS_VOID ? near[chosen] : material;
    return HS_OK;
}

static hs_status read_cursor(hs_view_sampler *sampler, const hs_view_settings *settings, hs_readout *readout,
                             hs_error *error) {
    const hs_view *view = &settings->view;
    const hs_axis *axes = sampler->scene->description.axes;
    int32_t cells[3][2];
    cells[view->normal][0] = view->slice;
    cells[view->normal][1] = view->slice + 1;
    HS_TRY(hs_view_cut(view, &sampler->scene->description, &sampler->section, error));
    readout->at[view->normal] = sampler->section.position;
    for (int side = 0; side < 2; side++) {
        const int axis = hs_side_axis(view->normal, side), pixel = settings->cursor[side];
        if (pixel < 0 || !hs_camera_cells(&view->camera, side, &axes[axis], pixel, cells[axis])) return HS_OK;
        readout->at[axis] = hs_camera_position(&view->camera, side, pixel + 0.5);
    }
    HS_TRY(read_block(sampler, cells, &readout->low, &readout->high, error));
    int64_t at[3];
    for (int axis = 0; axis < 3; axis++) at[axis] = (cells[axis][0] + cells[axis][1]) / 2;
    readout->inside = true;
    readout->material = material_at(sampler, at);
    if (sampler->scene->description.outline.facet_count) HS_TRY(follow_outline(sampler, settings, readout, at, error));
    for (int axis = 0; axis < 3; axis++) cells[axis][0] = (int32_t)at[axis], cells[axis][1] = (int32_t)at[axis] + 1;
    return read_block(sampler, cells, &readout->value, &readout->value, error);
}

hs_status hs_view_sampler_update(hs_view_sampler *sampler, const hs_view_settings *settings, bool in_motion,
                                 hs_error *error) {
    const bool wanted = !hs_view_equal(&sampler->shown, &settings->view) ||
                        !hs_gauge_settings_equal(&sampler->gauged, &settings->gauges) ||
                        (sampler->stale && (!in_motion || is_due(sampler)));
    hs_view_settings latest = *settings;
    hs_canvas *canvas = wanted ? hs_link_borrow(sampler->link, &latest) : NULL;
    if (canvas) {
        const hs_status status = fill_canvas(sampler, &latest, canvas, error);
        hs_link_give_back(sampler->link);
        HS_TRY(status);
    }
    const bool moved = memcmp(sampler->cursor, latest.cursor, sizeof latest.cursor) != 0;
    if (latest.scene != sampler->scene->serial || latest.view.solid || !(moved || (canvas && latest.cursor[0] >= 0)))
        return HS_OK;
    memcpy(sampler->cursor, latest.cursor, sizeof latest.cursor);
    hs_readout readout = {0};
    HS_TRY(read_cursor(sampler, &latest, &readout, error));
    hs_link_send_readout(sampler->link, &readout);
    return HS_OK;
}
