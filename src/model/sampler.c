#include "model/sampler.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool dataset_fits(const hs_grid *grid, const hs_dataset *dataset, int refine) {
    for (int axis = 0; axis < 3; axis++)
        if (dataset->cells[axis] != grid->cells[axis] / (axis < grid->dimensions ? refine : 1)) return false;
    return true;
}

typedef struct {
    char text[80];
} shape_text;

// Slowest axis first, as NumPy prints a shape.
static shape_text format_shape(const int64_t cells[3], int rank) {
    shape_text shape = {""};
    int used = 0;
    for (int axis = rank - 1; axis >= 0; axis--)
        used += snprintf(shape.text + used, sizeof shape.text - (size_t)used, "%" PRId64 "%s", cells[axis],
                         axis ? ", " : "");
    return shape;
}

hs_status hs_sampler_open(const hs_model *model, const hs_value *value, const hs_units *units, hs_sampler *sampler,
                          hs_error *error) {
    const hs_grid *grid = &model->grid;
    *sampler = (hs_sampler){.value = value};
    if (value->kind == HS_VALUE_IMAGE)
        return model->readers->picture(value->file, &value->origin, &sampler->picture, error);
    if (value->kind != HS_VALUE_DATASET) return HS_OK;

    hs_dataset *dataset = &sampler->dataset;
    HS_TRY(model->readers->dataset(value->file, value->dataset, &model->slab, units, &value->origin, dataset, error));
    if (dataset_fits(grid, dataset, 1) || dataset_fits(grid, dataset, model->problem->domain.refine)) return HS_OK;
    return HS_REJECT(error, &value->origin,
                     "dataset \"%s\" in %s has the shape (%s), but the grid needs (%s), which is (%s)", value->dataset,
                     value->file, format_shape(dataset->cells, dataset->rank).text,
                     format_shape(grid->cells, grid->dimensions).text, grid->dimensions == 3 ? "z, y, x" : "y, x");
}

void hs_sampler_close(hs_sampler *sampler) {
    free(sampler->picture.pixels);
    free(sampler->dataset.values);
    *sampler = (hs_sampler){0};
}

// A centre on the line between two pixels takes the one at the higher coordinate.
static int64_t pixel_along(const hs_model *model, int axis, int64_t cell, int64_t pixels) {
    const hs_domain *domain = &model->problem->domain;
    const double from_low = model->grid.centres[axis][cell] - domain->low[axis] + hs_tolerance(domain, axis);
    return hs_min((int64_t)(from_low / domain->size[axis] * (double)pixels), pixels - 1);
}

const uint16_t *hs_picture_at(const hs_model *model, const hs_picture *picture, hs_index cell) {
    const int64_t line = picture->height - 1 - pixel_along(model, 1, cell.at[1], picture->height);
    return picture->pixels[line * picture->width + pixel_along(model, 0, cell.at[0], picture->width)];
}

// A colour counts by its luma (ITU-R BT.601), in whole numbers so that a grey keeps its exact level.
static double picture_value(const hs_model *model, const hs_sampler *sampler, hs_index cell) {
    const uint16_t *pixel = hs_picture_at(model, &sampler->picture, cell);
    const double brightness = (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2]) / (1000.0 * UINT16_MAX);
    return (1 - brightness) * sampler->value->black + brightness * sampler->value->white;
}

static double dataset_value(const hs_grid *grid, const hs_dataset *dataset, hs_index cell) {
    int64_t number = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int64_t index = cell.at[axis] * dataset->cells[axis] / grid->cells[axis];
        if (axis + 1 == grid->dimensions) index -= dataset->first_layer;
        number = number * dataset->cells[axis] + (index < 0 ? index + dataset->cells[axis] : index);
    }
    return dataset->values[number];
}

void hs_sampler_read(const hs_model *model, const hs_sampler *sampler, hs_span cells, double *values) {
    const hs_value *value = sampler->value;
    if (value->kind == HS_VALUE_CONSTANT) {
        for (int32_t i = 0; i < cells.count; i++) values[i] = value->constant;
        return;
    }
    hs_index cell = hs_index_of(&model->grid, cells.row, cells.x);
    for (int32_t i = 0; i < cells.count; i++, cell.at[0]++) {
        double centre[3];
        hs_cell_centre(&model->grid, cell, centre);
        values[i] = value->kind == HS_VALUE_IMAGE     ? picture_value(model, sampler, cell)
                    : value->kind == HS_VALUE_DATASET ? dataset_value(&model->grid, &sampler->dataset, cell)
                                                      : hs_value_at(value, centre, 0);
    }
}

hs_status hs_sampler_read_checked(const hs_model *model, const hs_sampler *sampler, hs_span cells, double *values,
                                  hs_error *error) {
    hs_sampler_read(model, sampler, cells, values);
    for (int32_t i = 0; i < cells.count; i++) {
        if (isfinite(values[i]) && values[i] >= sampler->value->least) continue;
        double centre[3];
        hs_cell_centre(&model->grid, hs_index_of(&model->grid, cells.row, cells.x + i), centre);
        HS_TRY(hs_value_check(sampler->value, values[i], centre, 0, error));
    }
    return HS_OK;
}
