#include "feed/describe.h"

#include "mesh/outline/trace.h"

static hs_status copy_text(hs_pool *pool, const char *text, const char **copy, hs_error *error) {
    *copy = hs_pool_print(pool, "%s", text);
    return *copy ? HS_OK : HS_OUT_OF_MEMORY(error);
}

static hs_status copy_axes(const hs_grid *grid, const hs_units *units, hs_scene *scene, hs_error *error) {
    scene->description.axes[2] = hs_flat_axis();
    for (int axis = 0; axis < grid->dimensions; axis++) {
        double *edges = NULL;
        HS_POOL_NEW(&scene->pool, edges, grid->cells[axis] + 1, error);
        for (int64_t i = 0; i <= grid->cells[axis]; i++) edges[i] = grid->edges[axis][i] / units->length;
        scene->description.axes[axis] = (hs_axis){grid->cells[axis], edges};
    }
    return HS_OK;
}

static hs_status copy_names(const hs_problem *problem, hs_scene *scene, hs_error *error) {
    hs_model_description *description = &scene->description;
    HS_POOL_NEW(&scene->pool, description->materials, problem->material_count, error);
    for (int i = 0; i < problem->material_count; i++)
        HS_TRY(copy_text(&scene->pool, problem->materials[i].name, &description->materials[i], error));
    HS_POOL_NEW(&scene->pool, description->probes, problem->probe_count, error);
    for (int i = 0; i < problem->probe_count; i++) {
        HS_TRY(copy_text(&scene->pool, problem->probes[i].name, &description->probes[i].name, error));
        for (int axis = 0; axis < 3; axis++)
            description->probes[i].at[axis] = problem->probes[i].at[axis] / problem->units.length;
    }
    HS_TRY(copy_text(&scene->pool, problem->units.length_name, &description->length_unit, error));
    HS_TRY(copy_text(&scene->pool, problem->units.time_name, &description->time_unit, error));
    return copy_text(&scene->pool, problem->title, &description->title, error);
}

// If memory has run out, the warning is left out.
static void add_warning(void *context, const char *message) {
    hs_scene *scene = context;
    const char *all =
        hs_pool_print(&scene->pool, "%s%sWarning: %s", scene->warnings, *scene->warnings ? "\n" : "", message);
    if (all) scene->warnings = all;
}

hs_status hs_describe_part(hs_cell_materials materials, hs_scene *scene, hs_error *error) {
    const hs_warnings shown = {add_warning, scene};
    return hs_part_prepare(&scene->description, materials, &shown, &scene->pool, &scene->part, error);
}

static int material_at(const void *mesh, int64_t cell) {
    return hs_material_at(mesh, cell);
}

hs_status hs_describe_model(const hs_model *model, const char *warnings, hs_scene *scene, hs_error *error) {
    const hs_problem *problem = model->problem;
    scene->absolute_zero = problem->units.absolute_zero;
    scene->description = (hs_model_description){
        .dimensions = problem->domain.dimensions,
        .axisymmetric = problem->domain.axisymmetric,
        .steady = problem->time.steady,
        .material_count = problem->material_count,
        .probe_count = problem->probe_count,
        .quantity_count = 1,
    };
    HS_POOL_NEW(&scene->pool, scene->description.quantities, 1, error);
    scene->description.quantities[0] =
        (hs_quantity_shown){"temperature", .unit = hs_degrees_symbol(problem->units.temperature_name)};
    HS_TRY(copy_axes(&model->mesh->grid, &problem->units, scene, error));
    HS_TRY(copy_names(problem, scene, error));
    const hs_warnings shown = {add_warning, scene};
    HS_TRY(copy_text(&scene->pool, warnings, &scene->warnings, error));
    HS_TRY(hs_outline_trace(model->mesh, &shown, &scene->pool, &scene->description.outline, error));
    return hs_describe_part((hs_cell_materials){material_at, model->mesh, !model->mesh->owners}, scene, error);
}
